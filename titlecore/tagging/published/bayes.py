"""The published verifier: naive Bayes over a possible title's context, components, length and recurrence."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.pruning import by_sub, commonest, summed
from titlecore.kernels.jit import Array, hot
from titlecore.learning.logistic import probability
from titlecore.tagging.decisions import SpanWeights
from titlecore.tagging.marks import STOP, Enclosed, any_mark
from titlecore.tagging.matching import mentions, run_start
from titlecore.tagging.options import FEATURES
from titlecore.tagging.passages import FoldedText, Passages
from titlecore.text.characters import SYMBOL
from titlecore.text.codes import Strings
from titlecore.text.keys import EMPTY, build_index, extend, find_all
from titlecore.text.segmenter import prefetch_words, token_at

# A feature's value is a word's key or a number. Its two lowest bits say which of `FEATURES` it is.
CONTEXT, COMPONENT, LENGTH, RECURRENCE = range(4)
WINDOW = 5
MOST_RECURRENCES = 10
_LONGEST_LENGTH = 30
_FARTHEST = 160  # Characters searched for the words of one side.
_MOST_WEIGHTS = 500_000
_SMOOTHING = 1.0
_SHRINKAGE = 0.125


class Observations(NamedTuple):
    """The values of span `i` are `bounds[i]` to `bounds[i + 1]`. `places` has the offset of each word."""

    values: Array
    places: Array
    bounds: Array

    @property
    def spans(self) -> Array:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


def feature_of(values: Array) -> Array:
    return (values & np.uint64(3)).astype(np.int64)


def observe(passages: Passages, spans: Enclosed, recurrences: Array) -> Observations:
    """Segments only the text round each span. The span's own marks are no context."""
    size = int((spans.ends - spans.starts).sum()) + (2 * WINDOW + 2) * len(spans.starts)
    values, places = np.empty(size, np.uint64), np.zeros(size, np.int64)
    bounds = np.zeros(len(spans.starts) + 1, np.int64)
    _observe(passages.folded, spans, recurrences, Observations(values, places, bounds))
    return Observations(values[: bounds[-1]], places[: bounds[-1]], bounds)


class _Wanted(NamedTuple):
    """The last `room` of the first `most` words, as values of `feature`."""

    feature: int
    most: int
    room: int


_BEFORE = _Wanted(CONTEXT, sys.maxsize, WINDOW)
_AFTER = _Wanted(CONTEXT, WINDOW, WINDOW)
_WITHIN = _Wanted(COMPONENT, sys.maxsize, sys.maxsize)


@hot
def _words(text: FoldedText, start: int, limit: int, wanted: _Wanted, into: Observations, first: Any) -> int:
    """Writes the words of `start:limit`, in any order, from `first` on. Returns how many."""
    (codes, _, kinds, prefixes), (feature, most, room), (values, places, _) = text, wanted, into
    i, seen, slot = start, 0, 0
    while i < limit and seen < most and codes[i] != STOP:
        kind = kinds[codes[i]]
        if kind > SYMBOL:
            i += 1
            continue
        places[first + slot] = i
        if kind == SYMBOL:
            i, key = i + 1, extend(EMPTY, any_mark(codes[i]))
        else:
            i, key = token_at(codes, i, limit, kinds, prefixes)
        values[first + slot] = key & ~np.uint64(3) | np.uint64(feature)
        seen += 1
        slot = slot + 1 if slot + 1 < room else 0
    return min(seen, room)


@hot
def _observe(text: FoldedText, spans: Enclosed, recurrences: Array, into: Observations) -> None:
    (codes, _, kinds, prefixes), (values, _, bounds), count = text, into, np.int64(0)
    for span in range(len(spans.starts)):
        start, end = spans.starts[span], spans.ends[span]
        opening, after = spans.opens[span], spans.closes[span] + 1
        prefetch_words(codes, opening - 3 * WINDOW, after + 2 * WINDOW, prefixes)
        first, words, reach = opening, 0, WINDOW + 3
        while words < WINDOW and reach <= _FARTHEST and codes[first] != STOP and codes[first - 1] != STOP:
            while opening - first < reach and codes[first - 1] != STOP:
                first -= 1
            first = run_start(codes, kinds, first)
            words = _words(text, first, opening, _BEFORE, into, count)
            reach *= 2
        count += words
        if codes[after - 1] != STOP:
            count += _words(text, after, min(after + _FARTHEST, len(codes)), _AFTER, into, count)
        count += _words(text, start, end, _WITHIN, into, count)
        values[count] = min(end - start, _LONGEST_LENGTH) << 2 | LENGTH
        values[count + 1] = min(recurrences[span], MOST_RECURRENCES) << 2 | RECURRENCE
        count += 2
        bounds[span + 1] = count


def estimate(titles: Iterable[tuple[Array, Array]], others: Iterable[tuple[Array, Array]]) -> Arrays:
    """Each value's log P(value | title) - log P(value | non-title), from any number of (values, counts).

    Each class borrows a little of the other's distribution, so no one word decides. Both gain the same small
    share too, so a rare value weighs little. A feature of which one class has no example weighs nothing.
    """
    class_sizes = np.zeros((2, len(FEATURES)))

    def observed() -> Iterator[tuple[Array, int, Array]]:
        for row, parts in enumerate((titles, others)):
            for values, counts in parts:
                class_sizes[row] += np.bincount(feature_of(values), counts, len(FEATURES))
                yield values, row, counts

    def telling() -> Iterator[tuple[Array, Array]]:
        for chunk in summed(observed()):
            values, counts = by_sub(chunk, 2)
            kept = (class_sizes.min(axis=0) > 0)[feature_of(values)]
            yield values[kept], counts[kept]

    values, counts = commonest(telling(), 2, _MOST_WEIGHTS)
    sizes = class_sizes[:, feature_of(values)]
    shares = counts.T / sizes
    title, other = np.log(shares + _SHRINKAGE * shares[::-1] + _SMOOTHING / sizes.min(axis=0))
    weights = np.append(title - other, 0).astype(np.float32)  # `find` gives -1 for an unseen value.
    return {"bayes_values": values, "bayes_slots": build_index(values), "bayes_weights": weights}


class Verifier:
    def __init__(self, tables: Arrays, features: tuple[str, ...], prior: float | None) -> None:
        self._tables = tables
        self.prior = float(tables["prior"][0]) if prior is None else prior
        self.prior_weight = float(np.log(self.prior / (1 - self.prior)))
        self.switches = np.array([name in features for name in FEATURES])

    def weights(self, values: Array) -> Array:
        found = find_all(self._tables["bayes_slots"], self._tables["bayes_values"], values)
        return self._tables["bayes_weights"][found]

    def evidence(self, passages: Passages, spans: Enclosed) -> Array:
        """The summed weights of each feature, switched on or not: a row for each span."""
        observed = observe(passages, spans, mentions(passages, spans.starts, spans.ends).counts)
        cells = observed.spans * len(FEATURES) + feature_of(observed.values)
        size = (len(observed.bounds) - 1) * len(FEATURES)
        return np.bincount(cells, self.weights(observed.values), size).reshape(-1, len(FEATURES))

    def posterior(self, evidence: Array) -> Array:
        return probability(self.prior_weight + (evidence * self.switches).sum(axis=1))

    def explain(self, passages: Passages, spans: Enclosed) -> Iterator[SpanWeights]:
        values, places, bounds = observe(passages, spans, mentions(passages, spans.starts, spans.ends).counts)
        weights, features = self.weights(values), feature_of(values)
        for span, (start, end, opening) in enumerate(np.column_stack(spans[:3]).tolist()):
            rows: list[list[Any]] = [["prior", f"{self.prior:g}", self.prior_weight]]
            for i in sorted(range(bounds[span], bounds[span + 1]), key=lambda i: (features[i], places[i])):
                if features[i] in (CONTEXT, COMPONENT):
                    at = int(places[i])
                    rest = passages.codes[at : opening if at < opening else end if at < end else at + 100]
                    length = passages.segmenter.tokens(Strings(rest, np.array([0, len(rest)]))).ends[0]
                    value = "".join(map(chr, passages.raw[at : at + length]))
                else:
                    value = str(values[i] >> np.uint64(2))
                if self.switches[features[i]]:
                    rows.append([FEATURES[features[i]], value, float(weights[i])])
            yield (start, end), rows
