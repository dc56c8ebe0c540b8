"""What the shipped models are built from: the sets that are marked open, and this project's own labels."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from titlecore.formats import reading
from titlecore.records import Document

_LABELS = Path(__file__).with_name("labels")
WRITTEN = (_LABELS / "written-1.jsonl.gz", _LABELS / "written-2.jsonl.gz")


class Inputs(NamedTuple):
    """Paths, which unless they are absolute lie within the folder of corpora."""

    texts: tuple[str, ...]
    catalogues: tuple[str, ...]
    labelled: tuple[str, ...]


CHINESE = Inputs(
    (
        "zh/text/tw-encyclopedia.jsonl.gz",
        "zh/text/wikipedia.jsonl.gz",
        "zh/text/film-music-dialogues.jsonl.gz",
        "zh/more-text/wikipedia-articles.jsonl.gz",
        "zh/more-text/wikipedia-claims.jsonl.gz",
        "zh/more-text/lu-xun.jsonl.gz",
        "headlines/zh-abstracts-train.jsonl.gz",
        "headlines/open-news.jsonl.gz",
    ),
    ("zh/catalogues/anime.txt", "zh/works/wikipedia-names.csv"),
    ("zh/labelled/forum-train.jsonl", "zh/more-labelled/multiconer-train.jsonl.gz", *map(str, WRITTEN)),
)
JAPANESE = Inputs(
    ("ja/text/wikipedia.jsonl.gz", "ja/text/wikinews.jsonl.gz"), (), ("ja/labelled/gsd-train.jsonl.gz",)
)
BY_LANGUAGE = {"zh": CHINESE, "ja": JAPANESE}
# The kind of each list of titles. Other catalogues state their own, or mix several.
LIST_KINDS = {
    "anime.txt": "tv",
    "books.txt": "book",
    "classics.txt": "book",
    "films.txt": "film",
    "films-taiwan.txt": "film",
    "games.txt": "game",
    "songs.txt": "music",
}


def read(path: Path, role: str) -> Iterator[Document]:
    for document in reading.read(str(path), role=role):
        if path.name in LIST_KINDS:
            document.meta = {"kind": LIST_KINDS[path.name]}
        yield document


def own_labels(code: str, texts: Sequence[Path], folder: Path) -> list[Path]:
    """Writes into `folder` the documents of `texts` that `labels/spans-CODE.jsonl.gz` has labels for.

    A row of that file has a document's `id`, the `length` of its start that is labelled, and its labels.
    """
    if not (path := _LABELS / f"spans-{code}.jsonl.gz").exists():
        return []
    by_id = {each.id: each.text for name in texts for each in read(name, "text")}
    with gzip.open(path) as lines, (folder / "labelled.jsonl").open("wb") as labelled:
        for row in map(orjson.loads, lines):
            labelled.write(orjson.dumps(row | {"text": by_id[row["id"]][: row["length"]]}) + b"\n")
    return [folder / "labelled.jsonl"]


def is_held_out(document: Document) -> bool:
    """The adapter is not tuned on a tenth of the documents, which show how far it can be trusted."""
    return zlib.crc32(document.text.encode()) % 10 == 0
