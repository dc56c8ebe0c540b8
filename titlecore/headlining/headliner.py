"""Headlines for batches of documents, by the method that each document's language has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from titlecore.arrays import Arrays
from titlecore.errors import UsageError
from titlecore.headlining import selection
from titlecore.headlining import tables as scoring_tables
from titlecore.headlining.options import METHODS, HeadlineOptions
from titlecore.headlining.ordering import Headlines, order
from titlecore.headlining.statistics import UNSPACED, by_language
from titlecore.headlining.tables import Counts, split_languages
from titlecore.headlining.words import Words
from titlecore.records import Document, Row
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

Spans = list[tuple[int, int]]

NO_WORDS = "no words in the text"
NO_COUNTS = "no titles counted for the language"
NO_FIT = "no headline fits the limits"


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
        protected: Callable[[Batch], list[Spans]] | None = None,
    ) -> None:
        self.segmenter = segmenter
        self.options = options
        self._protected = protected
        self._counts = {
            language: Counts(arrays)
            for language, arrays in split_languages(tables, scoring_tables.VERSION).items()
        }
        self._rankers: dict[str, Any] = {}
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
        counts = self.counts(language)
        words = Words([document.text for document in documents], self.segmenter)
        formula = {"bmw": selection.bmw, "bmw-tf": selection.bmw_tf, "fallback": selection.tf_idf}[method]
        selected = selection.select(words, formula(words, counts), self.size(language))
        written = order(selected, counts, self.options)
        return [
            self._row(method, chosen, headlines, NO_FIT if chosen else NO_WORDS)
            for chosen, headlines in zip(selected.lists(), written, strict=True)
        ]

    def explain(self, text: str, language: str | None = None) -> dict[str, Any]:
        batch = Batch([Document("", None, text, language)], self.segmenter)
        return {**self.headline(batch)[0], "language": batch.languages[0], "tables": []}

    def _row(self, method: str, words: list[str], headlines: Headlines, reason: str) -> Row:
        row: Row = {"headline": headlines[0][0] if headlines else "", "words": words, "method": method}
        if self.options.candidates:
            row["candidates"] = [{"headline": text, "score": round(score, 4)} for text, score in headlines]
        if not headlines:
            row["reason"] = reason
        return row
