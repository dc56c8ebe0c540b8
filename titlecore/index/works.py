"""Groups tagged spans into works. Sums are the same in any order, and with any cut of the rows."""

from __future__ import annotations

import functools
from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from titlecore.records import Row
from titlecore.text.characters import SPACE
from titlecore.text.segmenter import default_segmenter


@functools.cache
def folds() -> dict[int, int | None]:
    """For `str.translate`: what each character folds to, if that is another, and None for spaces."""
    segmenter = default_segmenter()
    changed = np.flatnonzero(segmenter.folds != np.arange(len(segmenter.folds)))
    spaces = np.flatnonzero(segmenter.kinds == SPACE)
    folded = dict(zip(changed.tolist(), segmenter.folds[changed].tolist(), strict=True))
    return folded | dict.fromkeys(spaces.tolist())


@functools.lru_cache(1 << 16)
def work_key(title: str) -> str:
    """Equal for titles that differ only in script, width, case or spaces."""
    return title.translate(folds())


@dataclass(slots=True)
class Work:
    """`listed` has (-mentions, source, id) for some of the documents, so that the least is the best."""

    documents: int = 0
    spellings: dict[str, int] = field(default_factory=dict)
    listed: list[tuple[int, str, str]] = field(default_factory=list)

    def add(self, other: Work, most_listed: int) -> None:
        self.documents += other.documents
        for text, mentions in other.spellings.items():
            self.spellings[text] = self.spellings.get(text, 0) + mentions
        self.listed += other.listed
        if len(self.listed) > 2 * most_listed:
            self.trim(most_listed)

    def trim(self, most_listed: int) -> None:
        self.listed.sort()
        del self.listed[most_listed:]

    def row(self, most_listed: int, catalogue: list[Row]) -> Row:
        self.trim(most_listed)
        spellings = sorted(self.spellings.items(), key=lambda each: (-each[1], each[0]))
        return {
            "title": spellings[0][0],
            "mentions": sum(self.spellings.values()),
            "documents": self.documents,
            "spellings": [{"text": text, "mentions": mentions} for text, mentions in spellings],
            "occurrences": [{"id": id, "source": source, "mentions": -n} for n, source, id in self.listed],
            "unlisted": self.documents - len(self.listed),
            "catalogue": catalogue,
        }


def rank(row: Row) -> tuple[int, str]:
    """The order of an index's rows: the most mentioned first."""
    return -row["mentions"], row["title"]


def add_document(
    works: dict[str, Work], row: Row, most_listed: int, only: Container[str] | None = None
) -> None:
    """Adds a row of tags to `works`, which are by key."""
    mentions: dict[str, int] = {}
    for title in row["titles"]:
        text = title["text"]
        key = work_key(text)
        if only is None or key in only:
            mentions[key] = mentions.get(key, 0) + 1
            spellings = (works.get(key) or works.setdefault(key, Work())).spellings
            spelling = "".join(text.splitlines())  # Hard-wrapped text breaks lines inside titles.
            spellings[spelling] = spellings.get(spelling, 0) + 1
    for key, count in mentions.items():
        work = works[key]
        work.documents += 1
        work.listed.append((-count, row["source"], row["id"]))
        if len(work.listed) > 2 * most_listed:
            work.trim(most_listed)
