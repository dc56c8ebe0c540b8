"""Spells a candidate as the source's own text, piece by piece."""

import itertools
import re

import numpy as np

from titlecore.headlining.groups import bounds_of, owners_of, ranges, running_count
from titlecore.headlining.layout import COMMA, DASH, DOT
from titlecore.headlining.words import join
from titlecore.headlining.writing.candidates import Candidates
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array

_ENCLOSED = r"《[^《》\n]*》|「[^「」\n]*」|“[^“”\n]*”"
_UNSPACED_PIECE = re.compile(rf"(?:{_ENCLOSED}|\S)+")  # A title keeps its spaces.
_STOP_IN_QUOTES = re.compile(r"(?<=\w\w)[.,](?=[\"”’]$)")
_CHINESE_COMMA = re.compile(rf"({_ENCLOSED})|，")


def render(text: Sentences, found: Candidates, chosen: Array, joiner: str) -> list[str]:
    """Punctuation beside a dropped stretch stays once, except the pair of commas round an aside."""
    places = ranges(found.bounds[chosen], found.sizes[chosen])
    words, rows = found.words[places], owners_of(bounds_of(found.sizes[chosen]))
    opens_phrase = (places == found.bounds[chosen][rows]) | (places == found.seconds[chosen][rows])
    opens = opens_phrase | (words != np.roll(words, 1) + 1)
    firsts, lasts, phrases = words[opens], words[np.roll(opens, -1)], (np.cumsum(opens_phrase) - 1)[opens]
    first_tokens, last_tokens = text.first_tokens[firsts], text.last_tokens[lasts]
    joints = np.flatnonzero(phrases[1:] == phrases[:-1])
    dropped, resumed = lasts[joints] + 1, firsts[joints + 1]
    clauses, unspaced = running_count(text.opens_clause), text.language_is_unspaced
    left = text.opens_clause[dropped] & (unspaced | (clauses[dropped] == clauses[resumed]))
    right = ~text.opens_clause[dropped] & (unspaced | (clauses[dropped] == clauses[resumed - 1]))
    right &= text.before[resumed] & (DOT | COMMA) != DOT  # That of a dropped abbreviation.
    right &= text.first_tokens[resumed] > text.last_tokens[resumed - 1] + 1
    right &= text.since(text.verbs, text.opens_clause)[dropped] | (not unspaced)
    last_tokens[joints[left]] = text.first_tokens[dropped[left]] - 1
    first_tokens[joints[right] + 1] = text.last_tokens[resumed[right] - 1] + 1
    attached = np.zeros(len(phrases), np.bool_)
    attached[joints[right] + 1] = text.before[resumed[right]] & DASH == 0
    attached[joints + 1] |= text.unspaced[resumed] & text.unspaced[dropped - 1]
    pieces = text.words.quote(first_tokens, last_tokens)
    if not unspaced:  # Two drops in a row may have the end of a clause between them.
        for joint in joints[~text.opens_clause[dropped] & (clauses[dropped] < clauses[resumed - 1])].tolist():
            pieces[joint] += ","
    for loose in joints[~attached[joints + 1]].tolist():
        pieces[loose] += " "
    spelt = _concatenated(pieces, phrases, "")
    chinese = text.words.segmenter.language == "zh"
    tidied = [_tidied_chinese(each, joiner) if chinese else _tidied(each) for each in spelt]
    return _concatenated(tidied, rows[opens_phrase], joiner)


def _concatenated(pieces: list[str], owners: Array, joiner: str) -> list[str]:
    """One string for each run of pieces with the same owner."""
    bounds = np.flatnonzero(np.diff(owners, prepend=-1, append=-1)).tolist()
    return [joiner.join(pieces[start:end]) for start, end in itertools.pairwise(bounds)]


def _tidied_chinese(phrase: str, joiner: str) -> str:
    """What is enclosed keeps its spaces and its commas."""
    if "《" in phrase or "「" in phrase or "“" in phrase:
        phrase = join(_UNSPACED_PIECE.findall(phrase))
        return _CHINESE_COMMA.sub(lambda found: found[1] or joiner, phrase) if joiner == " " else phrase
    phrase = join(phrase.split())
    return phrase.replace("，", joiner) if joiner == " " else phrase


def _tidied(phrase: str) -> str:
    first, *others = _STOP_IN_QUOTES.sub("", phrase).split()
    capital = first[0].upper()
    return " ".join([capital + first[1:] if first.islower() and len(capital) == 1 else first, *others])
