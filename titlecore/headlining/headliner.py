"""Headlines for batches of documents, by the method that each document's language has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.errors import UsageError
from titlecore.headlining import explanation, title_words
from titlecore.headlining import tables as scoring_tables
from titlecore.headlining.bmw.ordering import Headlines, order
from titlecore.headlining.bmw.selection import FORMULAS
from titlecore.headlining.fallback import selection as fallback
from titlecore.headlining.groups import locate
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned import ranker
from titlecore.headlining.options import METHODS, HeadlineOptions
from titlecore.headlining.statistics import UNSPACED, by_language
from titlecore.headlining.tables import Counts, split_languages
from titlecore.headlining.title_words import Selection
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing.realisation import realise
from titlecore.headlining.writing.sentences import Offsets, Sentences
from titlecore.records import Document, Row
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

NO_WORDS = "no words in the text"
NO_COUNTS = "no titles counted for the language"
NO_FIT = "no headline fits the limits"

_TRANSLATED = 0.15  # Where bodies hold fewer of their titles' words, titles are in another language.


class Headliner:
    """With empty `tables` and `learned`, every document gets the fallback.

    `protected` gives, for each document of a batch, the spans of its text that a headline must not cut.
    """

    def __init__(
        self,
        tables: Arrays,
        learned: Arrays,
        segmenter: Segmenter,
        options: HeadlineOptions,
        protected: Callable[[Batch], list[Offsets]] | None = None,
    ) -> None:
        self.segmenter = segmenter
        self.options = options
        self._protected = protected
        self._counts = {
            language: Counts(arrays)
            for language, arrays in split_languages(tables, scoring_tables.VERSION).items()
        }
        self._rankers = {
            language: ranker.Ranker(arrays, self._counts[language])
            for language, arrays in ranker.stored_languages(learned).items()
            if language in self._counts
        }
        wanted = options.method
        if wanted not in (None, "fallback") and not any(
            wanted in self.methods(each) for each in self._counts
        ):
            command = "train" if wanted == "learned" else "count"
            raise UsageError(
                f"--method {wanted} needs a model made from documents that have titles: "
                f"run `titlecore {command} INPUT --model DIR`, and pass that --model"
            )

    def counts(self, language: str) -> Counts:
        return self._counts.get(language) or Counts.empty()

    def methods(self, language: str) -> Sequence[str]:
        """The methods held for a language, best first."""
        if language not in self._counts or not self._counts[language].titled:
            return ["fallback"]
        return METHODS if language in self._rankers else METHODS[1:]

    def method(self, language: str) -> str:
        """The method that a language gets. It is not held only if `bmw` or `bmw-tf` was asked for."""
        held = self.methods(language)
        if self.options.method == "learned" and "learned" not in held:
            return "fallback"
        return self.options.method or held[0]

    def size(self, language: str) -> int:
        """K: how many words are selected."""
        usual = 10 if language in UNSPACED else 7
        return self.options.words or int(self.counts(language).mean_length + 0.5) or usual

    def headline(self, batch: Batch) -> list[Row]:
        """For each document: `headline`, `words` and `method`; `candidates` if asked; `reason` if empty."""
        rows: dict[int, Row] = {}
        for language, positions in by_language(batch.languages).items():
            documents = [batch.documents[i] for i in positions]
            rows.update(zip(positions, self.write(documents, language, self.method(language)), strict=True))
        return [rows[i] for i in range(len(rows))]

    def write(self, documents: Sequence[Document], language: str, method: str) -> list[Row]:
        """The rows of documents in one language, by one method."""
        if method not in self.methods(language):
            return [self._row(method, [], [], NO_COUNTS) for _ in documents]
        counts, size = self.counts(language), self.size(language)
        if method in FORMULAS:
            words = SegmentedTexts([document.text for document in documents], self.segmenter)
            selected = title_words.select(words, FORMULAS[method](words, counts), size)
            written = order(selected, counts, self.options)
        else:
            selected, written = self._compose(documents, language, method)
        return [
            self._row(method, chosen, headlines, NO_FIT if chosen else NO_WORDS)
            for chosen, headlines in zip(selected.lists(), written, strict=True)
        ]

    def explain(self, text: str, language: str | None = None) -> dict[str, Any]:
        """The text's row and `language`, with `tables` of why each word was chosen."""
        batch = Batch([Document("", None, text, language)], self.segmenter)
        (language,), (row,) = batch.languages, self.headline(batch)
        method, counts, size = row["method"], self.counts(language), self.size(language)
        if not row["words"]:
            tables = []
        elif method in FORMULAS:
            tables = explanation.by_formula(SegmentedTexts([text], self.segmenter), counts, method, size)
        else:
            words = ranker.read([text], self.segmenter)
            if method == "learned":
                tables = explanation.learned(words, self._rankers[language], size)
            else:
                tables = explanation.unsupervised(words, counts, size)
        return {**row, "language": language, "tables": tables}

    def _compose(
        self, documents: Sequence[Document], language: str, method: str
    ) -> tuple[Selection, list[Headlines]]:
        counts, size = self.counts(language), self.size(language)
        words = ranker.read([document.text for document in documents], self.segmenter)
        layout = Layout(words)
        if method == "learned":
            model = self._rankers[language]
            ranking = model.rank(words, layout)
            chances, selected = ranking.chances, model.select(ranking, size)
            if model.copied < _TRANSLATED:
                return selected, order(_without_new_numbers(selected, words), counts, self.options)
        else:
            chances = fallback.chances(words, layout, counts)
            selected = title_words.select(words, chances, size)
        clipped = np.array([len(document.text) > ranker.MOST_CHARACTERS for document in documents], np.bool_)
        sentences = Sentences(words, layout, chances, self._spans(documents), clipped)
        return selected, realise(sentences, language, counts, size, self.options)

    def _spans(self, documents: Sequence[Document]) -> list[Offsets]:
        """The tagger is given only what a headline can come from, and never the document's own title."""
        if not self._protected:
            return []
        read = [
            Document(each.id, None, each.text[: ranker.MOST_CHARACTERS], each.language) for each in documents
        ]
        return self._protected(Batch(read, self.segmenter))

    def _row(self, method: str, words: list[str], headlines: Headlines, reason: str) -> Row:
        row: Row = {"headline": headlines[0][0] if headlines else "", "words": words, "method": method}
        if self.options.candidates:
            row["candidates"] = [{"headline": text, "score": round(score, 4)} for text, score in headlines]
        if not headlines:
            row["reason"] = reason
        return row


def _without_new_numbers(selected: Selection, words: SegmentedTexts) -> Selection:
    """Less the words such as "3rd" that hold a digit and are not in the body."""
    copied = locate(words.type_keys, words.type_bounds, selected.keys, selected.bounds) >= 0
    kept = np.flatnonzero(
        copied | np.array([not any(map(str.isdigit, each)) for each in selected.spellings], np.bool_)
    )
    spellings = [selected.spellings[i] for i in kept.tolist()]
    return Selection(
        selected.keys[kept], selected.scores[kept], spellings, np.searchsorted(kept, selected.bounds)
    )
