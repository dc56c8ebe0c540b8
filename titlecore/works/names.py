"""When two names are the same: whatever their script, width, case, spaces and middle dots."""

import functools

import numpy as np

from titlecore.kernels.jit import Array, hot
from titlecore.text import characters
from titlecore.text.characters import JOINER, SPACE
from titlecore.text.codes import Strings
from titlecore.text.keys import string_keys
from titlecore.text.segmenter import Segmenter

# Writers part a foreign name with any of these, or with nothing. The full stop stands for ． too.
MIDDLE_DOTS = f"{characters.MIDDLE_DOTS}●."
IGNORED = 0
_FULL_STOP, _WIDE_FULL_STOP, _ZERO, _NINE = map(ord, ".．09")


@functools.lru_cache(4)
def name_folds(segmenter: Segmenter) -> Array:
    """By code point: what it folds to in a name, or `IGNORED`."""
    folds = segmenter.folds.astype(np.uint32)
    folds[np.isin(segmenter.kinds, (SPACE, JOINER)) | np.isin(folds, list(map(ord, MIDDLE_DOTS)))] = IGNORED
    return folds


def folded_names(codes: Array, starts: Array, ends: Array, folds: Array) -> Strings:
    """Of spans of text that has not been folded. A decimal point stays, since 2.0 is not 20."""
    room = Strings(np.empty((ends - starts).sum(), np.uint32), np.zeros(len(starts) + 1, np.int64))
    _fold_names(codes, np.ascontiguousarray(starts), np.ascontiguousarray(ends), folds, room)
    return room._replace(codes=room.codes[: room.bounds[-1]])


def name_keys(codes: Array, starts: Array, ends: Array, folds: Array) -> Array:
    return string_keys(folded_names(codes, starts, ends, folds))


@hot
def _fold_names(codes: Array, starts: Array, ends: Array, folds: Array, room: Strings) -> None:
    names, bounds = room
    size = 0
    for span in range(len(starts)):
        for i in range(starts[span], ends[span]):
            names[size] = folds[codes[i]]
            is_stop = (
                np.int64(codes[i]) in (_FULL_STOP, _WIDE_FULL_STOP) and starts[span] < i < ends[span] - 1
            )
            if is_stop and _ZERO <= folds[codes[i - 1]] <= _NINE and _ZERO <= folds[codes[i + 1]] <= _NINE:
                names[size] = _FULL_STOP
            size += names[size] != IGNORED
        bounds[span + 1] = size
