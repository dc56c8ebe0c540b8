"""What the cut model knows of a word, and of a stretch of words. Every value is a category."""

import functools

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import running_count
from titlecore.headlining.tables import pair_keys
from titlecore.headlining.writing.sentences import Sentences
from titlecore.headlining.writing.word_classes import GRAMMAR
from titlecore.kernels.jit import Array
from titlecore.text.keys import span_keys, string_keys

Features = dict[str, Array]

# The features that mean the same in a language which the model has never seen.
NEUTRAL = ("shape", "marks", "place")
_MARKS = ~(marks.NEWLINE | marks.BORDER | marks.OWN_STOP | marks.SPACE)
_BUCKETS = np.searchsorted([1, 2, 3, 4, 5, 7, 10, 14, 20], np.arange(256), "right")
_FUNCTION_WORDS = "preposition postposition conjunction subordinator relative adjunct argument possessive"


def _joined(*values: Array) -> Array:
    """One category for each combination of the values."""
    return functools.reduce(pair_keys, map(_unsigned, values))


def _unsigned(values: Array) -> Array:
    return values.view(np.uint64) if values.dtype == np.int64 else values.astype(np.uint64, copy=False)


class CutFeatures:
    def __init__(self, text: Sentences) -> None:
        self.text, segmenter = text, text.words.segmenter
        han = text.has(marks.IDEOGRAPH)
        tags = np.append(string_keys(segmenter.tag_names), np.uint64(0))
        tags = tags[text.tags]
        self.language = np.full(len(han), string_keys([segmenter.language])[0])
        # Cyrillic and Greek words look as Latin ones do, since no labelled sentence has them.
        self.cases = text.shapes | marks.LATIN * text.has(marks.CAPITAL | marks.LOWER)
        self.shapes = self.cases | np.minimum(text.widths, 6 - 3 * han) << 8
        self.kinds = _joined(text.classes & GRAMMAR | self.cases.astype(np.int64) << 40, tags)
        self.endings, self.long_endings = (
            span_keys(text.words.folded, np.maximum(text.ends - n + (n - 1) * han, text.starts), text.ends)
            for n in (2, 4)
        )
        self.before = text.before & _MARKS | -text.first.astype(np.int64)
        self.after = text.after & _MARKS | -text.last.astype(np.int64)
        self.verb_counts = running_count(text.verbs)
        self.joints = text.opens_clause | text.of("subordinator relative conjunction")
        self.function = text.of(_FUNCTION_WORDS)

    def of_words(self) -> Features:
        text, kinds, keys, verbs = self.text, self.kinds, self.text.keys, self.text.verbs
        previous, following = text.previous, text.next
        kind_before, kind_after, key_before, key_after = (
            move(each) for each in (kinds, keys) for move in (previous, following)
        )
        opening, last = text.bounds[text.sentences], text.bounds[text.sentences + 1] - 1
        clause, clause_end = text.latest(text.opens_clause), text.earliest(text.closes_clause)
        joint, next_joint = text.latest(self.joints), text.earliest(following(self.joints))
        counts, earlier = self.verb_counts, self.verb_counts - verbs
        verbs_before = [np.minimum(counts - earlier[each], 2) for each in (opening, clause, joint)]
        verbs_after = [np.minimum(counts[each] - counts, 2) for each in (last, clause_end, next_joint)]
        verb, next_verb = text.latest(verbs), text.earliest(verbs)
        function = text.latest(self.function | text.opens_clause)
        says = text.of("says claim")
        return {
            "language": _joined(self.language, self.after, self.before),
            "word": keys,
            "word before": key_before,
            "word after": key_after,
            "second word after": following(key_after),
            "pair before": _joined(key_before, keys),
            "pair after": _joined(keys, key_after),
            "ending": self.endings,
            "long ending": self.long_endings,
            "ending before": previous(self.endings),
            "long ending before": previous(self.long_endings),
            "long ending after": following(self.long_endings),
            "kind": kinds,
            "kind before": _joined(kind_before, self.before),
            "kind after": _joined(kind_after, self.after),
            "second kind before": previous(kind_before),
            "second kind after": following(kind_after),
            "shapes": _joined(previous(self.cases), self.shapes, following(self.cases)),
            "marks before": _joined(self.before, previous(self.before) != 0),
            "marks after": _joined(self.after, following(self.after) != 0),
            "place": _BUCKETS[text.positions] * 16 + _BUCKETS[last - text.index],
            "place in the clause": _BUCKETS[text.index - clause] * 16 + _BUCKETS[clause_end - text.index],
            "verbs before": _joined(self.language, *verbs_before),
            "verbs after": _joined(self.language, *verbs_after),
            "last verb": keys[verb],
            "last verb's kind": _joined(kinds[verb], _BUCKETS[text.index - verb]),
            "next verb's kind": _joined(kinds[next_verb], _BUCKETS[next_verb - text.index]),
            "last function word": _joined(keys[function], key_after * following(self.function)),
            "opening of the clause": keys[joint],
            "end of the clause": self.long_endings[clause_end],
            "opening of the sentence": _joined(
                kinds[opening], clause == opening, previous(clause == opening)
            ),
            "speech": _joined(text.since(says, text.first), text.until(says, text.last), text.held),
        }

    def of_stretches(self, firsts: Array, lasts: Array) -> Features:
        """Each has a word before it and a word after it in its sentence."""
        text, kinds, keys, before, after = self.text, self.kinds, self.text.keys, firsts - 1, lasts + 1
        size = _BUCKETS[after - firsts]

        def within(marked: Array) -> Array:
            counts = running_count(marked)
            return np.minimum(counts[lasts] - counts[firsts], 2)

        verbs = np.minimum(self.verb_counts[lasts] - self.verb_counts[before], 2)
        verb_before = text.since(text.verbs, text.first)[firsts]
        return {
            "language": _joined(self.language[firsts], size),
            "first word": _joined(keys[firsts], size == 1),
            "last word": _joined(keys[lasts], size == 1),
            "word before": keys[before],
            "word after": keys[after],
            "ending before": self.endings[before],
            "last ending": self.endings[lasts],
            "last long ending": self.long_endings[lasts],
            "first kind": _joined(kinds[firsts], np.minimum(size, 3)),
            "second kind": kinds[firsts + 1] * (size > 1),
            "last kind": kinds[lasts],
            "kind before": kinds[before],
            "kind after": kinds[after],
            "kinds at the joint": _joined(kinds[before], kinds[after]),
            "marks": _joined(self.before[firsts], self.after[lasts], within(text.opens_clause)),
            "shapes": _joined(*(self.cases[each] for each in (before, firsts, lasts, after))),
            "place": size * 16 + _BUCKETS[text.positions[firsts]],
            "verbs": _joined(self.language[firsts], verbs, verb_before, within(self.joints)),
            "function words": _joined(self.language[firsts], within(self.function), size),
        }
