"""Many strings as one array of code points, which is what compiled loops work on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled


class Strings(NamedTuple):
    """String `i` is `codes[bounds[i]:bounds[i + 1]]`. `codes` is uint32, `bounds` int64."""

    codes: Array
    bounds: Array

    @property
    def starts(self) -> Array:
        return self.bounds[:-1]

    @property
    def ends(self) -> Array:
        return self.bounds[1:]

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def take(self, indices: Array) -> Strings:
        """The strings at `indices`, or where a mask is true."""
        return gather(self.codes, self.starts[indices], self.ends[indices])

    def replaced(self, texts: Mapping[int, str]) -> Strings:
        """With `texts` in place of the strings at their positions, which ascend."""
        if not texts:
            return self
        new, positions = encode(list(texts.values())), np.array(list(texts))
        lengths, pieces, done = self.lengths, list[Array](), 0
        lengths[positions] = new.lengths
        spans = self.starts[positions], self.ends[positions], new.starts, new.ends
        for start, end, first, last in zip(*map(np.ndarray.tolist, spans), strict=True):
            pieces += self.codes[done:start], new.codes[first:last]
            done = end
        return Strings(np.concatenate([*pieces, self.codes[done:]]), np.append(0, np.cumsum(lengths)))

    def decode(self) -> list[str]:
        joined = self.codes.tobytes().decode("utf-32-le", "surrogatepass")
        bounds = self.bounds.tolist()
        return [joined[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]


def encode(texts: Sequence[str]) -> Strings:
    bounds = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=bounds[1:])
    # A NumPy string is UCS-4, and making one is faster than any codec.
    codes = np.array(["".join(texts)], f"U{max(bounds[-1], 1)}").view(np.uint32)
    return Strings(codes[: bounds[-1]], bounds)


def gather(codes: Array, starts: Array, ends: Array) -> Strings:
    """The spans `codes[starts[i]:ends[i]]`, copied end to end."""
    bounds = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(ends - starts, out=bounds[1:])
    return Strings(_copy_spans(codes, np.ascontiguousarray(starts, np.int64), bounds), bounds)


def concatenate(parts: Sequence[Strings]) -> Strings:
    bounds = np.cumsum(np.concatenate([np.zeros(1, np.int64), *(part.lengths for part in parts)]))
    return Strings(np.concatenate([np.zeros(0, np.uint32), *(part.codes for part in parts)]), bounds)


@compiled
def _copy_spans(codes: Array, starts: Array, bounds: Array) -> Array:
    copied = np.empty(bounds[-1], codes.dtype)
    for i in range(len(starts)):
        for offset in range(bounds[i + 1] - bounds[i]):
            copied[np.uint64(bounds[i] + offset)] = codes[np.uint64(starts[i] + offset)]
    return copied
