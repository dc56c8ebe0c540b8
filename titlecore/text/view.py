"""The reading view: documents as a reader sees them, with a map back to the offsets of what was given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from titlecore.records import Document
from titlecore.text.cleaning import RULES
from titlecore.text.codes import encode
from titlecore.text.edits import Edited
from titlecore.text.noise import DOTS, SPELLING, find_noise
from titlecore.text.segmenter import Segmenter


class ReadingView:
    """`documents` are the `given` ones, cleaned, with any labels moved to match.

    `edited` has the title and the text of those that changed, by their position.
    """

    def __init__(self, given: Sequence[Document]) -> None:
        """Of documents that are clean already."""
        self.given, self.documents = given, list(given)
        self.edited: dict[int, tuple[Edited, Edited]] = {}

    @classmethod
    def of(cls, given: Sequence[Document], segmenter: Segmenter | None) -> ReadingView:
        """As the model of this `segmenter` reads them. Without one, spellings stay as they are."""
        view, size = cls(given), len(given)
        fields = [each.title or "" for each in given] + [each.text for each in given]
        changed = dict(_changed(fields, segmenter))
        for i in {field % size for field in changed}:
            title, text = view.edited[i] = (
                changed.get(i) or Edited(fields[i]),
                changed.get(size + i) or Edited(fields[size + i]),
            )
            view.documents[i] = _with_fields(given[i], title, text)
        return view

    def take(self, positions: Sequence[int]) -> ReadingView:
        view = ReadingView([self.given[i] for i in positions])
        view.documents = [self.documents[i] for i in positions]
        view.edited = {new: self.edited[old] for new, old in enumerate(positions) if old in self.edited}
        return view

    def field(self, position: int, name: str) -> Edited:
        if position in self.edited:
            return self.edited[position][name == "text"]
        return Edited(getattr(self.given[position], name) or "")


def cleaned(texts: Sequence[str], segmenter: Segmenter) -> list[str]:
    changed = dict(_changed(texts, segmenter))
    return [changed[i].text if i in changed else text for i, text in enumerate(texts)]


def _changed(texts: Sequence[str], segmenter: Segmenter | None) -> Iterator[tuple[int, Edited]]:
    """An older model counted each spelling apart, so its view leaves them as they are."""
    wanted = ~0 if segmenter and segmenter.opencc else ~(SPELLING | DOTS)
    masks = find_noise(encode(texts)) & wanted
    for i in np.flatnonzero(masks).tolist():
        edited, mask = Edited(texts[i]), int(masks[i])
        for sign, rule in RULES:
            if mask & sign and edited.apply(rule(edited.text)):
                mask = int(find_noise(encode([edited.text]))[0]) & wanted
        if edited.text is not texts[i]:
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
