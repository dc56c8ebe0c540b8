"""The options of the commands that work on a job's results."""

from __future__ import annotations

from dataclasses import dataclass, field

from pipelines.options import (
    OUTPUT_FORMATS,
    Command,
    JobOptions,
    NamesModel,
    group,
    metrics_file_option,
    option,
)
from pipelines.runners.options import RunnerOptions
from titlecore.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Index(Command):
    """List each tagged work with its spellings, mentions and documents."""

    inputs: tuple[str, ...] = option((), "outputs of `titlecore tag`", "TAGS", positional=True, required=True)
    output: str = option("", "the folder for the index", "DIR", short="-o", required=True)
    output_format: str = option("jsonl", "of the parts (default: jsonl)", choices=OUTPUT_FORMATS)
    catalogue: tuple[str, ...] = option(
        (), "records to match the works with: a list, a spreadsheet or MARC; may be repeated", "FILE"
    )
    catalogue_field: str | None = option(None, "the catalogues' title column, where it is not clear", "FIELD")
    catalogue_id_field: str | None = option(None, "the catalogues' id column, where it is not clear", "FIELD")
    catalogue_encoding: str | None = option(None, "the catalogues' encoding, where it is not clear", "NAME")
    max_documents: int = option(1000, "list up to N documents a work; all are counted (default: 1000)", "N")
    max_reject_share: float = option(
        0.05, "fail if more of the catalogues' records are rejected (default: 0.05)", "SHARE"
    )
    metrics_file: str | None = metrics_file_option()
    overwrite: bool = option(False, "replace the results of another kind of job")
    quiet: bool = option(False, "no progress and no summary", short="-q")
    runner: RunnerOptions = group(RunnerOptions, "the runner")

    def __post_init__(self) -> None:
        if self.max_documents < 0:
            raise UsageError(f"--max-documents must be at least 0, not {self.max_documents}")
        JobOptions(max_reject_share=self.max_reject_share)  # Checks its range.


@dataclass(frozen=True, kw_only=True)
class WritesFile(Command):
    folders: tuple[str, ...] = option((), "a job's output", "DIR", positional=True, required=True)
    output: str | None = option(None, "the file to write (default: standard output)", "FILE", short="-o")
    quiet: bool = option(False, "no summary", short="-q")
    runner: RunnerOptions = field(default_factory=RunnerOptions, metadata={"only": ("beam_args",)})

    @property
    def folder(self) -> str:
        if len(self.folders) != 1:
            raise UsageError(f"name one folder, not {len(self.folders)}")
        return self.folders[0]


@dataclass(frozen=True, kw_only=True)
class Report(WritesFile):
    """Show a job, an evaluation or a model as one HTML page."""

    folders: tuple[str, ...] = option(
        (), "a job's output, an evaluation's, or a model", "DIR", positional=True, required=True
    )
    output: str = option("", "the page to write", "FILE", short="-o", required=True)


@dataclass(frozen=True, kw_only=True)
class ExportLexicon(WritesFile):
    """The title lexicon, as a jieba user dictionary."""

    folders: tuple[str, ...] = option((), "the model's folder", "DIR", positional=True)
    model: str | None = option(None, "the same, as a flag", "DIR")
    model_version: int | None = option(None, "use this version rather than the newest", "N")

    @property
    def folder(self) -> str:
        return NamesModel(folders=self.folders, model=self.model).folder


@dataclass(frozen=True, kw_only=True)
class ExportSpans(WritesFile):
    folders: tuple[str, ...] = option(
        (), "an output of `titlecore tag`", "DIR", positional=True, required=True
    )
    field: str = option("text", "the part of each document (default: text)", choices=("text", "title"))
    limit: int | None = option(None, "export only the first N documents", "N")

    def __post_init__(self) -> None:
        JobOptions(limit=self.limit)  # Checks its range.


@dataclass(frozen=True, kw_only=True)
class ExportBio(ExportSpans):
    """Tagged spans, as BIO."""


@dataclass(frozen=True, kw_only=True)
class ExportLabelStudio(ExportSpans):
    """Tagged spans, as Label Studio tasks."""

    output: str = option(
        "",
        "the tasks: NAME.json gets its labelling config in NAME.config.xml",
        "FILE",
        short="-o",
        required=True,
    )


@dataclass(frozen=True, kw_only=True)
class ExportCsv(WritesFile):
    """A job's rows, as CSV for a spreadsheet."""
