"""Exact-span precision, recall and F1."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

Span = tuple[int, int]


class Gold:
    """One text's labels. A wrong span that overlaps a neutral one counts neither way."""

    def __init__(self, titles: Iterable[Iterable[int]], neutral: Iterable[Iterable[int]] = ()) -> None:
        self.titles = {(start, end) for start, end in titles}
        ordered = sorted((start, end) for start, end in neutral)
        self._starts = [start for start, _ in ordered]
        self._reach = list(accumulate((end for _, end in ordered), max))

    def judge(self, span: Span) -> bool | None:
        """Whether the span is a title, or None if it does not count."""
        if span in self.titles:
            return True
        before = bisect_left(self._starts, span[1])
        return None if before and self._reach[before - 1] > span[0] else False


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float


def precision_recall_f1(right: float, wrong: float, missed: float) -> Measures:
    """Each is 0 where it has nothing to measure."""
    if not right:
        return Measures(0.0, 0.0, 0.0)
    precision, recall = right / (right + wrong), right / (right + missed)
    return Measures(precision, recall, 2 * right / (2 * right + wrong + missed))
