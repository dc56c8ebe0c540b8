"""How often a word in a given context is a title word, over the training sample.

Contexts are hashed into slots, and no keys are kept: a look-up is one read, and the few collisions are noise
that the ranker is trained with.
"""

from __future__ import annotations

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, hot, prefetch

MOST_SLOTS = 1 << 22
_SHIFT = 20  # A key's slot is its bits from here up.
_AHEAD = 32  # Look-ups between asking for a cache line and reading it.
_STEPS = 12  # A count is stored in one byte, as its logarithm with this many steps to a doubling.
_COUNTS = np.round(np.exp2(np.arange(256) / _STEPS) - 1).astype(np.float32)


def empty_counts(words: int) -> Array:
    """For so many words of text. By slot: the words seen there, and those of them in their titles."""
    return np.zeros((min(MOST_SLOTS, 16 << words.bit_length()), 2), np.int32)


def count_contexts(counts: Array, keys: Array, labels: Array, sign: int) -> None:
    slots = 2 * (keys.view(np.int64) >> _SHIFT & len(counts) - 1)
    np.add.at(counts.reshape(-1), np.concatenate([slots, slots[labels] + 1]), np.int32(sign))


class ContextRates:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def learn(cls, counts: Array) -> ContextRates:
        codes = np.round(_STEPS * np.log2(np.arange(counts.max() + 1) + 1)).clip(max=255).astype(np.uint8)
        return cls({"codes": codes[counts]})

    def counts(self, keys: Array) -> tuple[Array, Array]:
        """How often each context was seen, and how often its word was in the title."""
        seen, titled = np.empty((2, len(keys)), np.float32)
        _read(self.arrays["codes"], keys.view(np.int64), seen, titled)
        return seen, titled


@hot
def _read(codes: Array, keys: Array, seen: Array, titled: Array) -> None:
    last = len(codes) - 1
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            prefetch(codes, 2 * (keys[i + _AHEAD] >> _SHIFT & last))
        slot = np.uint64(keys[i] >> _SHIFT & last)
        seen[i], titled[i] = _COUNTS[codes[slot, 0]], _COUNTS[codes[slot, 1]]
