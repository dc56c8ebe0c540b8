"""All that a method is given to write headlines in one language."""

from collections.abc import Callable
from typing import NamedTuple

from titlecore.arrays import Arrays
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.statistics import UNSPACED
from titlecore.headlining.tables import Counts
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

Offsets = list[tuple[int, int]]
Protected = Callable[[Batch], list[Offsets]]  # For each document, the spans that a headline must not cut.


class Setup(NamedTuple):
    language: str
    counts: Counts
    learned: Arrays  # Empty unless the language was trained.
    segmenter: Segmenter
    options: HeadlineOptions
    protected: Protected | None

    @property
    def size(self) -> int:
        """K: how many words are selected."""
        usual = 10 if self.language in UNSPACED else 7
        return self.options.words or int(self.counts.mean_length + 0.5) or usual
