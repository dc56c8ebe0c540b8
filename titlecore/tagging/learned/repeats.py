"""The further mentions of a document's titles, whole or in a short form, which may or may not be titles."""

from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.learned.analysis import (
    DIGIT,
    HAN_SHAPE,
    IN_TITLE_MARKS,
    MARK,
    SHAPE,
    AnalysedText,
    Analysis,
)
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.spans import Spans, places, plain_spans
from titlecore.tagging.marks import QUOTED
from titlecore.tagging.matching import Matches, covered, mentions
from titlecore.tagging.roles import JOINT, POSSESSIVE, plays


class Repeats(NamedTuple):
    """`vouchers` has the score of the title that each span repeats. `features` compare it with that title."""

    spans: Spans
    vouchers: Array
    features: Features


def find(analysis: Analysis, starts: Array, ends: Array, scores: Array) -> Repeats:
    """The titles come by start. The best mention of each is no repeat, and nor is text in title marks."""
    passages = analysis.passages
    strings, _, whole = mentions(passages, starts, ends)
    best = np.zeros(len(starts), np.int64)
    order = np.lexsort((-starts, scores))
    best[strings[order]] = order
    whole = whole._replace(entries=best[whole.entries])

    part_starts, part_ends, part_titles = _short_forms(analysis.text, passages.roles, starts, ends).copy()
    parts = mentions(passages, part_starts, part_ends).found
    parts = parts._replace(entries=part_titles[parts.entries])
    within = covered(whole.starts, whole.ends, len(passages.codes))
    is_whole = np.isin(places(parts.starts, parts.ends), places(whole.starts, whole.ends))
    parts = parts.take(is_whole | ~(within[parts.starts] | within[parts.ends - 1]))

    found = Matches(*map(np.append, whole.take(whole.starts != starts[whole.entries]), parts))
    found = found.take(analysis.notes[found.starts, MARK] != IN_TITLE_MARKS)
    found = found.take(np.argsort(places(found.starts, found.ends), kind="stable"))
    shares = (found.ends - found.starts) / (ends - starts)[found.entries]
    quoted = passages.enclosed.take(passages.enclosed.markings == QUOTED)
    described = {
        "a short form": shares < 1,
        "share of the full title": shares.clip(max=1),
        "is a whole quotation": np.isin(places(found.starts, found.ends), places(quoted.starts, quoted.ends)),
    }
    return Repeats(plain_spans(passages, found.starts, found.ends), scores[found.entries], described)


@compiled
def _short_forms(text: AnalysedText, roles: Array, starts: Array, ends: Array) -> Array:
    """What comes before a title's subtitle or number, the subtitle, and the last noun phrase of that.

    Returns three rows: their starts, their ends and their titles.
    """
    found, count = np.empty((3, 3 * len(starts)), np.int64), 0
    for title in range(len(starts)):
        start, end = starts[title], ends[title]
        head = subtitle = noun = 0
        for i in range(start + 2, end):
            is_joint = plays(roles, text.codes[i], JOINT)
            if (
                not head
                and text.notes[i - 1, SHAPE] == HAN_SHAPE
                and (is_joint or text.notes[i, SHAPE] == DIGIT)
            ):
                head = i
            if head and is_joint:
                subtitle = i + 1
            elif subtitle and plays(roles, text.codes[i], POSSESSIVE):
                noun = i + 1
        for first, last in ((start, head), (subtitle, end), (noun, end)):
            if first and last - first > 1 and text.notes[first, SHAPE] == HAN_SHAPE:
                found[0, count], found[1, count], found[2, count] = first, last, title
                count += 1
    return found[:, :count]
