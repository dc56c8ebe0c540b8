"""The named numbers that describe a span to the network. Each is of about unit size, and mostly 0.

Models find their features by name, so a feature whose meaning changes needs a new name.
"""

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.learned import span_scorer
from titlecore.tagging.learned.analysis import (
    CUE_ENDS,
    CUE_STARTS,
    DIGIT,
    FOREIGN,
    GRADE_GOES_ON,
    IN_QUOTATION,
    LEVEL_SHIFT,
    LONE_CLOSING,
    LONE_OPENING,
    LOWER,
    MARK,
    SHAPE,
    UPPER,
    AnalysedText,
    Analysis,
)
from titlecore.tagging.learned.crf import Posterior
from titlecore.tagging.learned.gazetteer import IN_PLAIN, LEFT_UNLABELLED, own_keys, strengths
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.marks import BLANK, MARKED
from titlecore.tagging.roles import CLAUSE_ENDS
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES

Features = dict[str, Array]
LENGTH = "length of the document"

CUE_GROUPS = {
    "works": ("screen", "book", "music", "game", "stage", "work", "measure"),
    "making and release": ("making", "release", "creator"),
    "enjoying": ("enjoying",),
    "chat": ("chat",),
}
_GROUP_OF = {name: group for group, names in enumerate(CUE_GROUPS.values()) for name in names}
_WORKS, NO_GROUP = list(CUE_GROUPS).index("works"), len(CUE_GROUPS)
_NEARBY = 60
_STOPS = tuple(map(ord, CLAUSE_ENDS))
_COLON = ord(":")


def of_text(analysis: Analysis, spans: Spans) -> Features:
    """What the span itself, its surroundings and the tables say."""
    starts, ends, notes, words = spans.starts, spans.ends, analysis.notes, analysis.words
    lengths = ends - starts
    counts = analysis.document_counts(spans.keys, spans.owners)
    logs = np.log1p(counts.astype(np.float32)) / 2
    letters, digits, stops, symbols = _count_characters(analysis.text, spans)
    first_word, last_word = words.at[starts], words.at[ends - 1]
    cut_before, cut_after = words.at[starts - 1] == first_word, words.at[ends] == last_word
    one_word = (first_word == last_word) & ~cut_before & ~cut_after
    group_of = cue_groups(analysis)
    nearby = _cues_nearby(notes, analysis.passages.bounds, spans, group_of)
    before, after = notes[spans.befores - 1], notes[spans.afters]
    return {
        "documents that mark it": logs[:, IN_MARKS],
        "documents that quote it": logs[:, IN_QUOTES],
        "documents with it as plain text": logs[:, IN_PLAIN],
        "documents that label it": logs[:, IN_LABELS],
        "documents that leave it unlabelled": logs[:, LEFT_UNLABELLED],
        "marked elsewhere": counts[:, IN_MARKS] > 0,
        "in a catalogue": counts[:, IN_CATALOGUE] > 0,
        "catalogue records that have it": logs[:, IN_CATALOGUE],
        "share of uses as a title": 2 * strengths(counts, lengths),
        "length": np.log(lengths / 4),
        "two characters or fewer": lengths <= 2,
        "frequency as a dictionary word": one_word * words.ranks[first_word] / 3,
        "words for each character": 2 * (last_word - first_word + 1) / lengths - 1,
        "frequency of its first word": words.ranks[first_word] / 4 - 1,
        "frequency of its last word": words.ranks[last_word] / 4 - 1,
        "frequency of the word before": words.ranks[words.at[spans.befores - 1]] / 4 - 1,
        "frequency of the word after": words.ranks[words.at[spans.afters]] / 4 - 1,
        "starts inside a word": cut_before,
        "ends inside a word": cut_after,
        "a known title runs on before": (notes[starts - 1, GRADE_GOES_ON] >> LEVEL_SHIFT) / 4,
        "a known title runs on after": (notes[ends - 1, GRADE_GOES_ON] >> LEVEL_SHIFT) / 4,
        "share of letters": letters / lengths,
        "share of digits": digits / lengths,
        "holds a comma or stop": stops > 0,
        "holds other symbols": symbols > 0,
        "names a show or a broadcaster": is_no_work(analysis, spans),
        "ends like a periodical": is_periodical(analysis, spans),
        "follows a kind of work": group_of[before[:, CUE_ENDS]] == _WORKS,
        "precedes a kind of work": group_of[after[:, CUE_STARTS]] == _WORKS,
        "follows a symbol": before[:, SHAPE] > FOREIGN,
        "precedes a symbol": after[:, SHAPE] > FOREIGN,
        "follows a colon": analysis.letters[spans.befores - 1] == _COLON,
        "precedes a parenthesis": spans.afters - ends > 2,
        **{f"words of {name} nearby": np.log1p(nearby[:, i]) for i, name in enumerate(CUE_GROUPS)},
    }


def cue_groups(analysis: Analysis) -> Array:
    """For each class of cues, its place in `CUE_GROUPS`, or `NO_GROUP`."""
    return np.array([_GROUP_OF.get(name, NO_GROUP) for name in analysis.cue_names], np.uint8)


def of_document(analysis: Analysis, spans: Spans) -> Features:
    passages = analysis.passages
    marked = passages.enclosed.owners[passages.enclosed.markings == MARKED]
    uses_marks = np.bincount(marked, minlength=len(passages.bounds)) > 0
    return {
        LENGTH: np.log(np.diff(passages.bounds)[spans.owners].clip(max=1000) / 100),
        "follows an unpaired title mark": analysis.notes[spans.starts - 1, MARK] == LONE_OPENING,
        "precedes an unpaired title mark": analysis.notes[spans.ends, MARK] == LONE_CLOSING,
        "stands in a quotation": analysis.notes[spans.starts, MARK] == IN_QUOTATION,
        "the document uses title marks": uses_marks[spans.owners],
    }


def of_crf(analysis: Analysis, spans: Spans, posterior: Posterior) -> Features:
    chances = posterior.of_spans(spans.starts, spans.ends).clip(1e-5, 1 - 1e-4)
    chance, (whole, start, end) = chances[0], np.log(chances / (1 - chances)) / 3
    sizes = np.diff(analysis.passages.bounds)[spans.owners]
    others = np.bincount(spans.owners, chance)[spans.owners] - chance if len(chance) else chance
    return {
        "sequence model": whole,
        "sequence model, as a chance": 2 * chance,
        "sequence model, on its start": start,
        "sequence model, on its end": end,
        "other likely titles in the document": np.log1p(100 * others.clip(min=0) / (sizes + 30)),
        "a likely title just before": _at_edges(spans.ends + 1, spans.starts, chance),
        "a likely title just after": _at_edges(spans.starts - 1, spans.ends, chance),
    }


def of_rivals(spans: Spans, posterior: Posterior) -> Features:
    """The CRF's chances of the spans that overlap each, and of the other mentions of its string."""
    chances = posterior.of_spans(spans.starts, spans.ends)[0]
    together, longer, shorter = 2 * _overlapping(spans.starts, spans.ends, chances)
    return {
        "chance of the spans that overlap it": together,
        "chance of a longer span": longer,
        "chance of a shorter span": shorter,
        "chance of its other mentions": 2 * _of_others(groups(spans)[:, 0], chances)[1],
    }


@compiled
def _overlapping(starts: Array, ends: Array, chances: Array) -> Array:
    """Of the spans that overlap each: the summed chances, and the best of the longer and of the others."""
    found = np.zeros((3, len(starts)))
    for first in range(len(starts)):
        for second in range(first + 1, len(starts)):
            if starts[second] >= ends[first]:
                break
            for span, rival in ((first, second), (second, first)):
                row = 1 if ends[rival] - starts[rival] > ends[span] - starts[span] else 2
                found[0, span] += chances[rival]
                found[row, span] = max(found[row, span], chances[rival])
    return found


def _at_edges(edges: Array, wanted: Array, chances: Array) -> Array:
    """For each `wanted` offset, the summed chances of the spans that have it as their edge."""
    places, positions = np.unique(np.append(edges, wanted), return_inverse=True)
    return np.bincount(positions[: len(chances)], chances, len(places))[positions[len(chances) :]]


def groups(spans: Spans) -> Array:
    """For each span, a number shared by those of its string in its passage, and one shared by its list."""
    return np.column_stack(
        [np.unique(own_keys(spans.keys, spans.owners), return_inverse=True)[1], spans.lists]
    )


def of_span_scorer(scores: Array, groups: Array) -> Features:
    """The scores of `span_scorer`, for the span and for its fellows."""
    named = dict(zip(span_scorer.SCORES, scores.T.astype(float) / 3, strict=True))
    strings, lists = groups.T
    repeats, others = _of_others(strings, named["near context"] + named["wide context"])
    members, fellows = _of_others(lists, named["own words"])
    best = np.full(len(strings) and strings.max() + 1, -np.inf)
    np.maximum.at(best, strings, named["all words"])
    return {
        **named,
        "other mentions": np.log1p(repeats),
        "context of its other mentions": others,
        "lead of its best mention": best[strings] - named["all words"],
        "stands in a list": members > 0,
        "words of the rest of its list": fellows,
    }


def _of_others(groups: Array, values: Array) -> tuple[Array, Array]:
    """How many others each one's group has, and their mean value."""
    others = np.bincount(groups)[groups] - 1
    return others, (np.bincount(groups, values)[groups] - values) / others.clip(min=1)


def is_no_work(analysis: Analysis, spans: Spans) -> Array:
    """Concerts, exhibitions, ceremonies, broadcasters and news agencies often stand in title marks."""
    notes, show = analysis.notes, analysis.cue_class("show")
    beside = (notes[spans.befores - 1, CUE_ENDS] == show) | (notes[spans.afters, CUE_STARTS] == show)
    within = _holds_cue(notes, spans, show)
    return beside | within | (notes[spans.ends - 1, CUE_ENDS] == analysis.cue_class("agency"))


def is_periodical(analysis: Analysis, spans: Spans) -> Array:
    return ends_periodical(analysis, spans.ends - 1) & (spans.ends - spans.starts > 1)


def ends_periodical(analysis: Analysis, offsets: Array) -> Array:
    """Whether a word for a periodical ends with each character. 报 is one where it is a word by itself."""
    at, newspaper = analysis.words.at, ord(analysis.passages.language.characters.newspaper)
    alone = (analysis.letters[offsets] == newspaper) & (at[offsets - 1] != at[offsets])
    return alone | (analysis.notes[offsets, CUE_ENDS] == analysis.cue_class("periodical"))


def is_law(analysis: Analysis, spans: Spans) -> Array:
    """Laws and official papers stand in title marks too. Conventions differ on whether they are titles."""
    return analysis.notes[spans.ends - 1, CUE_ENDS] == analysis.cue_class("law")


@compiled
def _count_characters(text: AnalysedText, spans: Spans) -> tuple[Array, Array, Array, Array]:
    letters, digits, stops, symbols = np.zeros((4, len(spans.starts)), np.int64)
    for span in range(len(letters)):
        for i in range(spans.starts[span], spans.ends[span]):
            shape, code = text.notes[i, SHAPE], np.int64(text.letters[i])
            letters[span] += shape in (LOWER, UPPER, FOREIGN)
            digits[span] += shape == DIGIT
            stops[span] += code in _STOPS
            symbols[span] += shape > FOREIGN and code > BLANK and code not in _STOPS
    return letters, digits, stops, symbols


@compiled
def _holds_cue(notes: Array, spans: Spans, cue_class: int) -> Array:
    found = np.zeros(len(spans.starts), np.bool_)
    for span in range(len(found)):
        for i in range(spans.starts[span], spans.ends[span]):
            found[span] |= notes[i, CUE_ENDS] == cue_class
    return found


@compiled
def _cues_nearby(notes: Array, bounds: Array, spans: Spans, group_of: Array) -> Array:
    counts = np.zeros((len(spans.starts), NO_GROUP + 1), np.float32)
    for span in range(len(counts)):
        start, end, owner = spans.starts[span], spans.ends[span], spans.owners[span]
        for i in range(max(start - _NEARBY, bounds[owner]), min(end + _NEARBY, bounds[owner + 1])):
            cue = notes[np.uint64(i), CUE_STARTS]
            if cue:
                counts[span, group_of[cue]] += i < start or i >= end
    return counts
