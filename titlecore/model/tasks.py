"""The table of what is counted, derived and fitted. A new statistic is a function and a line here."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from titlecore.arrays import Arrays
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Reduced, Totals
from titlecore.errors import UsageError
from titlecore.headlining import statistics as headline_statistics
from titlecore.headlining import tables as headline_tables
from titlecore.model import parts
from titlecore.starter import load_starter
from titlecore.tagging import statistics as tag_statistics
from titlecore.tagging import tables as tag_tables
from titlecore.tagging.languages import FIRST, LANGUAGES, stored_name
from titlecore.tagging.options import CountOptions, TuneOptions
from titlecore.tagging.published import lexicon
from titlecore.tagging.routing import LanguageTotals
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

# By the role of the input.
COUNTERS: dict[str, list[Callable[[Batch, Tally], None]]] = {
    "text": [tag_statistics.count_text, headline_statistics.count_text],
    "catalogue": [tag_statistics.count_catalogue],
    "labelled": [tag_statistics.count_labelled],
}


class Given(NamedTuple):
    """What a step works from. `tables` is the part that it builds on, if it names one.

    `learned` is the Chinese learned tagger, as far as the version has one.
    """

    totals: Totals
    tables: Arrays
    segmenters: Mapping[str, Segmenter]
    options: CountOptions
    from_starter: bool
    learned: Arrays
    tuning: TuneOptions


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


def _fit_headliner(given: Given) -> Arrays:
    from titlecore.headlining.learned import training

    with _one_thread():
        return training.fit(given.totals, given.tables, given.segmenters[FIRST])


def _tune(given: Given) -> Arrays:
    from titlecore.tagging.neural import training

    if not given.learned:
        raise UsageError(
            "--neural needs Chinese text or labels to tune on, and with --no-starter ten titles or more"
        )
    totals, model = LanguageTotals(given.totals, FIRST), (given.tables, given.learned)
    return training.fit(totals, model, given.segmenters[FIRST], given.tuning, given.from_starter)


def _tagging_steps(code: str) -> dict[str, Step]:
    """The steps of one language, which see its counts alone."""

    def own(given: Given) -> LanguageTotals:
        return LanguageTotals(given.totals, code)

    def strings(given: Given) -> Arrays:
        if code not in given.segmenters:
            return {}
        return tag_tables.string_tables(own(given), given.segmenters[code], given.options)

    def fit(given: Given) -> Arrays:
        from titlecore.tagging.learned import training

        if not given.tables:
            return {}
        starter = load_starter(code) if given.from_starter else None
        with _one_thread():
            return training.fit(own(given), given.tables, given.segmenters[code], starter).learned

    tables = parts.tables(code)
    steps = {
        "strings": Step(
            tables, strings, lambda given: own(given).renamed(tag_tables.reduce_strings(own(given)))
        ),
        "weights": Step(
            tables,
            lambda given: tag_tables.with_weights(own(given), given.tables),
            lambda given: own(given).renamed(tag_tables.reduce_values(own(given), given.tables)),
            builds_on=tables,
        ),
        "tagger": Step(parts.learned(code), fit, builds_on=tables),
    }
    return {stored_name(name, code): step for name, step in steps.items()}


def _candidates(given: Given) -> Arrays:
    found = (
        lexicon.candidates(LanguageTotals(given.totals, code), own) for code, own in given.segmenters.items()
    )
    return {name: array for arrays in found for name, array in arrays.items()}


def _reduce_candidates(given: Given) -> Reduced:
    for totals in (LanguageTotals(given.totals, code) for code in given.segmenters):
        yield from totals.renamed(lexicon.reduce(totals))


STEPS = {
    "candidates": Step("candidates", _candidates, _reduce_candidates),
    **{name: step for code in LANGUAGES for name, step in _tagging_steps(code).items()},
    "words": Step(
        "headlining",
        lambda given: headline_tables.derive(given.totals),
        lambda given: headline_tables.reduce(given.totals),
    ),
    "headliner": Step("headlining-learned", _fit_headliner, builds_on="headlining"),
    "tuner": Step(parts.ADAPTER, _tune, builds_on="tagging"),
}


def _of_each_language(step: str) -> list[str]:
    return [stored_name(step, code) for code in LANGUAGES]


# The steps of one round can run side by side.
Round = tuple[str, ...]
CANDIDATES: Round = ("candidates",)
DERIVING: list[Round] = [(*_of_each_language("strings"), "words"), (*_of_each_language("weights"),)]
FITTING: Round = (*_of_each_language("tagger"), "headliner")
TUNING: Round = ("tuner",)

DERIVED = {STEPS[step].part for steps in DERIVING for step in steps}
