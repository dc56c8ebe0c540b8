"""The spaCy component `titlecore`, which spaCy finds through the package's entry point."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import minibatch

import titlecore
from titlecore.given import as_options
from titlecore.tagging.options import TagOptions


class TitleTagger:
    """Puts the titles in `doc.spans[spans_key]`.

    A span covers whole tokens, so the group's `attrs["titles"]` also has each title as `Model.tag` gives it.
    """

    def __init__(self, model: titlecore.Model, spans_key: str, options: dict[str, Any]) -> None:
        as_options(TagOptions, options)
        self._model, self._spans_key, self._options = model, spans_key, options

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            tagged = self._model.tag_many([doc.text for doc in batch], **self._options)
            for doc, titles in zip(batch, tagged, strict=True):
                edges = [(title["start"], title["end"]) for title in titles]
                spans = [doc.char_span(*each, "TITLE", alignment_mode="expand") for each in edges]
                doc.spans[self._spans_key] = SpanGroup(doc, spans=spans, attrs={"titles": titles})
                yield doc


@Language.factory(
    "titlecore",
    default_config={"model": None, "version": None, "spans_key": "titles", "options": {}},
    assigns=["doc.spans"],
)
def make_title_tagger(
    nlp: Language, name: str, model: str | None, version: int | None, spans_key: str, options: dict[str, Any]
) -> TitleTagger:
    return TitleTagger(titlecore.load(model, version=version), spans_key, options)
