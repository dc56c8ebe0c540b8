"""How each job makes its rows from a batch of documents."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from titlecore.formats import field_names
from titlecore.headlining.options import HeadlineOptions
from titlecore.model.loaded import Scorers
from titlecore.records import Document, Row
from titlecore.results.schemas import COLUMNS, Columns
from titlecore.tagging.options import TagOptions


@dataclass(frozen=True)
class RowMaker:
    """`job` is `ingest`, `tag` or `headline`, and `options` are that job's."""

    job: str
    options: TagOptions | HeadlineOptions | None = None
    keep_fields: tuple[str, ...] = ()
    with_text: bool = False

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
            return scorers.tagger(self.options).method
        if self.job == "headline":
            scorers.headliner(self.options)
        return getattr(self.options, "method", None)

    def rows(
        self,
        documents: Sequence[Document],
        scorers: Scorers,
        counters: Counter[str],
        fields: dict[str, str] | None = None,
    ) -> list[Row]:
        """One row for each document, in order.

        `fields` says which field of the input became each part of them.
        """
        parts = {field_names.plain(name): part for part, name in (fields or {}).items()}
        rows = getattr(self, f"_{self.job}")(documents, scorers, counters)
        for column, name in self.kept.items():
            part = parts.get(field_names.plain(name), name)
            for row, document in zip(rows, documents, strict=True):
                row[column] = _field(document, name if name in (document.meta or ()) else part)
        return rows

    def _ingest(self, documents: Sequence[Document], scorers: Scorers, counters: Counter[str]) -> list[Row]:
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

    def _tag(self, documents: Sequence[Document], scorers: Scorers, counters: Counter[str]) -> list[Row]:
        rows: list[Row] = []
        titles = 0
        for document, found in zip(
            documents, scorers.tagger(self.options).tag(scorers.batch(documents)), strict=True
        ):
            if isinstance(found, str):
                counters[f"unserved: {found}"] += 1
                rows.append({"id": document.id, "source": document.source, "titles": [], "reason": found})
            else:
                titles += len(found)
                rows.append({"id": document.id, "source": document.source, "titles": found})
        counters["titles"] += titles
        return rows

    def _headline(self, documents: Sequence[Document], scorers: Scorers, counters: Counter[str]) -> list[Row]:
        written = scorers.headliner(self.options).headline(scorers.batch(documents))
        counters.update(f"unserved: {row['reason']}" if "reason" in row else "headlines" for row in written)
        counters["fallbacks"] += sum(row.get("method") == "fallback" for row in written)
        return [
            {"id": each.id, "source": each.source, **row}
            for each, row in zip(documents, written, strict=True)
        ]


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
