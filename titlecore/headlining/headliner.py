"""Headlines for batches of documents, by the method that each document's language has."""

import functools
import pkgutil
from collections.abc import Sequence
from typing import Any

from titlecore.arrays import Arrays
from titlecore.errors import UsageError
from titlecore.headlining.language_setup import Protected, Setup
from titlecore.headlining.learned.ranker import stored_languages
from titlecore.headlining.methods import METHODS, Method
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.statistics import by_language
from titlecore.headlining.tables import VERSION, Counts, split_languages
from titlecore.headlining.title_words import Headlines, Written
from titlecore.records import Document, Row
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

NO_WORDS = "no words in the text"
NO_COUNTS = "no titles counted for the language"
NO_FIT = "no headline fits the limits"
NO_CUT = "no sentence can be shortened safely"
CONFIDENT = 0.6  # A headline with less confidence needs review.


class Headliner:
    """With empty `tables` and `learned`, every document gets the fallback."""

    def __init__(
        self,
        tables: Arrays,
        learned: Arrays,
        segmenter: Segmenter,
        options: HeadlineOptions,
        protected: Protected | None = None,
    ) -> None:
        self.segmenter, self.options, self._protected = segmenter, options, protected
        self._counts = {code: Counts(arrays) for code, arrays in split_languages(tables, VERSION).items()}
        self._learned = stored_languages(learned)
        self._opened = functools.lru_cache(256)(self._open)
        wanted = options.method
        if wanted and METHODS[wanted].needs and all(wanted not in self.held(each) for each in self._counts):
            raise UsageError(
                f"--method {wanted} needs a model made from documents that have titles: "
                f"run `titlecore {METHODS[wanted].needs} INPUT --model DIR`, and pass that --model"
            )

    def setup(self, language: str) -> Setup:
        counts, learned = self._counts.get(language) or Counts.empty(), self._learned.get(language, {})
        segmenter = self.segmenter.in_language(language)
        return Setup(language, counts, learned, segmenter, self.options, self._protected)

    def held(self, language: str) -> list[str]:
        """The methods that the model holds for a language, best first."""
        counted = language in self._counts and self._counts[language].titled > 0
        done = {"count": counted, "train": counted and language in self._learned}
        return [name for name, entry in METHODS.items() if not entry.needs or done[entry.needs]]

    def method(self, language: str) -> str:
        """The method that a language gets. One that was asked for and has no substitute may not be held."""
        held = self.held(language)
        wanted = self.options.method or held[0]
        return wanted if wanted in held else METHODS[wanted].substitute or wanted

    def headline(self, batch: Batch) -> list[Row]:
        """For each document, a `titlecore.Headline`. It has `candidates` if asked, and `reason` if empty."""
        rows: dict[int, Row] = {}
        for language, positions in by_language(batch.languages).items():
            documents = list(batch.documents.take(positions))
            rows.update(zip(positions, self.write(documents, language, self.method(language)), strict=True))
        return [rows[i] for i in range(len(rows))]

    def write(self, documents: Sequence[Document], language: str, method: str) -> list[Row]:
        """The rows of documents in one language, by one method."""
        if method not in self.held(language):
            return [self._row(method, [], [], NO_COUNTS) for _ in documents]
        selected, written = self._opened(method, language).write(documents)
        unserved = NO_FIT if self.options.max_words or self.options.max_chars else NO_CUT
        return [
            self._row(method, chosen, headlines, unserved if chosen else NO_WORDS)
            for chosen, headlines in zip(selected.lists(), written, strict=True)
        ]

    def explain(self, text: str, language: str | None = None) -> dict[str, Any]:
        """The text's row and `language`, with `tables` of why each word was chosen."""
        batch = Batch([Document("", None, text, language)], self.segmenter)
        (language,), (row,) = batch.languages, self.headline(batch)
        tables = (
            [self._opened(row["method"], language).explain(batch.documents[0].text)] if row["words"] else []
        )
        return {**row, "language": language, "tables": tables}

    def _open(self, method: str, language: str) -> Method:
        return pkgutil.resolve_name(METHODS[method].path)(self.setup(language))

    def _row(self, method: str, words: list[str], headlines: Headlines, reason: str) -> Row:
        text, _, confidence = headlines[0] if headlines else Written("", 0)
        row: Row = {"headline": text, "words": words, "method": method, "confidence": round(confidence, 3)}
        row["needs_review"] = row["confidence"] < CONFIDENT
        if self.options.candidates:
            row["candidates"] = [
                {
                    "headline": each.text,
                    "score": round(each.score, 4),
                    "confidence": round(each.confidence, 3),
                }
                for each in headlines
            ]
        if not headlines:
            row["reason"] = reason
        return row
