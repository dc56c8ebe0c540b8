"""What a document shows of its writer's habits, which say how likely any unmarked title is."""

from typing import Any

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.learned import features
from titlecore.tagging.learned.analysis import CUE_STARTS, FOREIGN, SHAPE, AnalysedText, Analysis
from titlecore.tagging.learned.features import CUE_GROUPS, NO_GROUP, Features
from titlecore.tagging.learned.spans import Spans
from titlecore.tagging.marks import BLANK, LINE_FEED, MARKED, QUOTED, STOP
from titlecore.tagging.roles import CLAUSE_ENDS, SENTENCE_ENDS, TRAILING

HAS_MARKS = "the writer has title marks for titles"
_STRICTLY_QUOTED = -1.5
_STOPS = tuple(map(ord, CLAUSE_ENDS))
_TRAILING = tuple(map(ord, TRAILING))
_BREAKS = (*map(ord, SENTENCE_ENDS), *_TRAILING)
_LABEL_ENDS = tuple(map(ord, "】|"))
_SHORTEST_BODY = 12  # Characters before a footer.
_LONGEST_TAIL = 8  # Spaces and symbols after it.


def of_place(analysis: Analysis, enclosed: Spans) -> Features:
    """A footer such as 《詳全文...》 ends its field, comes after the last sentence, and may trail off."""
    ends_field, apart, trails_off = _footer_signs(analysis.text, enclosed)
    return {
        "ends its field and trails off": ends_field & trails_off,
        "ends its field after a full sentence": ends_field & apart,
    }


def marked_works(analysis: Analysis, enclosed: Spans) -> Array:
    """Which spans show that their writer puts the titles of works in title marks."""
    ends_field, _, trails_off = _footer_signs(analysis.text, enclosed)
    others = features.is_law(analysis, enclosed) | analysis.is_boilerplate(enclosed.keys)
    return (enclosed.markings == MARKED) & ~others & ~(ends_field & trails_off)


def marks_titles(analysis: Analysis, enclosed: Spans) -> Array:
    """For each passage, whether it has a work's title in title marks."""
    owners = enclosed.owners[marked_works(analysis, enclosed)]
    return np.bincount(owners, minlength=len(analysis.passages.bounds) - 1) > 0


def of_quotations(analysis: Analysis, enclosed: Spans, marks: Array) -> Features:
    """The log odds that a habit adds to a quotation, by reason. Hidden marks cannot teach these."""
    beside_marks = marks[enclosed.owners] & (enclosed.markings == QUOTED)
    own = analysis.passages.language.marks
    strict = [ord(pair[0]) for pair in own.strict_quotations]
    mainland = np.isin(analysis.passages.codes[enclosed.befores], strict) & ~beside_marks
    return {
        HAS_MARKS: own.quoted_beside_titles * beside_marks,
        "the writer follows the mainland's rules, which ask for title marks": _STRICTLY_QUOTED * mainland,
    }


def of_brackets(analysis: Analysis, enclosed: Spans) -> Features:
    """What the kind and the place of its brackets add to a span that is weighed as a quotation."""
    codes, letters, odds = analysis.passages.codes, analysis.letters, np.zeros(len(enclosed.starts))
    language = analysis.passages.language
    brackets = {ord(pair[0]): own for pair, own in language.marks.brackets.items()}
    subject_ends = ord(language.characters.copula), ord(language.characters.possessive)  # No label has these.
    chosen = np.flatnonzero(np.isin(codes[enclosed.befores], list(brackets)))
    opens, afters = enclosed.befores[chosen], enclosed.afters[chosen]
    before = opens - 1 - (letters[opens - 1] == BLANK)
    leads = np.isin(letters[before], (LINE_FEED, BLANK, *_BREAKS)) | np.isin(codes[before], _LABEL_ENDS)
    leads = (leads | (codes[afters] == ord(":"))) & ~np.isin(codes[afters], subject_ends)
    places = leads * (1 + (letters[afters] == LINE_FEED))
    odds[chosen] = [brackets[code][place] for code, place in zip(codes[opens].tolist(), places, strict=True)]
    return {"its brackets, and their place in the sentence": odds}


def of_writer(analysis: Analysis, spans: Spans, marks: Array) -> Features:
    """`marks` is from `marks_titles`. A writer who marks none, or has no punctuation, leaves titles bare."""
    bounds, letters = analysis.passages.bounds, analysis.letters
    cues, stops = _count_in_passages(analysis.text, bounds, spans.owners, features.cue_groups(analysis))
    sizes = np.diff(bounds)[spans.owners]
    starts_line, ends_line = letters[spans.starts - 1] == LINE_FEED, letters[spans.ends] == LINE_FEED
    return {
        "the writer marks titles": marks[spans.owners],
        "the writer uses no punctuation": ~stops,
        "a long document": np.log(sizes.clip(200, 3000) / 200),
        "starts a line": starts_line,
        "ends a line": ends_line,
        "is a whole line": starts_line & ends_line,
        **{
            f"words of {name} in the document": np.log1p(100 * cues[:, i] / (sizes + 100))
            for i, name in enumerate(CUE_GROUPS)
        },
    }


@compiled
def _footer_signs(text: AnalysedText, spans: Spans) -> tuple[Array, Array, Array]:
    codes, letters, notes, _ = text
    ends_field, apart, trails_off = np.zeros((3, len(spans.starts)), np.bool_)
    for span in range(len(apart)):
        before, after = spans.befores[span] - 1, spans.afters[span]
        trails_off[span] = np.int64(codes[spans.ends[span] - 1]) in _TRAILING
        while (
            codes[after] != STOP
            and notes[after, SHAPE] > FOREIGN
            and after - spans.afters[span] < _LONGEST_TAIL
        ):
            after += 1
        body = 0
        while body < _SHORTEST_BODY and codes[before - body] != STOP:
            body += 1
        ends_field[span] = codes[after] == STOP and body == _SHORTEST_BODY
        while codes[before] != STOP and letters[before] in (BLANK, LINE_FEED):
            before -= 1
        apart[span] = np.int64(codes[before]) in _BREAKS
    return ends_field, apart, trails_off


@compiled
def _count_in_passages(text: AnalysedText, bounds: Array, owners: Array, group_of: Array) -> Any:
    """For each span, the cues of each group in its passage, and whether that has any comma or stop."""
    cues, stops = np.zeros((len(owners), NO_GROUP + 1), np.int32), np.zeros(len(owners), np.bool_)
    for span in range(len(owners)):
        if span and owners[span] == owners[span - 1]:
            for group in range(NO_GROUP):
                cues[span, group] = cues[span - 1, group]
            stops[span] = stops[span - 1]
            continue
        first, last = np.uint64(bounds[owners[span]]), np.uint64(bounds[owners[span] + 1])
        for i in range(first, last):
            if text.notes[i, CUE_STARTS]:
                cues[span, group_of[text.notes[i, CUE_STARTS]]] += 1
        for i in range(first, last):
            if np.int64(text.letters[i]) in _STOPS:
                stops[span] = True
                break
    return cues, stops
