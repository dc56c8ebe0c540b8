"""Documents as tagging reads them: title and text in one string, so that each is evidence for the other."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from titlecore.counts.sample import labels_of
from titlecore.kernels.jit import Array, hot
from titlecore.records import Document, Documents
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.marks import BRACKETED, QUOTED, STOP, Enclosed, find_enclosed
from titlecore.tagging.roles import roles_of
from titlecore.text.characters import HAN
from titlecore.text.codes import Strings
from titlecore.text.segmenter import Segmenter
from titlecore.text.view import ReadingView
from titlecore.works.kinds import KINDS, NO_KIND


class FoldedText(NamedTuple):
    """Passages as kernels read them: their `codes` and `bounds`, and two segmenter tables."""

    codes: Array
    bounds: Array
    kinds: Array
    prefixes: Array


class Passages:
    """Passage `i` is `STOP title STOP text STOP`, at `bounds[i]:bounds[i + 1]` of `raw` and folded `codes`.

    No span crosses a `STOP`, and loops may read one place beyond a span without checking bounds. The
    passages are in the `language` of their segmenter.
    """

    def __init__(
        self,
        documents: Sequence[Document] | ReadingView,
        segmenter: Segmenter,
        positions: Array | None = None,
    ) -> None:
        """Of all the documents, or of those at `positions`."""
        view = documents if isinstance(documents, ReadingView) else ReadingView(documents)
        positions = np.arange(len(view.documents)) if positions is None else positions
        self._view, self._positions = view, positions
        self.segmenter, self.language = segmenter, LANGUAGES[segmenter.dictionary_language]
        self.roles = roles_of(self.language)
        titles, texts = view.titles.lengths[positions], view.texts.lengths[positions]
        self.bounds = np.append(0, np.cumsum(titles + texts + 3))
        self.text_starts = self.bounds[:-1] + titles + 2
        self.raw = np.full(self.bounds[-1], STOP, np.uint32)
        _place(view.titles, positions, self.bounds[:-1] + 1, self.raw)
        _place(view.texts, positions, self.text_starts, self.raw)

    @cached_property
    def documents(self) -> Documents:
        return self._view.documents.take(self._positions.tolist())

    @cached_property
    def codes(self) -> Array:
        return self.segmenter.fold(Strings(self.raw, self.bounds)).codes

    @property
    def folded(self) -> FoldedText:
        return FoldedText(self.codes, self.bounds, self.segmenter.kinds, self.segmenter.prefixes)

    @cached_property
    def enclosed(self) -> Enclosed:
        return find_enclosed(Strings(self.codes, self.bounds), self.segmenter.kinds, self.language)

    @cached_property
    def have_han(self) -> Array:
        return have_han(Strings(self.raw, self.bounds), self.segmenter)

    def with_brackets_as_quotes(self) -> Passages:
        other, markings = copy.copy(self), self.enclosed.markings
        other.enclosed = self.enclosed._replace(markings=np.where(markings == BRACKETED, QUOTED, markings))
        return other

    def owners(self, offsets: Array) -> Array:
        """The passage that each offset lies in."""
        return np.searchsorted(self.bounds, offsets, "right") - 1

    def labels(self, name: str, *, trimmed: bool = False) -> tuple[Array, Array]:
        """The starts and ends of the documents' `titles` or `neutral` spans."""
        spans = [
            (offset + start, offset + end)
            for each, offset in zip(self.documents, self.text_starts.tolist(), strict=True)
            for start, end in labelled_spans(each, name, trimmed=trimmed)
        ]
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T.copy()
        return starts, ends


def labelled_spans(document: Document, name: str, *, trimmed: bool) -> list[tuple[int, int]]:
    """By start. Some labels take in spaces, which no result may, and which `trimmed` spans lose."""
    spans = (
        _within(document.text, start, end, trimmed) for start, end in (document.meta or {}).get(name) or ()
    )
    return sorted(filter(None, spans))


def labelled_kinds(document: Document) -> list[tuple[tuple[int, int], int]]:
    """The trimmed `labelled_spans` of its titles, each with its kind or `NO_KIND`."""
    labels = labels_of(document)
    return sorted(
        (span, KINDS.index(kind) if kind in KINDS else NO_KIND)
        for (start, end), kind in zip(labels["titles"], labels["kinds"], strict=True)
        if (span := _within(document.text, start, end, trimmed=True))
    )


def _within(text: str, start: int, end: int, trimmed: bool) -> tuple[int, int] | None:
    if not 0 <= start < end <= len(text):
        return None
    if trimmed:
        start, end = end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
    return (start, end) if start < end else None


def have_han(raw: Strings, segmenter: Segmenter) -> Array:
    found = np.zeros(len(raw.starts), np.bool_)
    _find_han(raw, segmenter.folds, segmenter.kinds, found)
    return found


@hot
def _find_han(raw: Strings, folds: Array, kinds: Array, found: Array) -> None:
    for string in range(len(found)):
        for i in range(raw.bounds[string], raw.bounds[string + 1]):
            if kinds[folds[raw.codes[i]]] == HAN:
                found[string] = True
                break


@hot
def _place(fields: Strings, positions: Array, starts: Array, raw: Array) -> None:
    for passage in range(len(positions)):
        first, start = fields.bounds[positions[passage]], starts[passage]
        for i in range(fields.bounds[positions[passage] + 1] - first):
            raw[np.uint64(start + i)] = fields.codes[np.uint64(first + i)]
