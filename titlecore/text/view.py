"""The reading view: documents as a reader sees them, with a map back to the offsets of what was given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from titlecore.records import Document, Documents
from titlecore.text.cleaning import RULES
from titlecore.text.codes import Strings, encode
from titlecore.text.edits import Edited
from titlecore.text.noise import DOTS, SPELLING, find_noise
from titlecore.text.segmenter import Segmenter


class ReadingView:
    """`documents` are the `given` ones, cleaned, with any labels moved to match.

    `edited` has the title and the text of those that changed, by their position. `titles` (empty for none)
    and `texts` are those of the `documents`.
    """

    def __init__(self, given: Sequence[Document]) -> None:
        """Of documents that are clean already."""
        self.given = self.documents = Documents.of(given)
        self.edited: dict[int, tuple[Edited, Edited]] = {}

    @cached_property
    def titles(self) -> Strings:
        return encode([each or "" for each in self.documents.titles])

    @cached_property
    def texts(self) -> Strings:
        return encode(self.documents.texts)

    @classmethod
    def of(cls, given: Sequence[Document], segmenter: Segmenter | None) -> ReadingView:
        """As the model of this `segmenter` reads them. Without one, spellings stay as they are."""
        view = cls(given)
        titles = dict(_changed(view.titles, lambda i: view.given.titles[i] or "", segmenter))
        texts = dict(_changed(view.texts, view.given.texts.__getitem__, segmenter))
        for i in {*titles, *texts}:
            view.edited[i] = titles.get(i) or view.field(i, "title"), texts.get(i) or view.field(i, "text")
        view.documents = view.given.replaced(
            {i: _with_fields(given[i], *own) for i, own in view.edited.items()}
        )
        view.titles = view.titles.replaced({i: each.text for i, each in titles.items()})
        view.texts = view.texts.replaced({i: each.text for i, each in texts.items()})
        return view

    def take(self, positions: Sequence[int]) -> ReadingView:
        view = ReadingView(self.given.take(positions))
        view.documents = self.documents.take(positions)
        view.edited = {new: self.edited[old] for new, old in enumerate(positions) if old in self.edited}
        return view

    def field(self, position: int, name: str) -> Edited:
        if position in self.edited:
            return self.edited[position][name == "text"]
        return Edited(getattr(self.given[position], name) or "")


def cleaned(texts: Sequence[str], segmenter: Segmenter) -> list[str]:
    changed = dict(_changed(encode(texts), texts.__getitem__, segmenter))
    return [changed[i].text if i in changed else text for i, text in enumerate(texts)]


def _changed(
    texts: Strings, text_at: Callable[[int], str], segmenter: Segmenter | None
) -> Iterator[tuple[int, Edited]]:
    """An older model counted each spelling apart, so its view leaves them as they are."""
    wanted = ~0 if segmenter and segmenter.opencc else ~(SPELLING | DOTS)
    masks = find_noise(texts) & wanted
    for i in np.flatnonzero(masks).tolist():
        edited, mask = Edited(text := text_at(i)), int(masks[i])
        for sign, rule in RULES:
            if mask & sign and edited.apply(rule(edited.text)):
                mask = int(find_noise(encode([edited.text]))[0]) & wanted
        if edited.text is not text:
            yield i, edited


def _with_fields(document: Document, title: Edited, text: Edited) -> Document:
    meta = document.meta
    labels = {
        name: [list(text.edited_span(*span)) for span in meta[name]]
        for name in ("titles", "neutral")
        if meta and _are_spans(meta.get(name))
    }
    return replace(document, title=document.title and title.text, text=text.text, meta=meta and meta | labels)


def _are_spans(value: object) -> bool:
    """A corpus without labels may use the same name for something else."""
    return isinstance(value, list | tuple) and all(
        isinstance(span, list | tuple) and [type(each) for each in span] == [int, int] for span in value
    )
