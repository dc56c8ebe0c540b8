"""The table of what is counted, derived and fitted. A new statistic is a function and a line here."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from titlecore.arrays import Arrays
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Totals
from titlecore.headlining import statistics as headline_statistics
from titlecore.headlining import tables as headline_tables
from titlecore.tagging import statistics as tag_statistics
from titlecore.tagging import tables as tag_tables
from titlecore.tagging.options import CountOptions
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

# By the role of the input.
COUNTERS: dict[str, list[Callable[[Batch, Tally], None]]] = {
    "text": [tag_statistics.count_text, headline_statistics.count_text],
    "catalogue": [tag_statistics.count_catalogue],
    "labelled": [tag_statistics.count_labelled],
}
DERIVED = ("tagging", "headlining")


def derive(totals: Totals, segmenter: Segmenter, options: CountOptions) -> Iterator[tuple[str, Arrays]]:
    """The scoring tables, each with the name of its part of a version. One is made at a time."""
    yield "tagging", tag_tables.derive(totals, segmenter, options)
    yield "headlining", headline_tables.derive(totals, segmenter)


def fit(
    totals: Totals, tables: Callable[[str], Arrays], segmenter: Segmenter
) -> Iterator[tuple[str, Arrays]]:
    """The learned parts, likewise. `tables` gives a derived part by its name."""
    from titlecore.headlining.learned import training as headline_training
    from titlecore.tagging.learned import training as tag_training

    yield "tagging-learned", tag_training.fit(totals, tables("tagging"), segmenter)
    yield "headlining-learned", headline_training.fit(totals, tables("headlining"), segmenter)
