"""Tags text for training: by its labels if it has them, or else by the weak labels of its title marks."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.records import Document, batched
from titlecore.tagging.languages.profile import NEVER
from titlecore.tagging.learned import crf, features, habits
from titlecore.tagging.learned.analysis import CUE_ENDS, Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer, own_keys
from titlecore.tagging.learned.spans import Spans, enclosed_spans
from titlecore.tagging.learned.tagged_text import DOUBTFUL, FOLDS, LETTERS, Edit, TaggedText
from titlecore.tagging.marks import LISTED, MARKED, QUOTED, title_keys
from titlecore.tagging.matching import covered, mentions
from titlecore.tagging.passages import Passages
from titlecore.text.codes import Strings
from titlecore.text.keys import build_index, span_keys, string_keys
from titlecore.text.segmenter import Segmenter

# A short string that a writer with title marks leaves plain is mostly an idiom that some work is named after.
_DOUBTFUL_STRENGTH, _DOUBTFUL_PHRASE = 0.25, 0.7
_DOUBTFUL_QUOTATION, _PERIODICAL_NAME, _IDIOM = 12, 6, 4  # Characters.
_LETTERS = np.array(list(map(ord, LETTERS)), np.uint32)


def by_labels(documents: Sequence[Document], segmenter: Segmenter) -> Iterator[TaggedText]:
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        starts, ends = passages.labels("titles", trimmed=True)
        tags = np.full(len(passages.codes), crf.OUTSIDE, np.uint8)
        tags[_cover(passages.bounds[:-1], passages.text_starts)] = crf.UNKNOWN
        tags[_cover(*passages.labels("neutral"))] = crf.UNKNOWN
        _tag_titles(tags, starts, ends)
        yield from _texts(passages, tags, labelled=True)


def by_marks(
    documents: Sequence[Document], segmenter: Segmenter, gazetteer: Gazetteer, learned: Arrays
) -> Iterator[TaggedText]:
    """What is marked is a title, unless it is boilerplate, a law or no work. The rest is none, unless the
    same document marks it."""
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        analysis = Analysis(passages, gazetteer, learned)
        spans = enclosed_spans(passages)
        marked = spans.take(spans.markings == MARKED)
        tags = np.full(len(passages.codes), crf.OUTSIDE, np.uint8)
        tags[_doubtful(analysis, spans)] = LETTERS.index(DOUBTFUL)
        tags[_cover(*mentions(passages, marked.starts, marked.ends).found[:2])] = crf.UNKNOWN
        tags[_unsure(passages)] = crf.UNKNOWN
        others = features.is_no_work(analysis, marked)
        titles = marked.take(~others & habits.marked_works(analysis, marked))
        tags[_cover(marked.starts[others], marked.ends[others])] = crf.OUTSIDE
        customary = _customary(passages)
        starts, ends = np.append(titles.starts, customary[0]), np.append(titles.ends, customary[1])
        order = np.argsort(starts, kind="stable")
        _tag_titles(tags, starts[order], ends[order])
        yield from _texts(passages, tags, labelled=False)


def _customary(passages: Passages) -> tuple[Array, Array]:
    """The titles that the language's writers leave unmarked, outside any marks."""
    pattern, enclosed = passages.language.unmarked_titles, passages.enclosed
    [text] = Strings(passages.codes, passages.bounds[[0, -1]]).decode() if pattern else [""]
    spans = [found.span() for found in re.finditer(pattern or NEVER, text)]
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    free = ~covered(enclosed.starts, enclosed.ends, len(passages.codes))[starts]
    return starts[free], ends[free]


def as_titles(titles: Strings) -> list[TaggedText]:
    folds = _folds(string_keys(titles))
    return [
        TaggedText(each, Edit.title(0, 0, each).tags, False, fold)
        for each, fold in zip(titles.decode(), folds, strict=True)
    ]


def _folds(keys: Array) -> list[int]:
    return list(((keys >> np.uint64(8)) % np.uint64(FOLDS)).tolist())


def _texts(passages: Passages, tags: Array, *, labelled: bool) -> Iterator[TaggedText]:
    """Each passage without the stops round it. Its fold depends on its content alone."""
    bounds = passages.bounds
    texts, letters = (Strings(codes, bounds).decode() for codes in (passages.raw, _LETTERS[tags]))
    firsts = np.where(passages.text_starts - bounds[:-1] == 2, 2, 1)
    folds = _folds(span_keys(passages.codes, bounds[:-1], bounds[1:]))
    for text, its_tags, first, fold in zip(texts, letters, firsts.tolist(), folds, strict=True):
        yield TaggedText(text[first:-1], its_tags[first:-1], labelled, fold, passages.language.code)


def left_unlabelled(documents: list[Document], gazetteer: Gazetteer, segmenter: Segmenter) -> Arrays:
    """For each known string, the labelled documents that have it and do not label it."""
    left = [np.zeros(0, np.uint64)]
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        found, keys = gazetteer.matches(passages)
        own, firsts = np.unique(own_keys(keys, passages.owners(found.starts)), return_index=True)
        starts, ends = passages.labels("titles")
        labels = own_keys(title_keys(passages.codes, starts, ends), passages.owners(starts))
        left.append(keys[firsts[~np.isin(own, labels)]])
    keys, counts = np.unique(np.concatenate(left), return_counts=True)
    return {
        "unlabelled_keys": keys,
        "unlabelled_slots": build_index(keys),
        "unlabelled_counts": counts.astype(np.int32),
    }


def _doubtful(analysis: Analysis, enclosed: Spans) -> Array:
    """The offsets of what may well be a title that its writer left unmarked."""
    known, quoted = analysis.known, enclosed.take(enclosed.markings == QUOTED)
    marks_titles = habits.marks_titles(analysis, enclosed)
    periodical = features.ends_periodical(analysis, known.ends - 1)
    lengths = known.ends - known.starts
    is_phrase = (lengths <= _IDIOM) & ~periodical & marks_titles[analysis.passages.owners(known.starts)]
    least = np.where(is_phrase, _DOUBTFUL_PHRASE, _DOUBTFUL_STRENGTH)
    known = known.take((analysis.strengths >= least) & ((lengths > 2) | periodical))
    ends = np.flatnonzero(analysis.notes[:, CUE_ENDS]) + 1
    ends = np.setdiff1d(ends[features.ends_periodical(analysis, ends - 1)], known.ends)
    short = quoted.take(quoted.ends - quoted.starts <= _DOUBTFUL_QUOTATION)
    names = (ends - _PERIODICAL_NAME).clip(min=0), ends
    return np.concatenate([_cover(spans[0], spans[1]) for spans in (known, short, names)])


def _unsure(passages: Passages) -> Array:
    """The offsets within title marks that may mark a quotation or a headline, and so teach nothing."""
    spans = passages.enclosed
    has_marks = np.isin(
        passages.codes[spans.opens], [ord(pair[0]) for pair in passages.language.marks.titles]
    )
    spans = spans.take(
        (spans.markings == LISTED) | (has_marks & (spans.markings == QUOTED) & ~spans.is_speech)
    )
    return _cover(spans.starts, spans.ends)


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
