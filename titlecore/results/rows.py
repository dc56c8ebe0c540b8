"""How each job makes its rows from a batch of documents."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from titlecore.errors import UsageError
from titlecore.formats import field_names
from titlecore.given import as_options, as_tuple
from titlecore.headlining.options import HeadlineOptions
from titlecore.model.loaded import Scorers
from titlecore.records import Document, Row
from titlecore.results.schemas import COLUMNS, Columns
from titlecore.results.tag_rows import TagRows
from titlecore.tagging.options import TagOptions
from titlecore.works.catalogue import Catalogue
from titlecore.works.keywords import KEYWORDS, Linking, linking_and_others

_OPTIONS: dict[str, Any] = {"tag": TagOptions, "headline": HeadlineOptions}


@dataclass(frozen=True)
class RowMaker:
    """`job` is `ingest`, `tag` or `headline`, and `options` are that job's.

    A job's `catalogue` and a transform's both pickle as a reference to files.
    """

    job: str
    options: TagOptions | HeadlineOptions | None = None
    keep_fields: tuple[str, ...] = ()
    with_text: bool = False
    catalogue: Catalogue | None = None

    @classmethod
    def of(cls, job: str, options: Mapping[str, Any], keep_fields: Sequence[str]) -> tuple[RowMaker, Linking]:
        """From a transform's keywords. The catalogue is left to prepare, once its files can be reached."""
        if job not in _OPTIONS:
            raise UsageError(f"unknown job {job!r}; choose from {', '.join(_OPTIONS)}")
        own: tuple[str, ...] = ("model", "version", "keep_fields", "text_field", "schema")
        linking, others = linking_and_others(options)
        if job == "tag":
            options, own = others, (*own, *KEYWORDS)
        return cls(job, as_options(_OPTIONS[job], options, also=own), as_tuple(keep_fields)), linking

    @property
    def kept(self) -> dict[str, str]:
        """The input's field for each added column. A name that the job's own columns have gets a prefix."""
        names = [*self.keep_fields, *(("title", "text") if self.with_text else ())]
        if self.job == "ingest":
            return {}
        return {
            f"input_{name}" if name in COLUMNS[self.job] else name: name for name in names if name != "id"
        }

    @property
    def columns(self) -> Columns:
        return COLUMNS[self.job] | dict.fromkeys(self.kept, "string?")

    def check(self, scorers: Scorers) -> str | None:
        """Raises `UsageError` if the model cannot do the job. Returns the method, where all rows have one."""
        if self.job == "tag":
            return scorers.tagger(self.options, self.catalogue).method
        if self.job == "headline":
            scorers.headliner(self.options)
        return getattr(self.options, "method", None)

    def rows(self, documents: Sequence[Document], scorers: Scorers) -> list[Row]:
        """One row for each document, in order."""
        return list(self.with_kept(documents, self.bare_rows(documents, scorers), {}))

    def bare_rows(self, documents: Sequence[Document], scorers: Scorers) -> Sequence[Row]:
        """As `rows`, without the kept fields."""
        return getattr(self, f"_{self.job}")(documents, scorers)

    def with_kept(
        self, documents: Sequence[Document], rows: Sequence[Row], fields: dict[str, str]
    ) -> Sequence[Row]:
        """`fields` says which field of the documents' file became each of their parts. It changes `rows`."""
        if not self.kept:
            return rows
        documents, rows = list(documents), list(rows)
        parts = {field_names.plain(name): part for part, name in fields.items()}
        for column, name in self.kept.items():
            part = parts.get(field_names.plain(name), name)
            for row, document in zip(rows, documents, strict=True):
                row[column] = _field(document, name if name in (document.meta or ()) else part)
        return rows

    def count(self, rows: Sequence[Row], counters: Counter[str]) -> None:
        reasons = unserved(rows)
        counters.update(f"unserved: {reason}" for reason in reasons.values())
        if self.job == "tag":
            titles = (
                rows.tagged.titles.values() if isinstance(rows, TagRows) else [row["titles"] for row in rows]
            )
            counters["titles"] += sum(map(len, titles))
            if self.catalogue is not None:
                counters["linked"] += sum([each["record"] is not None for own in titles for each in own])
        elif self.job == "headline":
            counters["headlines"] += len(rows) - len(reasons)
            counters["needs_review"] += sum(bool(row["headline"] and row.get("needs_review")) for row in rows)
            counters["fallbacks"] += sum(row.get("method") == "fallback" for row in rows)

    def _ingest(self, documents: Sequence[Document], scorers: Scorers) -> list[Row]:
        rows = []
        for document, language in zip(documents, scorers.batch(documents).languages, strict=True):
            meta = document.meta or {}
            if self.keep_fields:
                meta = {
                    name: value for name in self.keep_fields if (value := _field(document, name)) is not None
                }
            row = {"id": document.id, "title": document.title, "text": document.text, "language": language}
            rows.append({**row, "source": document.source, "meta": meta})
        return rows

    def _tag(self, documents: Sequence[Document], scorers: Scorers) -> TagRows:
        batch = scorers.batch(documents)
        return TagRows(batch.view.given, scorers.tagger(self.options, self.catalogue).find(batch))

    def _headline(self, documents: Sequence[Document], scorers: Scorers) -> list[Row]:
        written = scorers.headliner(self.options).headline(scorers.batch(documents))
        return [
            {"id": each.id, "source": each.source, **row}
            for each, row in zip(documents, written, strict=True)
        ]


def unserved(rows: Sequence[Row]) -> dict[int, str]:
    """The reason of each row that has one, by its position."""
    if isinstance(rows, TagRows):
        return rows.tagged.reasons
    return {i: row["reason"] for i, row in enumerate(rows) if "reason" in row}


def _field(document: Document, name: str) -> Any:
    """A field by its name (in any case) or dotted path, or None."""
    value: Any = document.meta or {}
    if name in value:
        return value[name]
    if name in field_names.PARTS:
        return getattr(document, name)
    if found := _find(tuple(value), name):
        return value[found]
    for step in name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


_find = functools.lru_cache(1024)(field_names.find)
