"""P(a word is in the title, and not in the body | a cue is in the body), pruned to a bounded table.

A cue is a word or a pair of words. Targets are positions in the lexicon of title words. Nothing here needs
titles and bodies to be in one language.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.headlining.groups import best, bounds_of, owners_of
from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.text.keys import build_index, find_all

MOST_CUES = 60_000
TARGETS_OF_CUE = 12
_USUAL = 8  # The commonest targets, which are proposed for every document.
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
        self._targets, self._target_bounds, self._size = targets, target_bounds, size

    def learn(self, used: Array) -> Associations:
        """From the documents where `used` is true."""
        counts = np.bincount(self._targets[used[owners_of(self._target_bounds)]], minlength=self._size)
        base = (counts / max(used.sum(), 1)).astype(np.float32)
        targets, lifts = _strongest(
            self._bounds, self._documents, used, self._targets, self._target_bounds, base
        )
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
        found = find_all(self.arrays["index"], self.arrays["keys"], cues)
        table, lifts, usual = (self.arrays[name] for name in ("targets", "lifts", "usual"))
        targets, evidence, own = _collect(found, weights, bounds, table, lifts, usual, len(self.base))
        support = evidence[:, _STRONGEST] + evidence[:, _SECOND] + evidence[:, _WEIGHTED]
        kept, own = best(support + 4 * self.base[targets], own, most)
        return Proposals(targets[kept], evidence[kept].T, own)


@compiled
def _strongest(
    bounds: Array, documents: Array, used: Array, targets: Array, target_bounds: Array, base: Array
) -> tuple[Array, Array]:
    strongest = np.full((len(bounds) - 1, TARGETS_OF_CUE), -1, np.int32)
    lifts = np.zeros((len(bounds) - 1, TARGETS_OF_CUE), np.float32)
    counts, touched = np.zeros(len(base), np.int64), np.zeros(len(base) + 1, np.int64)
    for cue in range(len(bounds) - 1):
        seen = size = 0
        for i in range(bounds[cue], bounds[cue + 1]):
            if used[documents[i]]:
                seen += 1
                for j in range(target_bounds[documents[i]], target_bounds[documents[i] + 1]):
                    touched[size] = targets[j]
                    size += counts[targets[j]] == 0
                    counts[targets[j]] += 1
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
    return strongest, lifts


@inlined
def _add(target: int, size: int, rows: Array, found: Array, evidence: Array) -> int:
    rows[target], found[size] = size, target
    for column in range(len(EVIDENCE)):
        evidence[size, column] = 0
    return size + 1


@compiled
def _collect(
    cues: Array, weights: Array, bounds: Array, targets: Array, lifts: Array, usual: Array, lexicon: int
) -> tuple[Array, Array, Array]:
    most = len(cues) * TARGETS_OF_CUE + len(bounds) * len(usual)
    found, evidence = np.empty(most, np.int64), np.empty((most, len(EVIDENCE)), np.float32)
    found_bounds, rows = np.zeros(len(bounds), np.int64), np.full(lexicon, -1, np.int32)
    size = 0
    for document in range(len(bounds) - 1):
        first = size
        for target in usual:
            size = _add(target, size, rows, found, evidence)
        for i in range(bounds[document], bounds[document + 1]):
            for j in range(TARGETS_OF_CUE if cues[i] >= 0 else 0):
                target, lift = targets[cues[i], j], lifts[cues[i], j]
                if target < 0:
                    break
                if rows[target] < first:
                    size = _add(target, size, rows, found, evidence)
                row = rows[target]
                evidence[row, _SECOND] = max(evidence[row, _SECOND], min(evidence[row, _STRONGEST], lift))
                evidence[row, _STRONGEST] = max(evidence[row, _STRONGEST], lift)
                evidence[row, _ALL] += lift
                evidence[row, _WEIGHTED] += lift * weights[i]
                evidence[row, _NUMBER] += 1
                evidence[row, _SQUARED] += lift * lift
        found_bounds[document + 1] = size
    return found[:size], evidence[:size], found_bounds
