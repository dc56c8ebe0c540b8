"""The most mentioned works of a job, found in bounded memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence

from titlecore.index.works import Work, add_document, folds, rank, work_key
from titlecore.records import Row
from titlecore.report.page import MOST_WORKS, clip

_LONGEST_TITLE = 60


class Frequent:
    """Misra-Gries counts of up to `room` keys. Each count is low by at most `error`."""

    def __init__(self, room: int = 200_000) -> None:
        self.counts: Counter[str] = Counter()
        self.error = 0
        self._room = room

    def update(self, keys: Iterable[str]) -> None:
        self.counts.update(keys)
        if len(self.counts) > self._room:
            median = sorted(self.counts.values())[len(self.counts) // 2]
            self.error += median
            self.counts = Counter({key: n - median for key, n in self.counts.items() if n > median})


def most_mentioned(rows: Iterable[Row], frequent: Frequent) -> list[Row]:
    """Rows as the index has them, with exact counts, for the works that a first pass found frequent."""
    candidates = {key for key, _ in frequent.counts.most_common(5 * MOST_WORKS)}
    works: dict[str, Work] = {}
    for row in rows:
        if row["titles"]:
            add_document(works, row, 0, candidates)
    return best(work.row(0, []) for work in works.values())


def best(rows: Iterable[Row]) -> list[Row]:
    """The most mentioned, without their lists of documents."""
    return heapq.nsmallest(MOST_WORKS, ({**row, "occurrences": []} for row in rows), key=rank)


def among(listed: int, total: int, advice: str) -> str:
    """The note under a list of works that leaves some out."""
    return f"The first {listed:,} of {total:,}; {advice}." if listed < total else ""


def section(rows: Sequence[Row], note: str, heading: str = "Most mentioned works") -> Row:
    """`folds` has the part of the folding table that a search of these works needs."""
    listed = [{**row, "key": clip(work_key(row["title"]), _LONGEST_TITLE)} for row in rows]
    used = {ord(character) for row in listed for character in row["key"]}
    pairs = {chr(code): chr(folded) for code, folded in folds().items() if folded in used}
    return {"heading": heading, "rows": listed, "note": note, "folds": pairs, "longest": _LONGEST_TITLE}
