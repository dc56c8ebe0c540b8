"""`train --neural`: tunes the adapter further on a model's own corpus and labels, for a set time."""

import itertools
import time
from collections import deque
from random import Random

import numpy as np
import torch

from titlecore.arrays import Arrays
from titlecore.counts.totals import Totals
from titlecore.errors import UsageError
from titlecore.learning import feature_names
from titlecore.starter import TERMS
from titlecore.tagging import statistics
from titlecore.tagging.learned.kinds.training import catalogued_titles
from titlecore.tagging.learned.training import first_documents
from titlecore.tagging.neural import tuning
from titlecore.tagging.neural.adapter import DEFAULT_ENCODER, shipped_adapter
from titlecore.tagging.neural.encoder import Encoder
from titlecore.tagging.neural.examples import Pool, stream
from titlecore.tagging.neural.sources import Sources, named
from titlecore.tagging.options import TuneOptions
from titlecore.text.segmenter import Segmenter

_CHARACTERS = 4_000_000  # Of the labelled files, and again of the corpus.
_SHARES = 0.4, 0.4, 0.2  # Of labelled sentences, of those with a marked title, and of those without.
_FULL_POOL = 50_000  # A pool with fewer characters gets a smaller share.
_MOST_EPOCHS = 4  # A small archive would be learned by heart before the time is up.


def fit(
    totals: Totals,
    model: tuple[Arrays, Arrays],
    segmenter: Segmenter,
    options: TuneOptions,
    from_starter: bool,
) -> Arrays:
    """`model` has the tables and the learned arrays. It starts afresh, so forgotten text is gone."""
    sources = Sources(*model, segmenter)
    labelled, marking = (
        first_documents(totals.sample(group), _CHARACTERS)
        for group in (statistics.LABELLED, statistics.WITH_MARKS)
    )
    examples = sources.labelled(labelled), *sources.marked(marking)
    sizes = [sum(len(each.tagged.text) for each in own) for own in examples]
    if not any(each.tagged.has_titles for own in examples for each in own):
        raise UsageError(
            "--neural has nothing to tune on: no Chinese text has a title in title marks or a label"
        )
    shares = [share * min(1, size / _FULL_POOL) for share, size in zip(_SHARES, sizes, strict=True)]
    names = (
        named(document.text, kind)
        for passages, _, _, kinds in catalogued_titles(totals, model[0], segmenter)
        for document, kind in zip(passages.documents, kinds.tolist(), strict=True)
    )
    torch.manual_seed(0)
    encoder = Encoder(options.encoder or DEFAULT_ENCODER, shipped_adapter() if from_starter else None)
    tuner, began = (
        tuning.Tuner(encoder, tuning.RESUMED_RATE if from_starter else tuning.FIRST_RATE),
        time.time(),
    )

    def progress() -> float:
        spent = (time.time() - began) / 60 / options.neural_minutes if tuner.tokens else 0
        return max(spent, tuner.tokens / (_MOST_EPOCHS * sum(sizes)))

    shown = stream(list(map(Pool, examples, shares)), names, Random(0))
    deque(tuner.run(itertools.islice(shown, _MOST_EPOCHS * sum(map(len, examples))), segmenter, progress), 0)
    terms = {"inherited_terms": feature_names.pack([TERMS])} if from_starter else {}
    return {**encoder.adapter().arrays(), "tokens": np.array([tuner.tokens]), **terms}
