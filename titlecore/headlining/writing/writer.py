"""Writes headlines: it makes many candidates from a few sentences, ranks them, and says how sure it is."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays, part
from titlecore.headlining.groups import best
from titlecore.headlining.language_setup import Setup
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned.context_rates import ContextRates
from titlecore.headlining.learned.features import Features
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.statistics import UNSPACED
from titlecore.headlining.tables import Counts
from titlecore.headlining.title_words import Headlines, Written
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing.candidates import Candidates, propose
from titlecore.headlining.writing.confidence import limits
from titlecore.headlining.writing.cut_model import CutModel
from titlecore.headlining.writing.features import candidate_features
from titlecore.headlining.writing.guards import bans_of
from titlecore.headlining.writing.habits import Habits
from titlecore.headlining.writing.rendering import render
from titlecore.headlining.writing.sentences import Sentences
from titlecore.headlining.writing.shipped import load_shipped
from titlecore.headlining.writing.tense import in_present, present_keys, titles_are_present
from titlecore.kernels.jit import Array
from titlecore.learning.network import Network
from titlecore.records import Document
from titlecore.text.batch import Batch
from titlecore.text.codes import Strings
from titlecore.text.view import ReadingView

# A headline that can surely be published is preferred to one that cannot, until that one is expected to have
# this much more overlap with the title.
_PREMIUM = 0.6
_LAST_RESORT = 0.04  # A start or an end with less chance than this seldom serves.
_CONTEXT = 20  # Characters that the tagger reads beyond the last word of a lead.
_VERB = 0.3  # About the chance that a title has the present tense of a sentence's main verb.
_USUAL_WORDS = dict.fromkeys(("en", "es", "fr", "it", "pt", "hi", "ur", "vi"), 9)
_USUAL_WORDS |= dict.fromkeys(("ml", "ta", "kn", "fi"), 6)


class Style(NamedTuple):
    """Of an outlet's titles: their length in words, their tense, their habits, and what joins two phrases."""

    usual: float
    present: bool = False
    rates: ContextRates | None = None
    joiner: str = ""

    @classmethod
    def counted(cls, language: str, counts: Counts) -> "Style":
        usual = 12 if language in UNSPACED else _USUAL_WORDS.get(language, 7)
        return cls(counts.mean_length or usual, language == "en" and titles_are_present(counts))


class Described(NamedTuple):
    candidates: Candidates
    features: Features


def describe(text: Sentences, model: CutModel, style: Style, options: HeadlineOptions) -> Described:
    habits, bans = Habits.of(text, style.rates), bans_of(text)
    cuts = model.cuts(text, bans)
    cuts = habits.widen(text, cuts, bans) if style.rates else cuts
    cuts = cuts._replace(start=cuts.start * ~bans.start, end=cuts.end * ~bans.end)
    gains = text.chances + _VERB * (present_keys(text) != text.keys) if style.present else text.chances
    found = propose(text, gains, cuts, style.usual, options, style.joiner)
    return Described(found, candidate_features(text, gains, found, habits, style.usual))


def scores_of(features: Features, ranker: Network, confidences: Array, brevity: Array | float) -> Array:
    """Each candidate's expected ROUGE-L, raised by its confidence and lowered for its length."""
    sound = np.minimum(features["cuts: start"], features["cuts: end"]) > np.log(_LAST_RESORT)
    worth = (1 + _PREMIUM * confidences) * np.where(sound, 1, 0.2)
    return ranker.chances(features) * worth * np.exp(-brevity * features["length: over"])


class Writer:
    def __init__(self, setup: Setup, learned: Arrays) -> None:
        """Without `learned` arrays it ranks as the shipped writer does."""
        self.setup, self.shipped = setup, load_shipped()
        own = learned or self.shipped.writer
        self.ranker, self.brevity = Network.load(part(own, "ranker")), float(own["brevity"][0])
        self.style = Style.counted(setup.language, setup.counts)
        if learned:
            (joiner,) = Strings(own["joiner"], np.array([0, len(own["joiner"])])).decode()
            self.style = self.style._replace(rates=ContextRates(part(own, "habits")), joiner=joiner)

    def write(
        self, documents: Sequence[Document], words: SegmentedTexts, layout: Layout, chances: Array
    ) -> list[Headlines]:
        """Each document's best headlines. `words` are the documents' leads, and `chances` are by type."""
        setup = self.setup
        if not len(words.keys):
            return [[] for _ in documents]
        # The tagger is given only what a headline can come from, and never the document's own title.
        ends = np.where(np.diff(words.bounds), words.ends[words.bounds[1:] - 1] - words.normal.raw.starts, 0)
        leads = [
            Document(each.id, None, each.text[: end + _CONTEXT], each.language)
            for each, end in zip(documents, ends.tolist(), strict=True)
        ]
        spans = setup.protected(Batch(ReadingView(leads), setup.segmenter)) if setup.protected else []
        text = Sentences(words, layout, chances, spans)
        described = describe(text, self.shipped.cuts, self.style, setup.options)
        confidences = self.shipped.confidence.chances(described.features)
        scores = scores_of(described.features, self.ranker, confidences, self.brevity)
        confidences = np.minimum(confidences, limits(text, described.candidates))
        chosen, bounds = best(scores, described.candidates.text_bounds, setup.options.candidates or 1)
        written = render(text, described.candidates, chosen, self.style.joiner)
        if self.style.present:
            present = in_present(text, described.candidates, chosen, written)
            written = [new if self._fits(new) else old for new, old in zip(present, written, strict=True)]
        found = list(map(Written, written, scores[chosen].tolist(), confidences[chosen].tolist()))
        headlines = [found[start:end] for start, end in itertools.pairwise(bounds.tolist())]
        if setup.options.candidates or setup.options.max_chars:
            return list(map(self._usable, headlines))
        return headlines

    def _usable(self, headlines: Headlines) -> Headlines:
        """Those that fit, each text once."""
        kept: dict[str, Written] = {}
        for each in headlines:
            if self._fits(each.text):
                kept.setdefault(each.text, each)
        return list(kept.values())

    def _fits(self, headline: str) -> bool:
        return len(headline) <= (self.setup.options.max_chars or len(headline))
