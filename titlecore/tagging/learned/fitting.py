"""Fits the parts of the learned tagger, from nothing or from where the starter model's training ended.

The CRF and the span scorer are fitted once for each fold, without that fold, and averaged. The networks
learn from the scores that each example got from the model that had not seen it, so they know how far to
trust those on new text.
"""

from collections.abc import Iterable

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import adam, feature_names
from titlecore.learning.logistic import probability
from titlecore.tagging.learned import crf, span_scorer
from titlecore.tagging.learned.examples import Examples, Inputs, TaggedBatch
from titlecore.tagging.learned.tagged_text import FOLDS
from titlecore.tagging.learned.tagger import stored_network

_SMALL = adam.Settings(units=32, batch=128, steps=0, rate=0.006, bias=0, decay=0.05)
# Each network's settings, its chance for a span of which it knows nothing, and the examples that it keeps.
_NETWORKS = {
    "marked": (_SMALL, 0.97, 4000),
    "quoted": (_SMALL, 0.2, 8000),
    "unmarked": (_SMALL._replace(units=64, batch=256, rate=0.008), 0.05, 32_000),
    "repeat": (_SMALL._replace(units=16), 0.7, 3000),
}
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 8, 600, 8000
_RESUMED_RATE = 0.7  # As a share of the rate from nothing.
_INPUT_STEPS, _SQUARE_STEPS = (
    24,
    8,
)  # Stored inputs, and the logarithms of squares, are bytes in these parts of 1.


class Fitter:
    """`start` has the arrays of a trained tagger and its `checkpoint`, or nothing.

    A checkpoint is what keeps later training from undoing this one: AdaGrad's sums of squared gradients,
    which are large for well-attested weights, and a sample of each network's inputs, which are rehearsed.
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
        self.checkpoint[f"{name}_squares"] = (
            np.rint(np.log(squares) * _SQUARE_STEPS).clip(-128, 127).astype(np.int8)
        )

    def crf(self, batches: Iterable[TaggedBatch]) -> tuple[Array, list[Array]]:
        """The averaged weights, and for each fold those that have not seen it."""
        trainers = [crf.Trainer(self._resumed("sequence", crf.SCALE)) for _ in range(FOLDS)]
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
        """As `crf`."""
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
        random, (settings, usual_chance, kept) = np.random.default_rng(0), _NETWORKS[name]
        chosen = np.flatnonzero(random.random(len(titles)) < importance * 3)
        size = len(chosen)
        own = inputs.values[chosen], titles[chosen].astype(np.float32), importance[chosen].clip(min=1 / 3)
        values, labels, importance = (
            map(np.concatenate, zip(own, self._rehearsed(name), strict=True)) if self._start else own
        )
        total = importance.sum(dtype=float)
        sampled = (
            random.choice(len(values), min(kept, len(values)), p=importance / importance.sum())
            if total
            else chosen
        )
        self.checkpoint[f"{name}_rehearsed"] = (
            np.rint(values[sampled] * _INPUT_STEPS).clip(-127, 127).astype(np.int8)
        )
        self.checkpoint[f"{name}_importance"] = np.array([total])

        examples = adam.Examples(
            values,
            labels,
            (importance * len(values) / max(total, 1 / 3)).astype(np.float32),
            np.zeros_like(labels),
        )
        steps = max(_EPOCHS * size // settings.batch, 0 if self._start else min(size, _FEWEST_STEPS))
        settings = settings._replace(
            steps=min(steps, _MOST_STEPS),
            rate=settings.rate * (_RESUMED_RATE if self._start else 1),
            bias=np.log(usual_chance / (1 - usual_chance)),
        )
        return {
            f"{name}_network": adam.fit(examples, settings, random, self._start.get(f"{name}_network")),
            f"{name}_usual": (values.sum(axis=0, dtype=float) / max(len(values), 1)).astype(np.float32),
            f"{name}_inputs": feature_names.pack(inputs.names),
        }

    def _rehearsed(self, name: str) -> tuple[Array, Array, Array]:
        """Earlier inputs, with the earlier network's chances as labels. They weigh as all its examples."""
        values = self._start[f"{name}_rehearsed"] / np.float32(_INPUT_STEPS)
        labels = probability(stored_network(self._start, name).log_odds(values)).astype(np.float32)
        importance = np.full(len(values), self._start[f"{name}_importance"][0] / len(values), np.float32)
        return values.astype(np.float16), labels, importance
