"""The chance that a sentence still reads well and stays true when it is cut at a given place.

One network says of each word whether a headline can start with it, end with it, or leave out a stretch that
opens or closes with it. A second weighs each stretch between such words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays, joined, part
from titlecore.headlining.groups import bounds_of, owners_of, ranges, running_count
from titlecore.headlining.writing.cut_features import NEUTRAL, CutFeatures, Features
from titlecore.headlining.writing.guards.bans import Bans
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array
from titlecore.learning import sparse_network
from titlecore.learning.logistic import probability
from titlecore.learning.sparse_network import SparseNetwork, feature_keys

_LONGEST_DROP = 24
_ASIDE = 0.98  # The chance that words in brackets can go.
# A stretch is weighed if the geometric mean of its edges' chances is so high.
_EDGE, _TRAINING_EDGE = 0.3, 0.12
_SETTINGS = sparse_network.Settings(epochs=5, rate=0.03, dropout=0.25, fewest=8)
_UNKNOWN_LANGUAGE = 5  # One in so many examples is repeated with its neutral features alone.


class Cuts(NamedTuple):
    """`start` and `end` have a chance for each word. The other three are by stretch that may be dropped."""

    start: Array
    end: Array
    firsts: Array
    lasts: Array
    drop: Array


class CutModel:
    def __init__(self, words: SparseNetwork, stretches: SparseNetwork) -> None:
        self.words, self.stretches = words, stretches

    @classmethod
    def load(cls, arrays: Arrays) -> "CutModel":
        return cls(SparseNetwork(part(arrays, "words")), SparseNetwork(part(arrays, "stretches")))

    def arrays(self) -> Arrays:
        return joined({"words": self.words.arrays, "stretches": self.stretches.arrays})

    def cuts(self, text: Sentences, bans: Bans) -> Cuts:
        """No stretch that is forbidden is weighed."""
        features = CutFeatures(text)
        start, end, opens, closes = probability(self.words.log_odds(features.of_words()))
        asides = np.flatnonzero(text.brackets > 0)
        asides = asides[asides + text.brackets[asides] < text.bounds[text.sentences[asides] + 1]]
        opens[asides] = closes[asides + text.brackets[asides] - 1] = 1
        firsts, lasts = _stretches(text, opens * ~bans.drop_start, closes * ~bans.drop_end, _EDGE)
        allowed = np.flatnonzero(~bans.forbid(text, firsts, lasts))
        firsts, lasts = firsts[allowed], lasts[allowed]
        (drop,) = probability(self.stretches.log_odds(features.of_stretches(firsts, lasts)))
        drop[text.brackets[firsts] == lasts - firsts + 1] = _ASIDE
        return Cuts(start, end, firsts, lasts, drop)


def _stretches(text: Sentences, opens: Array, closes: Array, edge: float) -> tuple[Array, Array]:
    inner = ~text.first & ~text.last
    may_open, may_close = (inner & (each >= edge / 2) for each in (opens, closes))
    firsts, lasts, counts = np.flatnonzero(may_open), np.flatnonzero(may_close), running_count(may_close)
    limits = np.minimum(firsts + _LONGEST_DROP, text.bounds[text.sentences[firsts] + 1])
    lows, sizes = counts[firsts - 1], counts[limits - 1] - counts[firsts - 1]
    firsts, lasts = firsts[owners_of(bounds_of(sizes))], lasts[ranges(lows, sizes)]
    likely = np.flatnonzero(opens[firsts] * closes[lasts] >= edge**2)
    return firsts[likely], lasts[likely]


class Labelled(NamedTuple):
    """Sentences with every sound cut of those words that are `known`. The chances of `cuts` are 0 or 1."""

    text: Sentences
    known: Array
    cuts: Cuts


def fit(labelled: Sequence[Labelled]) -> CutModel:
    described = [CutFeatures(each.text) for each in labelled]
    examples = []
    for (text, known, cuts), features in zip(labelled, described, strict=True):
        edges = (np.isin(text.index, each) for each in (cuts.firsts, cuts.lasts))
        examples.append((features.of_words(), np.array([cuts.start, cuts.end, *edges]), known))
    words, stretch_examples = _fit(examples), []
    for (text, known, cuts), features, (own, _, _) in zip(labelled, described, examples, strict=True):
        _, _, opens, closes = probability(words.log_odds(own))
        firsts, lasts = _stretches(text, opens, closes, _TRAINING_EDGE)
        sound = np.isin(firsts << 32 | lasts, cuts.firsts << 32 | cuts.lasts)
        stretch_examples.append((features.of_stretches(firsts, lasts), sound[None], known[firsts]))
    return CutModel(words, _fit(stretch_examples))


def _fit(examples: Sequence[tuple[Features, Array, Array]]) -> SparseNetwork:
    keys = np.hstack([feature_keys(features)[:, known] for features, _, known in examples])
    labels = np.hstack([labels[:, known] for _, labels, known in examples])
    neutral = np.array([name.startswith(NEUTRAL) for name in examples[0][0]])
    keys = np.hstack([keys, keys[:, ::_UNKNOWN_LANGUAGE] * neutral[:, None]])
    return sparse_network.fit(keys, np.hstack([labels, labels[:, ::_UNKNOWN_LANGUAGE]]), _SETTINGS)
