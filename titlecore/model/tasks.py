"""The table of what is counted, derived and fitted. A new statistic is a function and a line here."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from titlecore.arrays import Arrays
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Reduced, Totals
from titlecore.headlining import statistics as headline_statistics
from titlecore.headlining import tables as headline_tables
from titlecore.starter import load_starter
from titlecore.tagging import statistics as tag_statistics
from titlecore.tagging import tables as tag_tables
from titlecore.tagging.options import CountOptions
from titlecore.tagging.published import lexicon
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

# By the role of the input.
COUNTERS: dict[str, list[Callable[[Batch, Tally], None]]] = {
    "text": [tag_statistics.count_text, headline_statistics.count_text],
    "catalogue": [tag_statistics.count_catalogue],
    "labelled": [tag_statistics.count_labelled],
}


class Given(NamedTuple):
    """What a step works from. `tables` is the part that it builds on, if it names one."""

    totals: Totals
    tables: Arrays
    segmenter: Segmenter
    options: CountOptions
    from_starter: bool


class Step(NamedTuple):
    """How one part of a version is made.

    `reduce` runs on each shard of the totals, and keeps the rows that can matter. `make` then runs once, and
    reads those in place of all.
    """

    part: str
    make: Callable[[Given], Arrays]
    reduce: Callable[[Given], Reduced] | None = None
    builds_on: str = ""


_fitting = threading.Lock()


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """BLAS rounds by its number of threads, which no model may depend on. The limit holds process-wide."""
    with _fitting, threadpool_limits(1):
        yield


def _fit_tagger(given: Given) -> Arrays:
    from titlecore.tagging.learned import training

    starter = load_starter() if given.from_starter and given.tables else None
    with _one_thread():
        return training.fit(given.totals, given.tables, given.segmenter, starter).learned


def _fit_headliner(given: Given) -> Arrays:
    from titlecore.headlining.learned import training

    with _one_thread():
        return training.fit(given.totals, given.tables, given.segmenter)


STEPS = {
    "candidates": Step(
        "candidates",
        lambda given: lexicon.candidates(given.totals, given.segmenter),
        lambda given: lexicon.reduce(given.totals),
    ),
    "strings": Step(
        "tagging",
        lambda given: tag_tables.string_tables(given.totals, given.segmenter, given.options),
        lambda given: tag_tables.reduce_strings(given.totals),
    ),
    "weights": Step(
        "tagging",
        lambda given: tag_tables.with_weights(given.totals, given.tables),
        lambda given: tag_tables.reduce_values(given.totals, given.tables),
        builds_on="tagging",
    ),
    "words": Step(
        "headlining",
        lambda given: headline_tables.derive(given.totals),
        lambda given: headline_tables.reduce(given.totals),
    ),
    "tagger": Step("tagging-learned", _fit_tagger, builds_on="tagging"),
    "headliner": Step("headlining-learned", _fit_headliner, builds_on="headlining"),
}

# The steps of one round can run side by side.
Round = tuple[str, ...]
CANDIDATES: Round = ("candidates",)
DERIVING: list[Round] = [("strings", "words"), ("weights",)]
FITTING: Round = ("tagger", "headliner")

DERIVED = {STEPS[step].part for steps in DERIVING for step in steps}
