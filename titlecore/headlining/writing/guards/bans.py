"""What the guards have forbidden, and the clauses that they reason about."""

from collections.abc import Callable

import numpy as np

from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array

DropTest = Callable[[Array, Array], Array]  # Of the first and the last words of some stretches.


class Bans:
    """`start` and `end` mark the words where a headline may not, and `drop_start` and `drop_end` those where
    a dropped stretch may not. No such stretch has a word that is `kept`. `drops` are tests that forbid more.

    Here a clause `opens` at punctuation, and also at a `linking` word such as "because", "who" or "and".
    A test must not refer to this object, or a batch's arrays would wait for the garbage collector.
    """

    def __init__(self, text: Sentences) -> None:
        self.start, self.end = np.zeros((2, len(text.keys)), np.bool_)
        self.drop_start, self.drop_end, self.kept = np.zeros((3, len(text.keys)), np.bool_)
        self.drops: list[DropTest] = []
        self.linking = text.of("subordinator relative conjunction") & ~text.held & ~text.first
        self.opens = text.opens_clause | self.linking
        self.closes = text.next(self.opens) | text.last
        self.after_a_verb = text.since(text.verbs, text.first)
        later = text.opens_clause & ~text.first
        self.after_a_comma = text.since(later, text.first)
        self.in_a_later_clause = self.after_a_comma | later
        wrongdoing = text.of("wrongdoing")
        self.in_an_accusation = wrongdoing[text.earliest(wrongdoing)[text.bounds[text.sentences]]]

    def forbid(self, text: Sentences, firsts: Array, lasts: Array) -> Array:
        """Of stretches that have a word on either side in their sentence."""
        found = self.drop_start[firsts] | self.drop_end[lasts] | covering(text, self.kept)(firsts, lasts)
        for test in self.drops:
            found |= test(firsts, lasts)
        return found


def covering(text: Sentences, marked: Array) -> DropTest:
    """Whether a stretch has any of the marked words. It must end before its sentence does."""
    nearest = text.earliest(marked)
    return lambda firsts, lasts: nearest[firsts] <= lasts
