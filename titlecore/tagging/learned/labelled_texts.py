"""The labels of the very texts that a model was trained on, so that a user's corrections always hold there.

A text is known by a hash, which ignores script, width, case and the kind of space.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array, compiled
from titlecore.records import Document, batched
from titlecore.tagging import decisions
from titlecore.tagging.decisions import REFUSED, Decisions
from titlecore.tagging.marks import BLANK
from titlecore.tagging.matching import covered
from titlecore.tagging.passages import Passages, labelled_spans
from titlecore.text.characters import SPACE
from titlecore.text.keys import EMPTY, extend
from titlecore.text.segmenter import Segmenter

_Span = tuple[int, int]
_FIRST_RANK = -1
_OPENING = 8  # A hash of so many first characters spares most texts that of the whole.


def remember(documents: Sequence[Document], segmenter: Segmenter) -> Arrays:
    """A row for each text, and one for each span. A span on which two copies disagree becomes neutral."""
    copies: defaultdict[int, list[Document]] = defaultdict(list)
    openings = [np.zeros(0, np.uint64)]
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        starts, ends = passages.text_starts, passages.bounds[1:] - 1
        keys = _keys(passages.codes, segmenter.kinds, starts, ends)
        openings.append(_keys(passages.codes, segmenter.kinds, starts, np.minimum(ends, starts + _OPENING)))
        for key, document in zip(keys.tolist(), batch, strict=True):
            copies[key].append(document)
    rows: list[tuple[int, int, bool]] = []
    bounds, disputed = [0], 0
    for key in sorted(copies):
        titles = [_spans(each, "titles") for each in copies[key]]
        agreed = set.intersection(*titles)
        named = set().union(*titles, *(_spans(each, "neutral") for each in copies[key]))
        rows += ((*span, span in agreed) for span in sorted(named))
        bounds.append(len(rows))
        disputed += any(each != agreed for each in titles)
    return {
        "labelled_keys": np.array(sorted(copies), np.uint64),
        "labelled_openings": np.unique(np.concatenate(openings)),
        "labelled_disputes": np.array([disputed]),
        "labelled_bounds": np.array(bounds, np.int32),
        "labelled_spans": np.array(rows, np.int32).reshape(-1, 3),
    }


def _spans(document: Document, name: str) -> set[_Span]:
    return set(labelled_spans(document, name, trimmed=True))


def apply(learned: Arrays, passages: Passages, weighed: Decisions) -> Decisions:
    """In a labelled text, the labelled titles are taken. Other spans are refused, unless they are neutral."""
    known = learned.get("labelled_keys", ())
    if not len(known):
        return weighed
    starts = np.append(passages.bounds[:-1] + 1, passages.text_starts)  # Of the titles, then of the texts.
    ends = np.append(passages.text_starts, passages.bounds[1:]) - 1
    codes, kinds, openings = passages.codes, passages.segmenter.kinds, learned["labelled_openings"]
    first = _keys(codes, kinds, starts, np.minimum(ends, starts + _OPENING))
    alike = openings.take(np.searchsorted(openings, first), mode="clip") == first
    starts, ends = starts[alike], ends[alike]
    keys = _keys(codes, kinds, starts, ends)
    entries = np.searchsorted(known, keys).clip(max=len(known) - 1)
    fields = np.flatnonzero(known[entries] == keys)
    if not len(fields):
        return weighed
    bounds, size = learned["labelled_bounds"], len(passages.codes)
    spans = np.concatenate(
        [
            learned["labelled_spans"][bounds[entry] : bounds[entry + 1]] + np.array([start, start, 0])
            for entry, start in zip(entries[fields], starts[fields], strict=True)
        ]
    )
    titles, neutral = spans[spans[:, 2] == 1], spans[spans[:, 2] == 0]
    unsure = np.append(0, np.cumsum(covered(neutral[:, 0].copy(), neutral[:, 1].copy(), size)))
    refused = covered(starts[fields], ends[fields], size)[weighed.starts]
    refused &= unsure[weighed.ends] == unsure[weighed.starts]
    weighed = weighed._replace(
        scores=np.where(refused, REFUSED, weighed.scores),
        evidence=np.where(refused, decisions.LABELLED, weighed.evidence),
    )
    others = ~np.isin(weighed.starts * size + weighed.ends, titles[:, 0] * size + titles[:, 1])
    taken = Decisions.of(titles[:, 0], titles[:, 1], 1, decisions.LABELLED, _FIRST_RANK)
    return Decisions.join([weighed.take(others), taken])


@compiled
def _keys(codes: Array, kinds: Array, starts: Array, ends: Array) -> Array:
    keys = np.empty(len(starts), np.uint64)
    for field in range(len(starts)):
        key = EMPTY
        for i in range(np.uint64(starts[field]), np.uint64(ends[field])):
            key = extend(key, BLANK if kinds[codes[i]] == SPACE or codes[i] < BLANK else codes[i])
        keys[field] = key
    return keys
