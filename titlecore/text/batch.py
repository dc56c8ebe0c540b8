"""A batch of documents as arrays, each computed once and only if asked for."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from titlecore.records import Document
from titlecore.text.codes import Strings, encode
from titlecore.text.language import UNKNOWN, detect
from titlecore.text.segmenter import Segmenter, Tokens
from titlecore.text.view import ReadingView


class Texts:
    """One field of every document of a batch. `raw` and `folded` share their offsets."""

    def __init__(self, texts: Sequence[str], segmenter: Segmenter, raw: Strings | None = None) -> None:
        self.texts = texts
        self.segmenter = segmenter
        if raw is not None:
            self.raw = raw

    @cached_property
    def raw(self) -> Strings:
        return encode(self.texts)

    @cached_property
    def folded(self) -> Strings:
        return self.segmenter.fold(self.raw)

    @cached_property
    def tokens(self) -> Tokens:
        if self.segmenter.by_icu:
            return self.segmenter.icu_tokens(self.raw, self.folded)
        return self.segmenter.tokens(self.folded)

    def normalised(self) -> Texts:
        """The texts in NFC, whose offsets may differ from the input's. Mostly this is the same object."""
        normal = [unicodedata.normalize("NFC", text) for text in self.texts]
        return self if normal == self.texts else Texts(normal, self.segmenter)


class Batch:
    """Documents in the reading view, with their bodies and their titles (empty for none) as `Texts`.

    `segmenters` has, by language, the model's own and any `others` that it stores for tagging.
    """

    def __init__(
        self, documents: Sequence[Document] | ReadingView, segmenter: Segmenter, *others: Segmenter
    ) -> None:
        self.segmenters = {each.dictionary_language: each for each in (segmenter, *others)}
        self.view = documents if isinstance(documents, ReadingView) else ReadingView.of(documents, segmenter)
        self.documents = self.view.documents
        self.segmenter = segmenter

    @cached_property
    def bodies(self) -> Texts:
        return Texts(list(self.documents.texts), self.segmenter, self.view.texts)

    @cached_property
    def titles(self) -> Texts:
        return Texts([each or "" for each in self.documents.titles], self.segmenter, self.view.titles)

    @cached_property
    def languages(self) -> list[str]:
        """Each document's own language, or else that of its script."""
        stated = self.documents.languages
        if all(stated):
            return list(stated)
        return [own or guess for own, guess in zip(stated, self.script_languages, strict=True)]

    @cached_property
    def script_languages(self) -> list[str]:
        """That of each body's script, or else of its title's."""
        found = detect(self.view.texts, self.segmenter.scripts)
        if UNKNOWN in found:
            by_title = detect(self.view.titles, self.segmenter.scripts)
            found = [title if body == UNKNOWN else body for body, title in zip(found, by_title, strict=True)]
        return found
