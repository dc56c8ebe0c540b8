"""The learned selection of one language: each word's chance of being in the title.

A first pass scores every word of the body. A second corrects the best of them by their neighbours' scores.
A third scores words that the body lacks.
"""

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays, part
from titlecore.headlining.groups import best, distinct, owners_of
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned import format_1
from titlecore.headlining.learned.absent_words import NewWords, TitleLexicon, new_words
from titlecore.headlining.learned.associations import Associations
from titlecore.headlining.learned.context_rates import ContextRates
from titlecore.headlining.learned.features import Bodies, Features, phrase_features, word_features
from titlecore.headlining.learned.morphology import Rewrites
from titlecore.headlining.tables import Counts, split_languages, version_of
from titlecore.headlining.title_words import Selection
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.learning.logistic import probability
from titlecore.learning.network import Network

VERSION = 3  # Of the arrays. Features are found by name, so adding or moving one does not change it.
SHORTLIST = 24
_LEAST_CHANCE = 0.03  # For a word that the body lacks.


class Ranking(NamedTuple):
    """`chances` is by type. `features` are the first pass's by type, and `phrases` are by `shortlist`."""

    bodies: Bodies
    chances: Array
    features: Features
    shortlist: Array
    phrases: Features
    new: NewWords
    new_chances: Array


def stored_languages(learned: Arrays) -> dict[str, Arrays]:
    """Each language's learned arrays, in the newest format."""
    names = format_1.names() if version_of(learned) == 1 else {}
    return {language: arrays | names for language, arrays in split_languages(learned, VERSION).items()}


class Ranker:
    def __init__(self, arrays: Arrays, counts: Counts) -> None:
        self.counts = counts
        self.endings = arrays["endings"]
        self.copied = float(arrays["copied"][0])  # The share of title words that their bodies have.
        self.rates = ContextRates(part(arrays, "rates"))
        self.lexicon = TitleLexicon(part(arrays, "lexicon"))
        self.associations = Associations(part(arrays, "associations"))
        self.rewrites = Rewrites(part(arrays, "rewrites"))
        self.first, self.second, self.third = (
            Network.load(part(arrays, n)) for n in ("first", "second", "third")
        )

    def rank(self, words: SegmentedTexts) -> Ranking:
        bodies = Bodies(words, Layout(words), self.endings)
        counts = self.counts.words(words.type_keys)
        features = word_features(bodies, counts, self.counts.documents, self.rates)
        odds = self.first.log_odds(self.first.inputs(features))
        chances = probability(odds)
        shortlist, _ = best(odds, words.type_bounds, SHORTLIST)
        phrases = phrase_features(bodies, chances, shortlist)
        listed = {name: values.take(shortlist) for name, values in features.items()}
        odds[shortlist] += self.second.log_odds(self.second.inputs(listed | phrases))
        tables = self.lexicon, self.associations, self.rewrites
        new = new_words(bodies, chances, lambda keys, _: self.counts.words(keys), *tables)
        new_chances = self.third.chances(new.features)
        return Ranking(bodies, probability(odds), features, shortlist, phrases, new, new_chances)

    def choose(self, ranking: Ranking, most: int) -> tuple[Array, Array]:
        """The best words, one of each stem, and their bounds. New words are numbered on from the types."""
        bodies, new = ranking.bodies, ranking.new
        types, type_bounds = best(ranking.chances, bodies.words.type_bounds, 2 * most + 4)
        owners = np.concatenate([owners_of(type_bounds), owners_of(new.bounds)])
        rows = np.concatenate([types, len(ranking.chances) + np.arange(len(new.keys))])
        rows, bounds = rows[np.argsort(owners, kind="stable")], type_bounds + new.bounds
        chances = np.concatenate([ranking.chances, ranking.new_chances])
        order, bounds = best(chances[rows], bounds, 2 * most + 4)
        copied = rows[order] < len(ranking.chances)
        likely = np.flatnonzero(copied | (chances[rows[order]] >= _LEAST_CHANCE))
        likely = likely[np.diff(type_bounds)[owners_of(bounds)[likely]] > 0]  # An empty body gets no words.
        rows, bounds = rows[order[likely]], np.searchsorted(likely, bounds)
        _, firsts, bounds = distinct(np.concatenate([bodies.stems, new.stems])[rows], bounds)
        rows = rows[firsts]
        order, bounds = best(chances[rows], bounds, most)
        return rows[order], bounds

    def select(self, ranking: Ranking, most: int) -> Selection:
        words, new = ranking.bodies.words, ranking.new
        rows, bounds = self.choose(ranking, most)
        generated = np.flatnonzero(rows >= len(ranking.chances))
        # The last type holds the place of each new word.
        spellings = words.spell(words.firsts.take(rows, mode="clip"))
        made = self._spell(ranking, rows[generated] - len(ranking.chances))
        for place, spelling in zip(generated.tolist(), made, strict=True):
            spellings[place] = spelling
        keys = np.concatenate([words.type_keys, new.keys])[rows]
        return Selection(
            keys, np.concatenate([ranking.chances, ranking.new_chances])[rows], spellings, bounds
        )

    def _spell(self, ranking: Ranking, rows: Array) -> list[str]:
        """As titles spell the word; or else the body's stem with the new ending."""
        bodies, new = ranking.bodies, ranking.new
        entries = self.lexicon.find(new.keys[rows])
        spellings = self.lexicon.spellings.take(entries).decode()
        for i in np.flatnonzero(entries < 0).tolist():
            start = bodies.starts[new.sources[rows[i]]]
            stem = "".join(map(chr, bodies.words.raw[start : start + new.kept[rows[i]]]))
            (ending,) = self.rewrites.replacements.take(new.rewrites[rows[i : i + 1]]).decode()
            spellings[i] = stem + (ending.upper() if stem.isupper() else ending)
        return spellings
