"""Boilerplate in title marks: one string in one place, across many different documents."""

import numpy as np

from titlecore.counts.tally import Tally
from titlecore.counts.totals import Reduced, Totals
from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.marks import STOP, Enclosed
from titlecore.tagging.passages import Passages
from titlecore.tagging.published.bayes import CONTEXT, LENGTH, WINDOW, feature_of
from titlecore.text.characters import LETTER, SPACE

PLACES = "tag/places"  # Keyed by folded string. The sub is a place, and the count is of occurrences.
_ELSEWHERE, _FOOT, _HEAD, _COLUMN_TAG = range(4)
_MARGIN = 40  # Characters from the edge of a field.
# For each place: the fewest occurrences there, and their least share of all.
_FEWEST = np.array([np.inf, 5, 10, 30])
_LEAST_SHARE = np.array([1, 0.8, 0.9, 0.95])
_BREAKS = tuple(map(ord, "。!?.…|([)]】"))


def count_places(passages: Passages, marked: Enclosed, tally: Tally) -> None:
    places = _places(passages.codes, passages.segmenter.kinds, marked.opens, marked.closes)
    tally.add(PLACES, marked.keys, places, owners=marked.owners)


@compiled
def _places(codes: Array, kinds: Array, opens: Array, closes: Array) -> Array:
    """A head or foot stands apart from any sentence. A column tag opens a field, and the text runs on."""
    places = np.full(len(opens), _ELSEWHERE, np.int64)
    for span in range(len(opens)):
        before, after = opens[span] - 1, closes[span] + 1
        if kinds[codes[after]] <= LETTER:
            if codes[before] == STOP:
                places[span] = _COLUMN_TAG
        elif kinds[codes[before]] == SPACE or np.int64(codes[before]) in _BREAKS:
            for step in range(_MARGIN):
                if codes[after + step] == STOP or codes[before - step] == STOP:
                    places[span] = _FOOT if codes[after + step] == STOP else _HEAD
                    break
    return places


def _suspects(totals: Totals) -> dict[int, int]:
    """The strings that nearly always stand in one place, with that place."""
    suspects: dict[int, int] = {}
    for chunk in totals.scan(PLACES):
        keys, places, counts = chunk.keys, chunk.subs.astype(np.int64), chunk.counts
        strings = np.cumsum(np.append(False, keys[1:] != keys[:-1]))
        shares = counts / np.bincount(strings, counts)[strings]
        fixed = (counts >= _FEWEST[places]) & (shares >= _LEAST_SHARE[places])
        suspects.update(zip(keys[fixed].tolist(), places[fixed].tolist(), strict=True))
    return suspects


def reduce_places(totals: Totals, values_name: str) -> Reduced:
    """Of one range of keys, the rows that `find_boilerplate` needs."""
    keys = np.array(sorted(_suspects(totals)), np.uint64)
    for name in (PLACES, values_name):
        yield name, totals.select(name, keys) if len(keys) else []


def find_boilerplate(totals: Totals, values_name: str, catalogued: Array) -> Array:
    """The keys of boilerplate, ascending. `values_name` is the statistic of marked strings' contexts."""
    suspects = _suspects(totals)
    keys = np.array(sorted(suspects), np.uint64)
    if not len(keys):
        return keys
    rows = totals.read(values_name, keys).rows
    own_rows = np.split(rows, np.searchsorted(rows[:, 0], keys[1:]))
    places = [suspects[key] for key in keys.tolist()]
    confirmed = list(map(_is_boilerplate, own_rows, places, np.isin(keys, catalogued)))
    return keys[np.array(confirmed)]


def _is_boilerplate(rows: Array, place: int, catalogued: bool) -> bool:
    features = feature_of(rows[:, 1])
    neighbours, occurrences = rows[features == CONTEXT, 2], rows[features == LENGTH, 2].sum()
    if len(neighbours) <= 2 * WINDOW:  # Copies of one document.
        return False
    if place == _COLUMN_TAG:  # A title that opens its sentences is followed by much the same words.
        return not catalogued and len(neighbours) > 12 * WINDOW and neighbours.max() < 0.5 * occurrences
    return place == _FOOT or not catalogued
