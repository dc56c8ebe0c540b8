"""What an outlet's titles do with their bodies: their sentence, their start and end, and their drops."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import best, locate, total
from titlecore.headlining.learned.context_rates import ContextRates
from titlecore.headlining.tables import pair_keys
from titlecore.headlining.words import SegmentedTexts, unspaced
from titlecore.headlining.writing.alignment import align, beginnings
from titlecore.headlining.writing.cut_model import Cuts
from titlecore.headlining.writing.guards.bans import Bans
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array
from titlecore.learning.sparse_network import feature_keys
from titlecore.text.keys import span_keys

_PRIORS = {"source": 0.2, "start": 0.1, "end": 0.1, "drop": 0.02}
_SMOOTHING = 8  # The weight of a broader context's rate beside a narrower one's counts, in occurrences.
_FEWEST_ALIGNED = 2
_LONGEST_DROP = 4
_USUAL = 0.15  # The least rate of a drop that is worth trying.
# Marks between two phrases. A lone dot or hyphen is part of a word.
_JOINING = re.compile(r"(?!-$| *\. *$) *[-:：;；，、–—|.…!！][-:：;；，、–—|.…!！ ]*")
_LEAST_JOINED = 0.2  # Of the titles. With fewer, two phrases are not the outlet's habit.


class Habits(NamedTuple):
    """By sentence, how often one like it is the `source` of a title. By word, the rest.

    `start` and `end` are how often a title that has such a word starts or ends with it. `drop` has a row for
    each length of a stretch that opens with the word: how often a title that has the words on both sides of
    it has nothing between them.
    """

    source: Array
    start: Array
    end: Array
    drop: Array

    @classmethod
    def of(cls, text: Sentences, rates: ContextRates | None) -> "Habits":
        size = len(text.keys)
        if rates is None:
            return cls(
                *(np.zeros(n, np.float32) for n in (len(text.numbers), size, size, (_LONGEST_DROP, size)))
            )
        found = []
        for name, contexts in _contexts(text).items():
            rate = np.array(_PRIORS[name], np.float32)
            for keys in contexts:
                seen, done = rates.counts(keys)
                rate = (done + _SMOOTHING * rate) / (seen + _SMOOTHING)
            found.append(rate)
        source, start, end, drop = found
        return cls(source, start, end, drop.reshape(_LONGEST_DROP, size))

    def widen(self, text: Sentences, cuts: Cuts, bans: Bans) -> Cuts:
        """Adds the drops that are usual in the outlet's titles, and meets them halfway on starts and ends."""
        lengths, firsts = np.divmod(np.flatnonzero((self.drop > _USUAL) & ~bans.drop_start), len(text.keys))
        inner = ~text.first[firsts] & (firsts + lengths + 1 < text.bounds[text.sentences[firsts] + 1])
        lengths, firsts = lengths[inner], firsts[inner]
        allowed = ~bans.forbid(text, firsts, firsts + lengths)
        added = (each[allowed] for each in (firsts, firsts + lengths, self.drop[lengths, firsts]))
        drops = (np.append(own, more) for own, more in zip(cuts[2:], added, strict=True))
        start = np.maximum(cuts.start, np.sqrt(cuts.start * self.start))
        end = np.maximum(cuts.end, np.sqrt(cuts.end * self.end))
        return Cuts(start, end, *drops)


def _contexts(text: Sentences) -> dict[str, list[Array]]:
    """The keys of each habit's contexts, from the broadest to the narrowest.

    Models store their counts under these keys, so a context whose meaning changes needs a new place.
    """
    keys, words, firsts = text.keys, text.words, text.bounds[:-1]
    tails = np.maximum(text.ends - 3 + 2 * text.has(marks.IDEOGRAPH), text.starts)
    endings = span_keys(words.folded, tails, text.ends)
    before = text.previous(keys) * ~text.opens_clause + text.first
    after = text.next(keys) * ~text.closes_clause + text.last
    line_ends = words.keys[text.lines.firsts + text.lines.sizes - 1]
    stretches = [keys]
    for length in range(1, _LONGEST_DROP):
        stretches.append(pair_keys(stretches[-1], np.roll(keys, -length)))
    contexts = {
        "source": [line_ends, keys[firsts], pair_keys(keys[firsts], text.next(keys)[firsts])],
        "start": [before, pair_keys(before, endings), pair_keys(before, keys)],
        "end": [after, pair_keys(endings, after), pair_keys(keys, after)],
        "drop": [np.concatenate(stretches)],
    }
    return {
        name: list(feature_keys({f"{name} {n}": each for n, each in enumerate(own)}))
        for name, own in contexts.items()
    }


def observe(text: Sentences, titles: SegmentedTexts) -> tuple[Array, Array]:
    """For `count_contexts`: the key of each context in which a title could show a habit, and if it did."""
    owners = text.owners
    keys = beginnings(text.words)[text.at]
    places = align(keys, text.bounds, owners[text.bounds[:-1]], beginnings(titles), titles.bounds)
    shared = total(places >= 0, text.sentences, len(text.numbers))
    source = np.zeros(len(shared), np.bool_)
    source[best(shared, text.text_bounds, 1)[0]] = True
    source &= shared >= _FEWEST_ALIGNED
    aligned = (places >= 0) & source[text.sentences]
    flanked, adjacent, beyond = [], [], places
    for _ in range(_LONGEST_DROP):
        beyond = text.next(beyond + 1) - 1
        flanked.append(text.previous(aligned) & (beyond >= 0))
        adjacent.append(text.previous(places) + 1 == beyond)
    examples = {
        "source": (np.ones_like(source), source),
        "start": (aligned, places == titles.bounds[owners]),
        "end": (aligned, places + 1 == titles.bounds[owners + 1]),
        "drop": (np.concatenate(flanked), np.concatenate(adjacent)),
    }
    found, shown = [], []
    for name, contexts in _contexts(text).items():
        seen, done = examples[name]
        found += [each[seen] for each in contexts]
        shown += [done[seen]] * len(contexts)
    return np.concatenate(found), np.concatenate(shown)


def joiner(pairs: Sequence[tuple[SegmentedTexts, SegmentedTexts]]) -> str:
    """What titles most often put between two phrases that their bodies have apart; nothing if few do.

    Each pair is some bodies and their titles.
    """
    counted: Counter[str] = Counter()
    for bodies, titles in pairs:
        bigrams = pair_keys(titles.keys, np.roll(titles.keys, -1))
        copied = locate(
            pair_keys(bodies.keys, np.roll(bodies.keys, -1)), bodies.bounds, bigrams, titles.bounds
        )
        places = np.arange(len(titles.keys)) - titles.bounds[titles.owners]
        inner = (copied < 0) & (places >= 1) & (places + 2 < np.diff(titles.bounds)[titles.owners])
        written, found = "".join(titles.normal.texts), set()
        for word in np.flatnonzero(inner).tolist():
            start, end = titles.ends[word], titles.starts[word + 1]
            gap = written[start:end].strip("\u200c\u200d")
            if gap.isspace() and unspaced(written[start - 1]) and unspaced(written[end]):
                found.add((titles.owners[word], " "))
            elif _JOINING.fullmatch(gap):
                found.add((titles.owners[word], gap))
        counted.update(gap for _, gap in found)
    documents = sum(len(titles) for _, titles in pairs)
    gap, count = min(counted.items(), key=lambda each: (-each[1], each[0]), default=("", 0))
    return gap if count >= _LEAST_JOINED * documents else ""
