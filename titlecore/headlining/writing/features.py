"""What the writer's two networks know of a candidate. One ranks candidates, and one gives the confidence."""

import numpy as np

from titlecore.headlining.groups import best, owners_of, total
from titlecore.headlining.layout import CAPITAL, NUMBER
from titlecore.headlining.learned.features import Features, log
from titlecore.headlining.writing.candidates import Candidates
from titlecore.headlining.writing.habits import Habits
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array, hot

EXPECTED = "words: expected F1"  # The log odds that the ranker corrects.


def candidate_features(
    text: Sentences, gains: Array, found: Candidates, habits: Habits, usual: float
) -> Features:
    words, sizes, texts = found.words, found.sizes, owners_of(found.text_bounds)
    firsts, lasts, seconds = words[found.bounds[:-1]], words[found.bounds[1:] - 1], words[found.seconds]
    sentence, second = text.sentences[firsts], text.sentences[seconds]
    speaks = text.of("says claim")
    held, brackets, verbs, first_verbs, names, pronouns, sources, clauses = _counts(
        found,
        text.held,
        text.brackets > 0,
        text.verbs,
        text.verbs & ~text.since(text.verbs, text.first),
        text.has(CAPITAL | NUMBER) & ~text.first | text.of("name"),
        text.of("pronoun"),
        speaks,
        text.opens_clause & ~text.first,
    )
    gain, strongest, pieces = _gains(text, gains, found)
    gain += np.float32(1e-3)
    likeliest, bounds = best(text.story_chances, text.words.type_bounds, round(usual))
    possible = total(text.story_chances[likeliest], owners_of(bounds), len(text.words))[texts]
    top = text.story_chances[likeliest[bounds[texts]]] + np.float32(1e-3)
    expected = np.minimum(2 * gain / (sizes + usual), 0.95)
    return {
        EXPECTED: log(expected / (1 - expected)),
        "words: mean chance": log(gain / sizes),
        "words: share of the best": log(np.minimum(gain / (possible + 1e-3), 1.2)),
        "words: the likeliest": np.minimum(strongest / top, 1),
        "words: first": log(gains[firsts] + 0.01),
        "words: last": log(gains[lasts] + 0.01),
        "words: of the sentence": log(total(gains, text.sentences, len(text.numbers))[sentence] / gain),
        "length: against titles": log(sizes / usual),
        "length: over": np.clip(sizes / usual - 1.2, 0, 2),
        "length: under": np.maximum(0.7 - sizes / usual, 0),
        "cuts: start": np.maximum(found.start, -5),
        "cuts: end": np.maximum(found.end, -5),
        "cuts: drops": found.drop,
        "cuts: all": np.exp(found.start + found.end + found.drop),
        "cuts: pieces": pieces,
        "cuts: from the first word": text.first[firsts],
        "cuts: to the last word": text.complete[lasts],
        "cuts: to the end of a clause": text.closes_clause[lasts],
        "cuts: share kept": log(sizes / np.diff(text.bounds)[sentence]),
        "cuts: two phrases": sentence != second,
        "habits: start": log(habits.start[firsts] + 0.01),
        "habits: end": log(habits.end[lasts] + 0.01),
        "habits: source": log(np.minimum(habits.source[sentence], habits.source[second]) + 0.01),
        "sentence: first": text.numbers[sentence] == 0,
        "sentence: number": log(text.numbers[second] + 1),
        "sentence: place": log(text.at[firsts] - text.words.bounds[texts] + 5),
        "sentence: no full stop": text.lines.unstopped[sentence] | text.lines.unstopped[second],
        "sentence: length of its line": log(np.minimum(text.lines.sizes[sentence] / usual, 3)),
        "content: quoted": held / sizes,
        "content: brackets": brackets > 0,
        "content: no verb": verbs == 0,
        "content: without the first verb": first_verbs == 0,
        "content: ends with a verb": text.verbs[lasts] & ~text.closes_clause[lasts],
        "content: a name or number": names > 0,
        "content: a question": text.asks[lasts],
        "content: a pronoun": pronouns > 0,
        "content: a source": sources > 0,
        "content: a source left out": total(speaks, text.sentences, len(text.numbers))[sentence] > sources,
        "content: clauses": np.minimum(clauses, 3),
    }


def _counts(found: Candidates, *marks: Array) -> Array:
    """For each of eight kinds of mark, how many words of each candidate have it.

    Each count fits in a byte, so all eight are added up as one integer.
    """
    packed = np.column_stack(marks).view(np.uint64).take(found.words)
    counts = np.add.reduceat(packed, found.bounds[:-1]).view(np.uint8).reshape(-1, len(marks))
    return counts.T.astype(np.float32, order="C")


def _gains(text: Sentences, gains: Array, found: Candidates) -> Array:
    """By candidate: the sum of the gains of its distinct words, the highest gain, and its unbroken pieces."""
    sums, seen = np.empty((3, len(found.seconds)), np.float32), np.full(len(text.words.firsts), -1)
    _add_gains(found.words, found.bounds, text.words.types[text.at], gains.astype(np.float64), seen, sums)
    return sums


@hot
def _add_gains(words: Array, bounds: Array, types: Array, gains: Array, seen: Array, sums: Array) -> None:
    """`seen` has, by type, the latest candidate with it."""
    for candidate in range(len(bounds) - 1):
        summed, strongest, pieces, following = np.float32(0), 0.0, 0, -1
        for i in range(bounds[candidate], bounds[candidate + 1]):
            word = np.uint64(words[i])
            own = np.uint64(types[word])
            if seen[own] != candidate:
                summed, seen[own] = np.float32(summed + gains[word]), candidate
            strongest = max(strongest, gains[word])
            pieces, following = pieces + (words[i] != following), words[i] + 1
        sums[0, candidate], sums[1, candidate], sums[2, candidate] = summed, strongest, pieces
