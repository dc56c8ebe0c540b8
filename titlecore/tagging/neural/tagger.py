"""The neural method: the learned one, with the encoder as one more source of spans and of evidence."""

import functools
import weakref
from typing import Any

from titlecore.arrays import Arrays, part
from titlecore.kernels.jit import Array
from titlecore.tagging.learned import crf
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.kinds.evidence import Evidence
from titlecore.tagging.learned.tagger import LearnedTagger, Weighing
from titlecore.tagging.marks import PLAIN
from titlecore.tagging.neural import gate, joining
from titlecore.tagging.neural.adapter import STORED, Adapter, check_installed, encoder_folder, shipped_adapter
from titlecore.tagging.neural.reading import Read, Reading
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages

ENCODER = "the encoder's reading"
_KIND_WEIGHT = 1.0


class NeuralTagger(LearnedTagger):
    """It uses the model's own adapter, or else the one in the package. `read` stands in for both."""

    def __init__(
        self, tables: Arrays, learned: Arrays, options: TagOptions, read: Read | None = None
    ) -> None:
        super().__init__(tables, learned, options)
        self._read, self._least_doubt = read or _encoder(part(learned, STORED), options), options.least_doubt
        self._readings: weakref.WeakKeyDictionary[Passages, Reading] = weakref.WeakKeyDictionary()

    def reading(self, passages: Passages) -> Reading:
        """It is kept as long as the passages are, for their kinds and their explanation."""
        if passages not in self._readings:
            starts, ends, doubts = gate.doubts(*super().weigh(passages))
            chosen = doubts >= self._least_doubt
            self._readings[passages] = Reading.of(passages, starts[chosen], ends[chosen], self._read)
        return self._readings[passages]

    def weigh(
        self, passages: Passages, proposed: tuple[Array, Array] | None = None
    ) -> tuple[Analysis, crf.Posterior, list[Weighing]]:
        reading = self.reading(passages)
        analysis, posterior, weighings = super().weigh(passages, reading.proposals())
        return analysis, posterior, [_with_encoder(each, reading) for each in weighings]

    def kind_evidence(self, passages: Passages, starts: Array, ends: Array) -> Evidence:
        return {ENCODER: _KIND_WEIGHT * self.reading(passages).kinds(starts, ends)}


def _encoder(stored: Arrays, options: TagOptions) -> Read:
    """The weights are loaded when they are first needed: a launcher has no use for them, and may yet fork."""
    check_installed()
    adapter = Adapter.stored(stored) if stored else shipped_adapter()
    encoder_folder(name := options.encoder or adapter.encoder)

    @functools.cache
    def inference() -> Any:
        from titlecore.tagging.neural.inference import loaded

        return loaded(name, adapter)

    return lambda texts: inference().read(texts) if texts else ([], [])


def _with_encoder(weighing: Weighing, reading: Reading) -> Weighing:
    starts, ends = weighing.spans.starts, weighing.spans.ends
    # Marks show where a span ends, so the encoder has no say if its tokens end elsewhere.
    is_read = reading.has_read(starts, ends) & (
        (weighing.spans.markings == PLAIN) | reading.fits(starts, ends)
    )
    chances = reading.chances(starts, ends)
    return weighing._replace(
        terms=weighing.terms | {ENCODER: is_read * joining.added_odds(weighing, chances)}
    )
