"""Which grammar a language gets. One without its own is cut at punctuation only."""

import functools

import numpy as np

from titlecore.headlining.writing.grammar import chinese, english, verb_final
from titlecore.headlining.writing.grammar.cuts import OPEN, Cuts, WordClasses
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array
from titlecore.text.keys import build_index, find_all

_NEGATIONS = WordClasses(
    negation="""nunca ni sin tampoco não nem sem ne n pas jamais sans aucun aucune non mai senza nicht
        kein- nie niemals ohne niet geen nooit inte ikke ej не нет ни без ні tidak bukan belum không chưa
        لا لم لن ليس לא אין δεν μην nu"""
)


def cuts_for(text: Sentences, language: str) -> Cuts:
    cuts = Cuts(text)
    if language == "zh":
        chinese.mark(cuts)
    elif language in verb_final.LANGUAGES:
        verb_final.mark(cuts, language)
    elif language == "en":  # Also any other text in Latin letters whose language nobody stated.
        english.mark(cuts)
        cuts.keep_with(_NEGATIONS.of(text)["negation"], text.opens_clause, text.closes_clause)
    else:
        cuts.allow_end(text.closes_clause & (text.positions >= 6), 0.3, OPEN)
        cuts.end[:, (text.widths <= 3) & ~text.complete] += 1
        negation = _NEGATIONS.of(text)["negation"] | english.CLASSES.of(text)["negation"]
        cuts.keep_with(negation, text.opens_clause, text.closes_clause)
        cuts.drop_asides()
        cuts.drop_dateline()
    return cuts


def function_words(keys: Array) -> Array:
    """Which of the words are articles, pronouns, postpositions and the like in a language that has lists."""
    listed = _function_keys()
    return find_all(build_index(listed), listed, keys) >= 0


@functools.cache
def _function_keys() -> Array:
    closed = "determiner preposition linking subordinator anaphor auxiliary be says day"
    others = (classes.keys("dependent", "anaphor", "adverb") for classes in verb_final.CLASSES.values())
    return np.concatenate([english.CLASSES.keys(*closed.split()), *others])
