"""The bounded sample of documents that a job keeps beside its results, for the report."""

import heapq
import itertools
import zlib
from collections.abc import Iterable, Sequence

from titlecore.records import Document, Row

IN_A_SPLIT = 60
IN_A_JOB = 200
_OF_HEADLINE = ("headline", "words", "method", "reason", "confidence", "needs_review")
_PASSAGE = 600
_LOOKED_AT = 100  # Documents of each batch.


def _rank(row: Row) -> tuple[bool, int]:
    """Rows with a result come first, in an order that has nothing to do with their content."""
    return not (row.get("titles") or row.get("headline") or "meta" in row), zlib.crc32(row["id"].encode())


def short_id(id: str) -> str:
    return id[:_PASSAGE]


def shown(example: Row) -> Row:
    """As it stands in `sample.jsonl`."""
    return {name: value for name, value in example.items() if name not in ("rank", "slice")}


def best(examples: Iterable[Row], count: int) -> list[Row]:
    return heapq.nsmallest(count, examples, key=lambda example: example["rank"])


def add_examples(
    examples: list[Row], documents: Sequence[Document], rows: Sequence[Row], position: int
) -> None:
    """Keeps the best of a batch in `examples`. `position` is that of the batch's slice in its split."""
    worst = examples[-1]["rank"] if len(examples) >= IN_A_SPLIT else None
    for i, row in enumerate(itertools.islice(rows, _LOOKED_AT)):
        rank = list(_rank(row))
        if worst is None or rank < worst:
            examples.append({"rank": rank, "slice": position, **_example(documents[i], row)})
    examples[:] = best(examples, IN_A_SPLIT)


def _example(document: Document, row: Row) -> Row:
    """`text` is a passage that starts at `offset` of the document's, near its first title."""
    titles = row.get("titles", [])
    first = next((title["start"] for title in titles if title["field"] == "text"), 0)
    offset = max(min(first - _PASSAGE // 4, len(document.text) - _PASSAGE), 0)
    ends = {"title": _PASSAGE, "text": offset + _PASSAGE}
    return {
        "id": short_id(document.id),
        "source": document.source,
        "title": document.title and document.title[:_PASSAGE],
        "text": document.text[offset : offset + _PASSAGE],
        "offset": offset,
        "cut": offset + _PASSAGE < len(document.text),
        "titles": [title for title in titles if title["end"] <= ends[title["field"]]],
        **{name: row[name] for name in _OF_HEADLINE if name in row},
    }
