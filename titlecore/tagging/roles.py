"""The parts that single characters play in a language, as a table that compiled loops can read."""

import functools
from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, inlined
from titlecore.tagging.languages.profile import Language
from titlecore.text.characters import property_table

# In folded text, every language has these.
SENTENCE_ENDS = "。!?｡"
CLAUSE_ENDS = ",。!?;"
TRAILING = ".…⋯>→»"  # What a phrase that trails off ends with.

# Flags, for the fields of `Characters` and the usual title marks.
JOINER, JOINT, POSSESSIVE, COPULA, AND_OTHER, SEQUEL_START, LAW_END, PERIODICAL_END, OPENING, CLOSING = (
    1 << bit for bit in range(10)
)
_SYLLABARY_SHIFT = 12
_LAST = 0xFFFF  # It stands for all higher code points too.


@functools.cache
def roles_of(language: Language) -> Array:
    own, marks = language.characters, language.marks.titles[0]
    syllabaries = dict(enumerate(language.writing.syllabaries, 1))
    roles = np.zeros(_LAST + 1, np.uint16)
    if syllabaries:
        roles |= property_table(syllabaries, 0, _LAST + 1).astype(np.uint16) << _SYLLABARY_SHIFT
    for flag, characters in {
        JOINER: own.list_joiners,
        JOINT: own.title_joints,
        POSSESSIVE: own.possessive,
        COPULA: own.copula,
        AND_OTHER: own.and_other,
        SEQUEL_START: own.sequel_starts,
        LAW_END: own.law_ends,
        PERIODICAL_END: own.periodical_ends,
        OPENING: marks[0],
        CLOSING: marks[1],
    }.items():
        roles[list(map(ord, characters))] |= flag
    return roles


@inlined
def plays(roles: Array, code: Any, flags: int) -> bool:
    return bool(roles[min(code, _LAST)] & flags)


@inlined
def syllabary(roles: Array, code: Any) -> int:
    """Which of the language's syllabaries has the character, from 1; or 0."""
    return int(roles[min(code, _LAST)] >> _SYLLABARY_SHIFT)
