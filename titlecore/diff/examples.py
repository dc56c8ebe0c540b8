"""Gives the chosen changes their documents' ids, their scores and the text round them."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from titlecore.diff.spans import Span
from titlecore.errors import TitlecoreError
from titlecore.records import Row
from titlecore.results.row_texts import Located, RowTexts

_CONTEXT = 15  # Characters on each side.


class Example(NamedTuple):
    """`spans` has the old and the new span, and `numbers` says which row of each output they are in."""

    change: str
    spans: tuple[Span | None, ...]
    numbers: tuple[int, ...]

    @property
    def span(self) -> Span:
        """The new one, unless it was removed."""
        return [*filter(None, self.spans)][-1]


def described(examples: Sequence[Example], old: RowTexts, new: RowTexts) -> dict[Example, Row]:
    """`context` is None where neither output can give the text."""
    found: dict[Example, Row] = {}
    for side, name, texts in ((1, "new", new), (0, "old", old)):
        wanted = defaultdict(list)
        for example in examples:
            wanted[example.numbers[side]].append(example)
        for number, located in enumerate(itertools.islice(texts.rows(), max(wanted, default=-1) + 1)):
            if number not in wanted:
                continue
            row, cached = located.row, dict[str, str]()
            for example in wanted[number]:
                head = {"change": example.change, "id": row["id"], "source": row["source"]}
                shown = found.setdefault(example, {**head, "old": None, "new": None, "context": None})
                shown[name] = next((each for each in row["titles"] if _is(each, example.spans[side])), None)
                shown["context"] = shown["context"] or _context(texts, located, example.span, cached)
    return found


def _is(title: Row, span: Span | None) -> bool:
    return span == tuple(title[name] for name in Span._fields)


def _context(texts: RowTexts, located: Located, span: Span, cached: dict[str, str]) -> Row | None:
    """`cached` has the row's texts by field, which spares parsing its file again for a second example."""
    if span.field not in cached:
        cached[span.field] = ""
        with contextlib.suppress(TitlecoreError, OSError):
            cached[span.field] = texts.text(located, span.field)
    text = cached[span.field]
    if text[span.start : span.end] != span.text:
        return None
    left = text[max(span.start - _CONTEXT, 0) : span.start]
    return {"left": left, "right": text[span.end : span.end + _CONTEXT]}
