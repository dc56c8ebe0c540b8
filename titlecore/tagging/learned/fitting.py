"""Fits the parts of the learned tagger, from nothing or from where the starter model's training ended.

The CRF and the span scorer are fitted once for each fold, without that fold, and averaged. The networks
learn from the scores that each example got from the model that had not seen it, so they know how far to
trust those on new text.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import adam, feature_names
from titlecore.learning.logistic import probability
from titlecore.tagging.learned import crf, span_scorer
from titlecore.tagging.learned.examples import Examples, Inputs, TaggedBatch
from titlecore.tagging.learned.tagged_text import FOLDS
from titlecore.tagging.learned.tagger import stored_network


class _Plan(NamedTuple):
    settings: adam.Settings
    usual_chance: float  # Of a span of which the network knows nothing.
    rehearsed: int  # How many of its inputs a checkpoint keeps.


_SMALL = adam.Settings(units=32, batch=128, steps=0, rate=0.006, bias=0, decay=0.05)
_NETWORKS = {
    "marked": _Plan(_SMALL, usual_chance=0.97, rehearsed=4000),
    "quoted": _Plan(_SMALL, usual_chance=0.2, rehearsed=8000),
    "unmarked": _Plan(_SMALL._replace(units=64, batch=256, rate=0.008), usual_chance=0.05, rehearsed=32_000),
    "repeat": _Plan(_SMALL._replace(units=16), usual_chance=0.7, rehearsed=3000),
}
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 8, 600, 8000
_RESUMED_RATE = 0.7  # As a share of the rate from nothing.
# A checkpoint's inputs, and the logarithms of its squares, are bytes in these fractions of 1.
_INPUT_STEPS, _SQUARE_STEPS = 24, 8


class Fitter:
    """`start` has the arrays of a trained tagger and its `checkpoint`, or nothing.

    A checkpoint is what keeps later training from undoing this one: AdaGrad's sums of squared gradients,
    which are large for well-attested weights, and a sample of each network's inputs, which are rehearsed.
    Only training from nothing makes one.
    """

    def __init__(self, start: Arrays) -> None:
        self._start = start
        self.checkpoint: Arrays = {}

    def _resumed(self, name: str, scale: float) -> tuple[Array, Array] | None:
        if not self._start:
            return None
        squares = np.exp(self._start[f"{name}_squares"] / np.float32(_SQUARE_STEPS))
        return self._start[name] / np.float32(scale), squares

    def _keep_squares(self, name: str, squares: Array) -> None:
        if not self._start:
            self.checkpoint[f"{name}_squares"] = _as_bytes(np.log(squares) * _SQUARE_STEPS)

    def crf(self, batches: Iterable[TaggedBatch]) -> tuple[Array, list[Array]]:
        """The averaged weights, and for each fold those that have not seen it."""
        trainers = list(map(crf.Trainer, [self._resumed("sequence", crf.SCALE)] * FOLDS))
        for tagged in batches:
            lines = crf.Lines.of(tagged.analysis, tagged.tags)
            for fold, trainer in enumerate(trainers):
                trainer.learn(lines, np.flatnonzero(tagged.folds != fold))
        self._keep_squares("sequence", np.mean([each.squares for each in trainers], axis=0))
        total = sum((each.weights for each in trainers[1:]), trainers[0].weights)
        return crf.quantised(total / FOLDS), [crf.quantised(each.weights) for each in trainers]

    def span_scorer(
        self, name: str, examples: Examples, importance: Array, epochs: int
    ) -> tuple[Array, list[Array]]:
        """The averaged weights, and for each fold those that have not seen it."""
        random, start = np.random.default_rng(0), self._resumed(name, span_scorer.SCALE)
        total, by_fold = np.zeros((2, span_scorer.ROWS, 2), np.float32), []
        for fold in range(FOLDS):
            seen = examples.folds != fold
            # A light example is seen less often rather than more faintly, which takes less time.
            chosen = [np.flatnonzero(seen & (random.random(len(seen)) < importance)) for _ in range(epochs)]
            order = np.concatenate([random.permutation(each) for each in chosen])
            weights, squares = span_scorer.train(examples.rows, examples.titles, order, start)
            by_fold.append(span_scorer.quantised(weights))
            total += weights, squares
        self._keep_squares(name, total[1] / FOLDS)
        return span_scorer.quantised(total[0] / FOLDS), by_fold

    def network(self, name: str, inputs: Inputs, titles: Array, importance: Array) -> Arrays:
        """The fewer the examples, the less it departs from where it starts."""
        random, plan = np.random.default_rng(0), _NETWORKS[name]
        chosen = np.flatnonzero(random.random(len(titles)) < importance * 3)
        values, labels = inputs.values[chosen], titles[chosen].astype(np.float32)
        importance = importance[chosen].clip(min=1 / 3)
        steps, rate = min(_EPOCHS * len(chosen) // plan.settings.batch, _MOST_STEPS), plan.settings.rate
        if self._start:
            both = zip((values, labels, importance), self._rehearsed(name, steps), strict=True)
            (values, labels, importance), rate = map(np.concatenate, both), rate * _RESUMED_RATE
        else:
            steps = max(steps, min(len(chosen), _FEWEST_STEPS))
            self._keep_inputs(name, values, importance, random)
        importance = (importance * len(values) / max(importance.sum(dtype=float), 1 / 3)).astype(np.float32)
        examples = adam.Examples(values, labels, importance, np.zeros_like(labels))
        bias = np.log(plan.usual_chance / (1 - plan.usual_chance))
        settings = plan.settings._replace(steps=steps, rate=rate, bias=bias)
        return {
            f"{name}_network": adam.fit(examples, settings, random, self._start.get(f"{name}_network")),
            f"{name}_usual": (values.sum(axis=0, dtype=float) / max(len(values), 1)).astype(np.float32),
            f"{name}_inputs": feature_names.pack(inputs.names),
        }

    def _keep_inputs(self, name: str, values: Array, importance: Array, random: np.random.Generator) -> None:
        if size := min(_NETWORKS[name].rehearsed, len(values)):
            values = values[random.choice(len(values), size, p=importance / importance.sum())]
        self.checkpoint[f"{name}_rehearsed"] = _as_bytes(values * _INPUT_STEPS)
        self.checkpoint[f"{name}_importance"] = np.array([importance.sum(dtype=float)])

    def _rehearsed(self, name: str, steps: int) -> tuple[Array, Array, Array]:
        """As many earlier inputs as the steps can use, with the earlier network's chances as their labels.

        Together they weigh as much as all the examples that it was trained on.
        """
        stored = self._start[f"{name}_rehearsed"][: (steps + 4) * _NETWORKS[name].settings.batch]
        values = stored / np.float32(_INPUT_STEPS)
        labels = probability(stored_network(self._start, name).log_odds(values)).astype(np.float32)
        importance = np.full(len(values), self._start[f"{name}_importance"][0] / max(len(values), 1))
        return values.astype(np.float16), labels, importance.astype(np.float32)


def _as_bytes(values: Array) -> Array:
    return np.rint(values).clip(-127, 127).astype(np.int8)
