"""Tags text for training: by its labels if it has them, or else by the weak labels of its title marks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.records import Document, batched
from titlecore.tagging.learned import crf, features
from titlecore.tagging.learned.analysis import CUE_ENDS, Analysis
from titlecore.tagging.learned.gazetteer import IN_PLAIN, LEFT_UNLABELLED, Gazetteer, Withheld, own_keys
from titlecore.tagging.learned.spans import Spans, enclosed_spans
from titlecore.tagging.marks import MARKED, QUOTED, title_keys
from titlecore.tagging.matching import StringSet, covered, mentions
from titlecore.tagging.passages import Passages
from titlecore.tagging.statistics import IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.keys import build_index
from titlecore.text.segmenter import Segmenter

_FORGOTTEN = 0.3
_DOUBTFUL_STRENGTH = 0.25
_DOUBTFUL_QUOTATION, _PERIODICAL_NAME = 12, 6  # Characters.


class TaggedText(NamedTuple):
    """Text, and a tag of `crf` for each character: UNKNOWN where there may be a title or none."""

    analysis: Analysis
    tags: Array
    labelled: bool

    def verdicts(self, spans: Spans) -> tuple[Array, Array]:
        """Whether each span is a title, and whether that is known: it is not, within UNKNOWN text."""
        tags, starts, ends = self.tags, spans.starts, spans.ends
        unknown, middles = (np.append(0, np.cumsum(tags == tag)) for tag in (crf.UNKNOWN, crf.MIDDLE))
        whole = (tags[starts] == crf.BEGIN) & (tags[ends - 1] == crf.END)
        whole &= middles[ends] - middles[starts] == ends - starts - 2
        titles = whole | ((tags[starts] == crf.SINGLE) & (ends - starts == 1))
        return titles, titles | (unknown[ends] - unknown[starts] < ends - starts)


class Labeller:
    def __init__(self, tables: Arrays, learned: Arrays, segmenter: Segmenter) -> None:
        self._gazetteer = Gazetteer(tables, learned)
        self._boilerplate = tables["boilerplate_keys"]
        self._learned, self._segmenter = learned, segmenter

    def labelled(self, documents: Sequence[Document], *, hide_marks: bool = False) -> TaggedText:
        passages = Passages(documents, self._segmenter)
        starts, ends = passages.labels("titles")
        withheld = self._withheld(passages, {IN_LABELS: _own_labels(passages)}, LEFT_UNLABELLED, 0.0)
        tags = np.full(len(passages.codes), crf.OUTSIDE, np.uint8)
        tags[_cover(passages.bounds[:-1], passages.text_starts)] = crf.UNKNOWN
        tags[_cover(*passages.labels("neutral"))] = crf.UNKNOWN
        spaces = passages.codes == ord(" ")  # Some labels take in a space, which no result may.
        wide = ends - starts > 2
        _tag_titles(tags, starts + (spaces[starts] & wide), ends - (spaces[ends - 1] & wide))
        if hide_marks:
            passages, tags = _without_marks(passages, tags)
        return TaggedText(Analysis(passages, self._gazetteer, self._learned, withheld), tags, True)

    def unlabelled(
        self, documents: Sequence[Document], *, hide_marks: bool = False, doubt: bool = False
    ) -> TaggedText:
        """What is marked is a title, unless it is boilerplate, a law or no work. The rest is none, unless the
        same document marks it. To `doubt`, as hiding does too, is to leave out likely unmarked titles."""
        passages = Passages(documents, self._segmenter)
        enclosed = passages.enclosed
        own = own_keys(enclosed.keys, enclosed.owners)
        counted = {IN_MARKS: own[enclosed.markings == MARKED], IN_QUOTES: own[enclosed.possible]}
        withheld = self._withheld(passages, counted, IN_PLAIN, _FORGOTTEN)
        analysis = Analysis(passages, self._gazetteer, self._learned, withheld)
        spans = enclosed_spans(passages)
        marked = spans.take(spans.markings == MARKED)
        size = len(passages.codes)
        tags = np.full(size, crf.OUTSIDE, np.uint8)
        tags[_cover(*mentions(passages, marked.starts, marked.ends).found[:2])] = crf.UNKNOWN
        if doubt or hide_marks:
            tags[_doubtful(analysis, spans.take(spans.markings == QUOTED))] = crf.UNKNOWN
        others = features.is_no_work(analysis, marked)
        unsure = features.is_law(analysis, marked) | np.isin(marked.keys, self._boilerplate)
        tags[_cover(marked.starts[others], marked.ends[others])] = crf.OUTSIDE
        _tag_titles(tags, marked.starts[~others & ~unsure], marked.ends[~others & ~unsure])
        if not hide_marks:
            return TaggedText(analysis, tags, False)
        passages, tags = _without_marks(passages, tags)
        return TaggedText(Analysis(passages, self._gazetteer, self._learned, withheld), tags, False)

    def _withheld(self, passages: Passages, own: dict[int, Array], rest: int, forgotten: float) -> Withheld:
        """`own` has `own_keys` by column. The passages' other known strings count in the column `rest`."""
        starts, _, entries = self._gazetteer.strings.matches(passages)
        own = own | {rest: own_keys(self._gazetteer.strings.keys[entries], passages.owners(starts))}
        columns = np.repeat(list(own), list(map(len, own.values())))
        return Withheld.of(np.concatenate(list(own.values())), columns, forgotten)


def left_unlabelled(documents: list[Document], tables: Arrays, segmenter: Segmenter) -> Arrays:
    """For each known string, the labelled documents that have it and do not label it."""
    strings = StringSet.stored(tables, "known")
    left = [np.zeros(0, np.uint64)]
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        found = strings.matches(passages)
        keys = strings.keys[found.entries]
        own, firsts = np.unique(own_keys(keys, passages.owners(found.starts)), return_index=True)
        left.append(keys[firsts[~np.isin(own, _own_labels(passages))]])
    keys, counts = np.unique(np.concatenate(left), return_counts=True)
    return {
        "unlabelled_keys": keys,
        "unlabelled_slots": build_index(keys),
        "unlabelled_counts": counts.astype(np.int32),
    }


def _doubtful(analysis: Analysis, quoted: Spans) -> Array:
    """The offsets of what may well be a title that its writer left unmarked."""
    known = analysis.known
    periodical = features.ends_periodical(analysis, known.ends - 1)
    known = known.take(
        (analysis.strengths >= _DOUBTFUL_STRENGTH) & ((known.ends - known.starts > 2) | periodical)
    )
    ends = np.flatnonzero(analysis.notes[:, CUE_ENDS]) + 1
    ends = np.setdiff1d(ends[features.ends_periodical(analysis, ends - 1)], known.ends)
    short = quoted.take(quoted.ends - quoted.starts <= _DOUBTFUL_QUOTATION)
    names = (ends - _PERIODICAL_NAME).clip(min=0), ends
    return np.concatenate([_cover(spans[0], spans[1]) for spans in (known, short, names)])


def _own_labels(passages: Passages) -> Array:
    starts, ends = passages.labels("titles")
    return own_keys(title_keys(passages.codes, starts, ends), passages.owners(starts))


def _cover(starts: Array, ends: Array) -> Array:
    """The offsets within the spans, each once."""
    return np.flatnonzero(covered(starts, ends, int(ends.max(initial=0))))


def _tag_titles(tags: Array, starts: Array, ends: Array) -> None:
    """The spans come by start. One that starts inside an earlier one is left out."""
    outer = starts >= np.maximum.accumulate(np.append(0, ends))[:-1]
    starts, ends = starts[outer], ends[outer]
    tags[_cover(starts, ends)] = crf.MIDDLE
    tags[starts], tags[ends - 1] = crf.BEGIN, crf.END
    tags[starts[ends - starts == 1]] = crf.SINGLE


def _without_marks(passages: Passages, tags: Array) -> tuple[Passages, Array]:
    """The same passages less their title marks. Between two titles, a `、` takes the place of the marks."""
    marked = passages.enclosed.take(passages.enclosed.markings == MARKED)
    raw, kept = passages.raw.copy(), np.ones(len(tags), bool)
    kept[marked.opens] = kept[marked.closes] = False
    touching = np.intersect1d(marked.opens, marked.closes + 1)
    raw[touching], kept[touching] = ord("、"), True
    return passages.edited(raw, kept), tags[kept]
