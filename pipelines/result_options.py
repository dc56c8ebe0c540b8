"""The options of the commands that work on a job's results."""

from __future__ import annotations

from dataclasses import dataclass

from pipelines.options import Command


@dataclass(frozen=True, kw_only=True)
class Report(Command):
    """Show a job, an evaluation or a model as one HTML page."""


@dataclass(frozen=True, kw_only=True)
class Index(Command):
    """List each tagged work with its spellings, mentions and documents."""


@dataclass(frozen=True, kw_only=True)
class ExportLexicon(Command):
    """The title lexicon, as a jieba user dictionary."""


@dataclass(frozen=True, kw_only=True)
class ExportBio(Command):
    """Tagged spans, as BIO."""


@dataclass(frozen=True, kw_only=True)
class ExportLabelStudio(Command):
    """Tagged spans, as Label Studio tasks."""


@dataclass(frozen=True, kw_only=True)
class ExportCsv(Command):
    """A job's rows, as CSV for a spreadsheet."""
