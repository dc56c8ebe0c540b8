"""P(a word is in the title, and not in the body | a cue is in the body), pruned to a bounded table.

A cue is a word or a pair of words. Targets are positions in the lexicon of title words. Nothing here needs
titles and bodies to be in one language.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.headlining.groups import best, bounds_of, owners_of
from titlecore.kernels.jit import Array, hot, prefetch
from titlecore.text.keys import build_index, find_all

MOST_CUES = 60_000
TARGETS_OF_CUE = 12
_USUAL = 8  # The commonest targets, which are proposed for every document.
_AHEAD = 8  # Cues between asking for a row of the table and reading it.
_DOCUMENTS = 128  # Their evidence fits in the cache.
_SMOOTHING = 3.0
_DISCOUNT = 0.9  # Off each count, so that a cue and a target which met only once count for little.


class Cues(NamedTuple):
    """The distinct cues of each body, and the type of each one's first word."""

    keys: Array
    types: Array
    bounds: Array


class Proposals(NamedTuple):
    """Targets by document. `evidence` has a row for each of `EVIDENCE`."""

    targets: Array
    evidence: Array
    bounds: Array


EVIDENCE = ("strongest cue", "second cue", "all cues", "weighted cues", "number of cues", "squared cues")
_STRONGEST, _SECOND, _ALL, _WEIGHTED, _NUMBER, _SQUARED = range(len(EVIDENCE))


class _Lists(NamedTuple):
    values: Array
    bounds: Array


class _Table(NamedTuple):
    targets: Array
    lifts: Array


class _Found(NamedTuple):
    """A row for each target of each document."""

    targets: Array
    evidence: Array
    bounds: Array
    rows: Array  # By target: its latest row.


class CueIndex:
    """The training documents of each cue, from which tables are learned with some documents held out."""

    def __init__(self, cued: tuple[Array, Array], wanted: tuple[Array, Array], size: int) -> None:
        """From the documents' cues and their targets, each with its bounds, and the size of the lexicon."""
        (cues, cue_bounds), (targets, target_bounds) = cued, wanted
        keys, counts = np.unique(cues, return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_CUES, int((counts >= 2).sum()))])
        self._keys, self._bounds = keys[kept], bounds_of(counts[kept])
        self._index = build_index(self._keys)
        numbers = find_all(self._index, self._keys, cues)
        order = np.argsort(numbers.astype(np.uint16), kind="stable")  # A dropped cue (-1) sorts last.
        self._documents = owners_of(cue_bounds)[order[: self._bounds[-1]]]
        self._targets, self._size = _Lists(targets, target_bounds), size

    def learn(self, used: Array) -> Associations:
        """From the documents where `used` is true."""
        counts = np.bincount(
            self._targets.values[used[owners_of(self._targets.bounds)]], minlength=self._size
        )
        base = (counts / max(used.sum(), 1)).astype(np.float32)
        shape, used_rows = (len(self._keys), TARGETS_OF_CUE), np.flatnonzero(used[self._documents])
        targets, lifts = table = _Table(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        documents = _Lists(self._documents[used_rows], np.searchsorted(used_rows, self._bounds))
        _strongest(documents, self._targets, base, np.zeros((2, self._size + 1), np.int64), table)
        usual = np.argsort(-base, kind="stable")[:_USUAL]
        arrays = {"keys": self._keys, "index": self._index, "targets": targets, "lifts": lifts, "base": base}
        return Associations({**arrays, "usual": usual[base[usual] > 0]})


class Associations:
    """Each cue's row of `targets` (padded with -1) and `lifts`: the probability less the target's `base`."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.base = arrays["base"]

    def propose(self, cues: Array, weights: Array, bounds: Array, most: int) -> Proposals:
        """Each document's usual targets, and those that its cues point to most."""
        entries = find_all(self.arrays["index"], self.arrays["keys"], cues)
        known = np.flatnonzero(entries >= 0)
        entries, weights, bounds = entries[known], weights[known], np.searchsorted(known, bounds)
        parts = [
            self._propose(_Lists(entries, bounds[first : first + _DOCUMENTS + 1]), weights, most)
            for first in range(0, max(len(bounds) - 1, 1), _DOCUMENTS)
        ]
        targets, evidence, sizes = map(np.concatenate, zip(*parts, strict=True))
        return Proposals(targets, evidence.T, bounds_of(sizes))

    def _propose(self, cues: _Lists, weights: Array, most: int) -> tuple[Array, Array, Array]:
        """The targets, a row of evidence for each, and how many each document has."""
        table, usual = _Table(self.arrays["targets"], self.arrays["lifts"]), self.arrays["usual"]
        room = (cues.bounds[-1] - cues.bounds[0]) * TARGETS_OF_CUE + len(cues.bounds) * len(usual) + 1
        found = _Found(
            np.empty(room, np.int64),
            np.zeros((room, len(EVIDENCE)), np.float32),
            np.zeros(len(cues.bounds), np.int64),
            np.full(len(self.base), -1, np.int32),
        )
        _collect(cues, weights, table, usual, found)
        targets, evidence = found.targets[: found.bounds[-1]], found.evidence[: found.bounds[-1]]
        support = evidence[:, _STRONGEST] + evidence[:, _SECOND] + evidence[:, _WEIGHTED]
        kept, bounds = best(support + 4 * self.base.take(targets), found.bounds, most)
        return targets[kept], evidence.take(kept, axis=0), np.diff(bounds)


@hot
def _strongest(documents: _Lists, targets: _Lists, base: Array, scratch: Array, table: _Table) -> None:
    """Fills the table, from each cue's documents and each document's targets."""
    (strongest, lifts), counts, touched = table, scratch[0], scratch[1]
    for cue in range(len(lifts)):
        seen, size = documents.bounds[cue + 1] - documents.bounds[cue], 0
        for i in range(documents.bounds[cue], documents.bounds[cue + 1]):
            document = documents.values[i]
            for j in range(targets.bounds[document], targets.bounds[document + 1]):
                target = touched[size] = targets.values[j]
                size += counts[target] == 0
                counts[target] += 1
        for i in range(size):
            target, place = touched[i], TARGETS_OF_CUE - 1
            lift = (counts[target] - _DISCOUNT - seen * base[target]) / (seen + _SMOOTHING)
            counts[target] = 0
            if lift > lifts[cue, place]:
                while place > 0 and lifts[cue, place - 1] < lift:
                    lifts[cue, place] = lifts[cue, place - 1]
                    strongest[cue, place] = strongest[cue, place - 1]
                    place -= 1
                lifts[cue, place], strongest[cue, place] = lift, target


@hot
def _collect(cues: _Lists, weights: Array, table: _Table, usual: Array, found: _Found) -> None:
    """Whether a target is new to a document is too hard to guess for a branch."""
    size = 0
    for document in range(len(cues.bounds) - 1):
        first = size
        for i in range(len(usual)):
            found.rows[usual[i]], found.targets[size] = size, usual[i]
            size += 1
        for i in range(cues.bounds[document], cues.bounds[document + 1]):
            ahead = TARGETS_OF_CUE * cues.values[min(i + _AHEAD, len(weights) - 1)]
            for column in (0, TARGETS_OF_CUE - 1):
                prefetch(table.targets, ahead + column)
                prefetch(table.lifts, ahead + column)
            cue, weight = np.uint64(cues.values[i]), weights[i]
            for j in range(TARGETS_OF_CUE):
                if table.targets[cue, j] < 0:
                    break
                target, lift = np.uint64(table.targets[cue, j]), table.lifts[cue, j]
                is_new = found.rows[target] < first
                row = found.rows[target] = max(found.rows[target], size * is_new)
                found.targets[np.uint64(size)] = target
                size += is_new
                evidence = found.evidence[np.uint64(row)]
                evidence[_SECOND] = max(evidence[_SECOND], min(evidence[_STRONGEST], lift))
                evidence[_STRONGEST] = max(evidence[_STRONGEST], lift)
                evidence[_ALL] += lift
                evidence[_WEIGHTED] += lift * weight
                evidence[_NUMBER] += np.float32(1)
                evidence[_SQUARED] += lift * lift
        found.bounds[document + 1] = size
