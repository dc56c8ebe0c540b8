"""Tags documents of any language, each by that language's own tagger."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from titlecore.errors import UsageError
from titlecore.records import Document, Row
from titlecore.tagging.explanation import nothing_weighed
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.methods import METHODS, default_method
from titlecore.tagging.options import TagOptions
from titlecore.tagging.routing import NO_HAN, route
from titlecore.tagging.tagger import Tagger
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

NO_CHINESE = "no Chinese text"
_ANY_LANGUAGE = " or ".join(language.name for language in LANGUAGES.values())


def _knows(method: str, code: str) -> bool:
    return code in (METHODS[method].languages or LANGUAGES)


class Tagged(NamedTuple):
    """By position in a batch: the titles of the documents that have some, and why some are not served."""

    titles: dict[int, list[Row]]
    reasons: dict[int, str]


class Taggers:
    """`trained` says of each language that the model has counted whether it has a learned tagger too.

    `make` gives a language's tagger, and is called when the first document needs it.
    """

    def __init__(
        self,
        trained: Mapping[str, bool],
        make: Callable[[str, TagOptions], Tagger],
        segmenters: Sequence[Segmenter],
        options: TagOptions,
    ) -> None:
        if not trained:
            raise UsageError(
                f"the model cannot tag: it was counted on no {_ANY_LANGUAGE} text; "
                "run `titlecore count` or `titlecore train` on some"
            )
        self.method = options.method or default_method(any(trained.values()))
        self.options, self._counted, self._segmenters = options, set(trained), segmenters
        self._methods = {
            code: options.method
            if options.method and _knows(options.method, code)
            else default_method(is_trained)
            for code, is_trained in trained.items()
            if is_trained or not (options.method and METHODS[options.method].trained)
        }
        if not self._methods:
            raise UsageError(
                f"the model has no learned tagger; run `titlecore train` on {_ANY_LANGUAGE} text that has "
                f"titles in 《》 or 『』, or with --labelled, or use --method {default_method(False)}"
            )
        self.of_language = functools.cache(
            lambda code: make(code, replace(options, method=self._methods[code]))
        )
        self.first = self.of_language(next(iter(self._methods)))

    @classmethod
    def of(cls, tagger: Tagger) -> Taggers:
        """For a model of one language."""
        segmenter = tagger.segmenter
        options = replace(tagger.options, method=tagger.method)
        return cls({segmenter.dictionary_language: True}, lambda *_: tagger, [segmenter], options)

    def batch(self, documents: Sequence[Document]) -> Batch:
        return Batch(documents, *self._segmenters)

    def refusal(self, code: str) -> str | None:
        """Why a document of this language cannot be served, if it cannot."""
        return None if code in self._methods else self._refusal(code)

    def _refusal(self, code: str) -> str:
        if code not in LANGUAGES:
            return NO_CHINESE if code == NO_HAN else f"no tagger for the language {code}"
        lacking = "learned tagger" if code in self._counted else "counts"
        return f"the model has no {lacking} for {LANGUAGES[code].name}"

    def find(self, batch: Batch) -> Tagged:
        codes, routed = route(batch, self._methods)
        tagged, is_served = Tagged({}, {}), np.zeros(len(codes), np.bool_)
        for code, positions, passages in routed:
            tagged.titles.update(self.of_language(code).rows(passages, batch.view, positions))
            is_served[positions] = True
        tagged.reasons.update((i, self._refusal(codes[i])) for i in np.flatnonzero(~is_served).tolist())
        return tagged

    def tag(self, batch: Batch) -> list[list[Row] | str]:
        """For each document its titles, in order; or the reason why it cannot be served."""
        titles, reasons = self.find(batch)
        return [reasons.get(i) or titles.get(i, []) for i in range(len(batch.documents))]

    def explain(self, text: str, language: str | None = None) -> dict[str, Any]:
        """Why each span of `text` was taken or refused."""
        batch = self.batch([Document("", None, text, language)])
        [code], routed = route(batch, self._methods)
        if not routed:
            return {"task": "tag", "method": self.method, **nothing_weighed(self.refusal(code))}
        tagger = self.of_language(code)
        explained = tagger.explain(routed[0].passages, batch.view)
        return {"task": "tag", "method": tagger.method, "language": code, **explained}
