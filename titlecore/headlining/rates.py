"""How often a word in a given context is a title word, over the training sample.

Contexts are hashed into slots, and no keys are kept: a look-up is one read, and the few collisions are noise
that the ranker is trained with.
"""

from __future__ import annotations

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array, compiled, hot, inlined

MOST_SLOTS = 1 << 22
_STEPS = 12  # A count is stored in one byte, as its logarithm with this many steps to a doubling.
_COUNTS = np.round(np.exp2(np.arange(256) / _STEPS) - 1).astype(np.float32)


def empty_counts(words: int) -> Array:
    """For so many words of text. By slot: the words seen there, and those of them in their titles."""
    return np.zeros((min(MOST_SLOTS, 16 << words.bit_length()), 2), np.int32)


@inlined
def _slot(keys: Array, i: int, slots: int) -> int:
    return np.int64(keys[i] >> np.uint64(20)) & (slots - 1)  # type: ignore[return-value]


@hot
def count_contexts(counts: Array, keys: Array, labels: Array, sign: int) -> None:
    for i in range(len(keys)):
        slot = _slot(keys, i, len(counts))
        counts[slot, 0] += sign
        counts[slot, 1] += sign * labels[i]


class Rates:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def learn(cls, counts: Array) -> Rates:
        codes = np.round(_STEPS * np.log2(np.arange(counts.max() + 1) + 1)).clip(max=255).astype(np.uint8)
        return cls({"codes": codes[counts]})

    def counts(self, keys: Array) -> tuple[Array, Array]:
        """How often each context was seen, and how often its word was in the title."""
        return _look_up(self.arrays["codes"], keys, _COUNTS)


@compiled
def _look_up(codes: Array, keys: Array, counts: Array) -> tuple[Array, Array]:
    found = np.empty(len(keys), np.uint16)
    pairs = codes.reshape(-1).view(np.uint16)
    for i in range(len(keys)):  # Nothing else in this loop, so that the cache misses overlap.
        found[i] = pairs[_slot(keys, i, len(pairs))]
    halves = found.view(np.uint8)
    seen, titled = np.empty(len(keys), np.float32), np.empty(len(keys), np.float32)
    for i in range(len(keys)):
        seen[i], titled[i] = counts[halves[2 * i]], counts[halves[2 * i + 1]]
    return seen, titled
