"""Joins the encoder's chance of a span with the learned method's, by a logistic model."""

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.tagger import Weighing
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED

_LEAST_CHANCE = 1e-3

# `python -m benchmarks.neural_joining DATA` fits these, on documents that neither model was trained on.
WEIGHTS = {
    "marked": 0.44,
    "quoted": -1.04,
    "unmarked": 0.47,
    "learned, in marks": 0.36,
    "encoder, in marks": 0.48,
    "learned, unmarked": 0.45,
    "encoder, unmarked": 0.57,
}
# Those documents were written to have unmarked titles, or had their marks hidden. Real text has fewer.
_RARER_UNMARKED = -0.5


def inputs(weighing: Weighing, chances: Array) -> Features:
    """`chances` are the encoder's."""
    markings, chances = weighing.spans.markings, chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    odds = {"learned": weighing.log_odds, "encoder": np.log(chances / (1 - chances))}
    return {
        "marked": markings == MARKED,
        "quoted": markings == QUOTED,
        "unmarked": markings == PLAIN,
        **{f"{name}, in marks": own * (markings != PLAIN) for name, own in odds.items()},
        **{f"{name}, unmarked": own * (markings == PLAIN) for name, own in odds.items()},
    }


def added_odds(weighing: Weighing, chances: Array) -> Array:
    """What the encoder adds to each span's log odds."""
    joined = sum(WEIGHTS[name] * values for name, values in inputs(weighing, chances).items())
    return joined + _RARER_UNMARKED * (weighing.spans.markings == PLAIN) - weighing.log_odds
