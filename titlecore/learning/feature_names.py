"""The names that are stored with learned weights, so that a model outlives changes to the code's features."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
import orjson

from titlecore.errors import ModelError
from titlecore.kernels.jit import Array

Names = tuple[str, ...]
_ADVICE = "upgrade titlecore, or train a new model"


def pack(names: Sequence[str]) -> Array:
    """The names as an array that can be stored: the bytes of a JSON list."""
    if len(set(names)) < len(names):
        raise ValueError(f"two features have one name, among {names}")
    return np.frombuffer(orjson.dumps(names), np.uint8)


def unpack(array: Array) -> Names:
    return tuple(orjson.loads(array.tobytes()))


def refuse_missing(missing: Iterable[str]) -> None:
    """`missing` are the features that a model has weights for, and that the code does not compute."""
    if listed := ", ".join(map(repr, missing)):
        raise ModelError(f"the model needs features that this titlecore lacks: {listed}; {_ADVICE}")


def check_format(part: str, found: int, known: Container[int]) -> None:
    if found not in known:
        raise ModelError(f"the model's {part} has format {found}, which this titlecore lacks; {_ADVICE}")
