"""What the ranker knows of each word of a body: first of the word alone, then of the words round it.

Models find their features by name, so a feature whose meaning changes needs a new name.
"""

from functools import cached_property

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import distinct, highest, total
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned import first_guess
from titlecore.headlining.learned.associations import Cues
from titlecore.headlining.learned.context_rates import ContextRates
from titlecore.headlining.learned.morphology import stem_keys
from titlecore.headlining.tables import WordCounts, pair_keys
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.text.keys import span_keys, string_keys

Features = dict[str, Array]  # By "group: detail". `explain` sums the shares of each group.

FIRST_GUESS = "first guess: fallback"  # The logit that the first pass corrects.
_CUE_WORDS = 80
_CUE_PAIRS = 30
_USUAL_RATE = 0.06
_PUNCTUATION = ~(marks.SPACE | marks.NEWLINE | marks.ELLIPSIS | marks.OWN_STOP | marks.BAR)


def log(values: Array) -> Array:
    """Within 0.06 of the natural logarithm, from the bits of the float: as good a feature, and far faster."""
    logs = np.asarray(values, np.float32).view(np.int32).astype(np.float32)
    logs -= 127 << 23
    logs *= 0.693147 / (1 << 23)
    return logs


class Bodies:
    """Bodies with all that depends on no title: `stems` by type, and the keys of contexts and cues."""

    def __init__(self, words: SegmentedTexts, layout: Layout, endings: Array) -> None:
        self.words, self.layout = words, layout
        self.starts, self.ends = words.starts[words.firsts], words.ends[words.firsts]
        self.stems = stem_keys(words.folded, self.starts, self.ends, endings)
        self._han = layout.shapes[words.firsts] & marks.IDEOGRAPH > 0
        heads = np.minimum(self.starts + 4 - 3 * self._han, self.ends)
        self.beginnings = span_keys(words.folded, self.starts, heads)
        self.families = distinct(self.stems, words.type_bounds)[0]
        self.sentence_numbers = layout.sentences - layout.sentences[words.bounds[words.owners]]
        # A word's neighbour is the punctuation beside it, if there is any.
        self.previous, self.next = self.neighbours(words.keys)
        self.pairs = pair_keys(words.keys, self.next)

    def neighbours(self, keys: Array) -> tuple[Array, Array]:
        def beside(gaps: Array, by: int) -> Array:
            punctuation = gaps & _PUNCTUATION
            return np.roll(keys, by) * (punctuation == 0) + punctuation.astype(np.uint64)

        return beside(self.layout.before, 1), beside(self.layout.after, -1)

    def shifted(self, values: Array, by: int) -> Array:
        """For each occurrence, the value of the one `by` places on in the same sentence, or 0."""
        moved, sentences = np.zeros_like(values), self.layout.sentences
        here, there = (slice(-by), slice(by, None)) if by > 0 else (slice(-by, None), slice(by))
        moved[here] = values[there] * (sentences[here] == sentences[there])
        return moved

    def contexts(self) -> tuple[Features, Features]:
        """The keys of the contexts that have title rates: by type, and by occurrence."""
        words, layout, firsts, keys = self.words, self.layout, self.words.firsts, self.words.type_keys
        classes = ((layout.tags + 1 << 20) + (layout.shapes << 14)).view(np.uint64)
        class_before, class_after = self.neighbours(classes)
        previous, following = self.previous[firsts], self.next[firsts]
        place = np.minimum(self.sentence_numbers[firsts], 2).astype(np.uint64)
        often = np.minimum(words.frequencies, 3).astype(np.uint64)
        tail = np.maximum(self.ends - 2 + self._han, self.starts)
        opening = words.keys[layout.sentence_bounds[layout.sentences[firsts]]]
        by_type = {
            "stem": self.stems,
            "beginning": self.beginnings,
            "ending": span_keys(words.folded, tail, self.ends),
            "word and place": pair_keys(keys, place),
            "word and frequency": pair_keys(keys, often),
            "classes": pair_keys(pair_keys(class_before[firsts], classes[firsts]), class_after[firsts]),
            "both neighbours": pair_keys(previous, following),
            "second word before": self.shifted(words.keys, -2)[firsts],
            "second word after": self.shifted(words.keys, 2)[firsts],
            "opening of the sentence": pair_keys(opening, place),
        }
        by_occurrence = {
            "word before": self.previous,
            "word after": self.next,
            "pair before": pair_keys(self.previous, words.keys),
            "pair after": self.pairs,
        }
        return _salted(by_type), _salted(by_occurrence)

    @cached_property
    def cues(self) -> Cues:
        """The words and pairs near each body's start."""
        words, positions = self.words, self.layout.positions
        chosen = np.flatnonzero(np.column_stack([positions < _CUE_WORDS, positions < _CUE_PAIRS]))
        keys = np.where(chosen & 1, self.pairs[chosen >> 1], words.keys[chosen >> 1])
        _, firsts, bounds = distinct(keys, np.searchsorted(chosen, 2 * words.bounds))
        return Cues(keys[firsts], words.types[chosen[firsts] >> 1], bounds)


def _salted(contexts: Features) -> Features:
    salts = string_keys(list(contexts))
    return {name: keys ^ salt for (name, keys), salt in zip(contexts.items(), salts, strict=True)}


def word_features(bodies: Bodies, counts: WordCounts, documents: int, rates: ContextRates) -> Features:
    """By type. `counts` are of the types, over so many documents."""
    guess = first_guess.chances(bodies.words, bodies.layout)
    return (
        {FIRST_GUESS: log(guess / (1 - guess))}
        | _rate_features(bodies, counts, documents, rates)
        | _own_features(bodies)
    )


def _rate_features(bodies: Bodies, counts: WordCounts, documents: int, rates: ContextRates) -> Features:
    words, size = bodies.words, len(bodies.words.firsts)
    rate = ((counts.both + 4 * _USUAL_RATE) / (counts.titled + 4)).astype(np.float32)
    rarity = log((documents + 1) / (counts.bodies + 1))
    features = {
        "title rate: word": log(rate),
        "title rate: plain": rate,
        "title rate: evidence": 1 / np.sqrt(counts.titled + 1),
        "title rate: in any title": log((counts.titles + 4 * _USUAL_RATE) / (counts.titled + 4)),
        "rarity: corpus": rarity,
        "rarity: with frequency": log(words.frequencies * rarity + 0.1),
    }
    by_type, by_occurrence = bodies.contexts()
    for name, keys in by_type.items():
        seen, titled = rates.counts(keys)
        prior = rate if name.startswith("word and") or name == "stem" else np.float32(_USUAL_RATE)
        group = "morphology" if name in ("stem", "beginning", "ending") else "context"
        features[f"{group}: {name}"] = log((titled + 5 * prior) / (seen + 5))
    for name, keys in by_occurrence.items():
        seen, titled = rates.counts(keys)
        prior = rate[words.types] if name.startswith("pair") else np.float32(2 * _USUAL_RATE)
        smoothed = (titled + 4 * prior) / (seen + 4)
        features[f"context: first {name}"] = log(smoothed[words.firsts])
        features[f"context: best {name}"] = log(highest(smoothed, words.types, size))
        if name.startswith("pair"):
            features[f"context: evidence of {name}"] = log(seen[words.firsts] + 1)
    return features


def _own_features(bodies: Bodies) -> Features:
    words, layout = bodies.words, bodies.layout
    firsts, size = words.firsts, len(words.firsts)
    positions = layout.positions.astype(np.float32)
    first, length = positions[firsts], np.diff(words.bounds).astype(np.float32)[words.type_owners]
    nearness = 1 / (positions + 10)
    later = nearness.copy()
    later[firsts] = 0
    sentence, number = layout.sentences[firsts], bodies.sentence_numbers[firsts]
    clause = layout.clauses[firsts] - layout.clauses[layout.sentence_bounds[sentence]]
    pairs = distinct(bodies.pairs, words.bounds)[0]
    repeats = np.bincount(pairs)[pairs].astype(np.float32) * (layout.after & _PUNCTUATION == 0)
    frequencies, early = words.frequencies.astype(np.float32), total(nearness, words.types, size)
    alike = distinct(bodies.beginnings, words.type_bounds)[0]
    shapes, before, after = layout.shapes[firsts], layout.before[firsts], layout.after[firsts]
    return {
        "frequency: count": log(words.frequencies),
        "frequency: once": words.frequencies == 1,
        "frequency: early": log(early),
        "frequency: length of the text": log(length),
        "frequency: with the word after": log(highest(repeats, words.types, size) + 1),
        "frequency: with the word before": log(highest(bodies.shifted(repeats, -1), words.types, size) + 1),
        "morphology: other forms": log(
            total(frequencies, bodies.families, size)[bodies.families] / frequencies
        ),
        "morphology: words that begin alike": log(total(early, alike, size)[alike] / early),
        "morphology: no ending": bodies.stems == words.type_keys,
        "position: first": log(first + 1),
        "position: relative": first / length,
        "position: second": log(highest(later, words.types, size) + 1e-3),
        "position: last": highest(positions, words.types, size) / length,
        "position: sentence": log(number + 1),
        "position: first sentence": number == 0,
        "position: clause": log(clause + 1),
        "position: in the sentence": log(firsts - layout.sentence_bounds[sentence] + 1),
        "position: to the sentence's end": log(layout.sentence_bounds[sentence + 1] - firsts),
        "shape: length": log(bodies.ends - bodies.starts),
        "shape: number": shapes & marks.NUMBER > 0,
        "shape: capital": shapes & marks.CAPITAL > 0,
        "shape: capitals": shapes & marks.CAPITALS > 0,
        "shape: latin": shapes & marks.LATIN > 0,
        "shape: quoted": (before | after) & marks.QUOTE > 0,
        "shape: bracketed": (before & marks.OPEN) | (after & marks.CLOSE) > 0,
        "shape: ends a clause": after & (marks.COMMA | marks.STOP | marks.DOT | marks.BORDER) > 0,
        "rarity: dictionary": log(layout.listed + 1),
    }


def phrase_features(bodies: Bodies, chances: Array, chosen: Array) -> Features:
    """For the `chosen` types, from every type's chance by the first pass: titles copy whole phrases."""
    words, layout, size = bodies.words, bodies.layout, len(chances)
    firsts, owners = words.firsts[chosen], words.type_owners[chosen]
    own = chances[words.types]
    near = {by: bodies.shifted(own, by) for by in (-3, -2, -1, 1, 2, 3)}
    features = {"phrase: own chance": chances[chosen]}
    spread = {
        "word before": near[-1] * (layout.before & _PUNCTUATION == 0),
        "word after": near[1] * (layout.after & _PUNCTUATION == 0),
        "both neighbours": np.sqrt(near[-1] * near[1]),
        "words before": near[-1] + near[-2] + near[-3],
        "words after": near[1] + near[2] + near[3],
    }
    shared = own / np.sqrt(words.frequencies, dtype=np.float32)[words.types]
    for name, units in (("clause", layout.clauses), ("sentence", layout.sentences)):
        sizes = np.bincount(units).astype(np.float32)
        worth = (total(shared, units, len(sizes)) / (sizes + 5))[units]
        spread[name] = worth
        best_worth = highest(worth, words.owners, len(words))[words.owners]
        spread[f"{name} against the best"] = worth / (best_worth + 1e-6)
    for name, values in spread.items():
        features[f"phrase: first {name}"] = log(values[firsts] + 0.01)
        features[f"phrase: best {name}"] = log(highest(values, words.types, size)[chosen] + 0.01)
    family = total(chances, bodies.families, size)[bodies.families[chosen]]
    return features | {
        "morphology: chances of other forms": family - chances[chosen],
        "rivals: all": log(total(chances, words.type_owners, len(words))[owners] + 0.01),
        "rivals: best": log(highest(chances, words.type_owners, len(words))[owners] + 0.01),
    }
