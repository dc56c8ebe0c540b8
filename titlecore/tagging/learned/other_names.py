"""The other names that a writer gives a title in parentheses: its foreign one, and those of other regions."""

import functools
import re
from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.tagging import decisions
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.languages.profile import Language
from titlecore.tagging.learned.analysis import DIGIT, FOREIGN, HAN_SHAPE, SHAPE, UPPER, Analysis
from titlecore.tagging.learned.spans import aside_end
from titlecore.tagging.marks import BLANK, MARKED, PLAIN
from titlecore.text.codes import gather

_CHANCE = 0.92  # That another name is a title if the first is.
_OPENING, _CLOSING, _COMMA, _SEMICOLON, _COLON = map(ord, "(),;:")
_MARKS = list(map(ord, "「」"))  # As all paired marks are among the letters of an analysis.
_NAME = r"{0}[^{1}]*{1}|[「『“]([^」』”]+)[」』”]|(\w(?:[^、/《「『“]*[\w!?])?)"  # Given the title marks.


@functools.cache
def _patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """In folded text: a list of names, and one of them.

    The list follows a label, up to the next label or note, or is a quotation that fills the aside. A label
    that could be about a person must open the aside.
    """
    own = language.other_names
    label, named_as = f"(?:{own.translated_as}|{own.also_named})", own.named_as
    names = (
        rf"(?:(?<=[(,;、/ ])(?:{own.translated_as})|(?<=\()(?:{own.also_named}))"
        rf"(?!{named_as} *:? *[「『“]?(?:{own.no_name})){named_as} *:? *((?:(?![、/ ]{label})[^,;。()])+)"
        r"|\(([「『“][^「『“」』”]+[」』”])\)"
    )
    return re.compile(names), re.compile(_NAME.format(*language.marks.titles[0]))


def with_all_names(analysis: Analysis, sure: Decisions) -> Decisions:
    """A foreign name loses any quotation marks round it."""
    named = with_foreign_names(analysis, sure)
    first, last = (np.isin(analysis.letters[edge], _MARKS) for edge in (named.starts, named.ends - 1))
    quoted = (named.evidence == decisions.TRANSLATION) & first & last
    named = named._replace(starts=named.starts + quoted, ends=named.ends - quoted)
    return Decisions.join([named, _regional_names(analysis, sure)])


def _regional_names(analysis: Analysis, sure: Decisions) -> Decisions:
    """The names in 《甲》(港译:乙,陆译:丙). One that has title marks of its own is left to those."""
    codes, (lists, single) = analysis.passages.codes, _patterns(analysis.passages.language)
    openings = sure.ends + (sure.ranks != PLAIN)
    ends = _aside_ends(codes, openings)
    titles = np.flatnonzero(ends > openings)
    asides = gather(codes, openings[titles], ends[titles]).decode()
    found = [
        (title, *name.span(name.lastindex))
        for title, aside in zip(titles.tolist(), asides, strict=True)
        for names in lists.finditer(aside)
        for name in single.finditer(aside, *names.span(names.lastindex or 0))
        if name.lastindex
    ]
    titles, starts, ends = np.array(found, np.int64).reshape(-1, 3).T
    origins, scores = openings[titles], sure.scores[titles] * _CHANCE
    return Decisions.of(origins + starts, origins + ends, scores, decisions.TRANSLATION, MARKED + 0.5)


@compiled
def _aside_ends(codes: Array, openings: Array) -> Array:
    ends = np.empty(len(openings), np.int64)
    for i in range(len(openings)):
        ends[i] = aside_end(codes, openings[i])
    return ends


def with_foreign_names(analysis: Analysis, sure: Decisions) -> Decisions:
    """Adds the name in 《甲》(Alpha). Parts 《甲(Alpha)》 into two titles."""
    codes, enclosed = analysis.passages.codes, sure.ranks != PLAIN
    starts, ends, own_ends = _foreign_names(codes, analysis.notes, sure.starts, sure.ends, enclosed)
    names = Decisions.of(starts, ends, sure.scores * _CHANCE, decisions.TRANSLATION, MARKED + 0.5)
    return Decisions.join([sure._replace(ends=own_ends), names.take(ends > starts)])


@inlined
def _foreign_name(codes: Array, notes: Array, start: int, limit: int) -> tuple[int, int]:
    """The name in the parenthesis `start:limit`. Notes may stand round it: (英语:Alpha,暂译)."""
    i = start
    while i < limit and notes[i, SHAPE] == HAN_SHAPE:
        i += 1
    if start < i < limit and (codes[i] == _COLON or codes[i] == _COMMA):
        start = i + 1
    while start < limit and codes[start] == BLANK:
        start += 1
    end, letters, capitals, kana, han = start, 0, 0, 0, 0
    for i in range(start, limit):
        shape = notes[i, SHAPE]
        if codes[i] == _COMMA or codes[i] == _SEMICOLON:
            following = notes[i + 1 + (codes[i + 1] == BLANK), SHAPE]
            if following == HAN_SHAPE or following == DIGIT:  # noqa: SIM109
                break
        letters += HAN_SHAPE < shape < DIGIT
        capitals += shape == UPPER
        kana += shape == FOREIGN
        han += shape == HAN_SHAPE
        if codes[i] != BLANK:
            end = i + 1
    return start, end if kana > 0 or (letters > 1 and capitals > 0 and han == 0) else start


@compiled
def _foreign_names(codes: Array, notes: Array, starts: Array, ends: Array, enclosed: Array) -> Any:
    """The starts and ends of the titles' foreign names, which may be empty, and the titles' own ends."""
    name_starts, name_ends, own_ends = np.zeros((3, len(starts)), np.int64)
    for span in range(len(starts)):
        start = starts[span]
        end = own_ends[span] = ends[span]
        opening = end + enclosed[span]
        if enclosed[span] and codes[end - 1] == _CLOSING:
            opening = end - 1
            while opening > start and codes[opening] != _OPENING:
                opening -= 1
            opening -= opening > start and codes[opening - 1] == BLANK
        han = False
        for i in range(start, min(opening, end)):
            han |= notes[i, SHAPE] == HAN_SHAPE
        after = aside_end(codes, opening)
        if han and after > opening:
            first, last = _foreign_name(codes, notes, opening + 1 + (codes[opening] == BLANK), after - 1)
            name_starts[span], name_ends[span] = first, last
            if last > first:
                own_ends[span] = min(opening, end)
    return name_starts, name_ends, own_ends
