"""One dataclass for each command, which gives both its flags and its config keys.

A field whose type is a dataclass lends its own fields. `--help` imports this, so it loads nothing heavy.
"""

from dataclasses import dataclass, field
from typing import Any, dataclass_transform

from pipelines.runners.options import RunnerOptions
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.given import option
from titlecore.headlining.options import HeadlineOptions
from titlecore.tagging.options import CountOptions, TagOptions, TuneOptions
from titlecore.works.options import LinkOptions

OUTPUT_FORMATS = ("jsonl", "avro", "parquet")


def group(kind: type, title: str) -> Any:
    return field(default_factory=kind, metadata={"title": title})


def reject_share_option(records: str = "records") -> Any:
    return option(
        0.05, f"fail if more of the {records} are rejected (default: 0.05)", "SHARE", least=0, most=1
    )


def metrics_file_option() -> Any:
    return option(None, "after each run, write its figures here in Prometheus's text format", "FILE")


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Options:
    """Every subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Command(Options):
    """`given` names the options that a flag or the config file set."""

    given: frozenset[str] = frozenset()


class JobOptions(Options):
    limit: int | None = option(None, "read only the first N documents, for a quick trial", "N", least=1)
    max_reject_share: float = reject_share_option()
    split_bytes: int | None = option(
        None, "the size of a split (default: by input and workers, up to 48 MiB)", "N", least=1
    )
    metrics_file: str | None = metrics_file_option()
    dry_run: bool = option(False, "show each input's format, encoding, fields and first record, and stop")
    quiet: bool = option(False, "no progress and no summary", short="-q")


class WatchOptions(Options):
    watch: bool = option(False, "keep following the inputs, until SIGTERM or Ctrl-C")
    interval: float | None = option(
        None, "seconds between updates (default: 1; for a model, 300)", "SECONDS", least=0
    )
    settle: float = option(
        2.0, "take a file once it has been still this long (default: 2)", "SECONDS", least=0
    )


class Job(Command):
    inputs: tuple[str, ...] = option((), "files, folders, patterns or URLs", "INPUT", positional=True)
    reading: ReadOptions = group(ReadOptions, "reading")
    job: JobOptions = group(JobOptions, "the job")
    watching: WatchOptions = group(WatchOptions, "watching")
    runner: RunnerOptions = group(RunnerOptions, "the runner")


class PartsJob(Job):
    output: str | None = option(None, "the folder for the results", "DIR", short="-o")
    output_format: str = option("jsonl", "of the parts (default: jsonl)", choices=OUTPUT_FORMATS)
    keep_fields: tuple[str, ...] = option(
        (), "carry these fields of the input into the rows", "A,B", commas=True
    )
    overwrite: bool = option(False, "replace the results of an earlier job, rather than carry on")


class Ingest(PartsJob):
    """Turn any supported input into documents."""

    output_format: str = option("avro", "of the parts (default: avro)", choices=OUTPUT_FORMATS)
    keep_fields: tuple[str, ...] = option(
        (), "keep only these fields in meta (default: all)", "A,B", commas=True
    )
    dedup: bool = option(False, "drop documents whose title and text have been seen before")


class UsesModel(Command):
    model: str | None = option(None, "the model's folder (default: the starter model)", "DIR")
    model_version: int | None = option(None, "use this version rather than the newest", "N")


class ScoringJob(UsesModel, PartsJob):
    text: str | None = option(
        None, "answer for this text at once; so does standard input, as INPUT -", "TEXT"
    )
    with_text: bool = option(False, "put each document's title and text in its row")
    refresh: bool = option(False, "score again the parts that another model version or catalogue gave")


class Tag(ScoringJob):
    """Tag the titles of works in Chinese and Japanese text."""

    scoring: TagOptions = group(TagOptions, "tagging")
    linking: LinkOptions = group(LinkOptions, "linking")


class Headline(ScoringJob):
    """Write a headline for each document."""

    scoring: HeadlineOptions = group(HeadlineOptions, "headlining")


class Publishes(Command):
    keep_versions: int = option(5, "how many versions of the model to keep (default: 5)", "N", least=1)


class Count(Publishes, Job):
    """Count a corpus into a model, or bring the model up to date."""

    model: str = option("", "the model's folder", "DIR", required=True)
    catalogue: tuple[str, ...] = option(
        (), "titles of works: a list, a spreadsheet or MARC; may be repeated", "[KIND=]FILE"
    )
    catalogue_field: str | None = option(None, "the catalogues' title column, where it is not clear", "FIELD")
    catalogue_encoding: str | None = option(None, "the catalogues' encoding, where it is not clear", "NAME")
    dictionary: str | None = option(
        None, "the general Chinese dictionary, a word a line (default: jieba's)", "FILE"
    )
    append: bool = option(False, "keep the counts of files that are gone")
    forget: tuple[str, ...] = option((), "withdraw this file, folder or pattern; may be repeated", "PATH")
    full: bool = option(
        False, "verify all counts and renew the second pass, so that the model equals a fresh one"
    )
    counting: CountOptions = group(CountOptions, "the scoring tables (a model remembers these)")


class Train(Count):
    """Count, then fit the learned methods too."""

    labelled: tuple[str, ...] = option((), "texts with their titles labelled; may be repeated", "FILE")
    labelled_field: str | None = option(
        None, "the labelled files' text column, where it is not clear", "FIELD"
    )
    starter: bool = option(True, "build on the starter model, and inherit its terms (the default)")
    tuning: TuneOptions = group(TuneOptions, "the neural method")


class InProcess(Command):
    """Runs no pipeline, and takes Beam options only to reach the files that URLs name."""

    runner: RunnerOptions = field(default_factory=RunnerOptions, metadata={"only": ("beam_args",)})


class Prints(InProcess):
    json: bool = option(False, "print JSON rather than tables")


class Evaluate(UsesModel, Prints):
    inputs: tuple[str, ...] = option(
        (), "documents with their answers", "GOLD", positional=True, required=True
    )
    output: str | None = option(None, "also keep the results here, for `titlecore report`", "DIR", short="-o")
    limit: int | None = option(None, "read only the first N documents", "N", least=1)
    workers: int | None = option(None, "taken so that a job's flags serve here; this uses one process", "N")
    max_reject_share: float = reject_share_option()
    reading: ReadOptions = group(ReadOptions, "reading")


class EvaluateTag(Evaluate):
    """Measure tagging against labelled titles."""

    scoring: TagOptions = group(TagOptions, "tagging")
    linking: LinkOptions = group(LinkOptions, "linking")


class EvaluateHeadline(Evaluate):
    """Measure headlines against the documents' own titles."""

    scoring: HeadlineOptions = group(HeadlineOptions, "headlining")


class Explain(UsesModel, Prints):
    texts: tuple[str, ...] = option((), "the text (default: standard input)", "TEXT", positional=True)
    text: str | None = option(None, "the same, as a flag", "TEXT")
    language: str | None = option(None, "the text's language (default: by script)", "CODE")


class ExplainTag(Explain):
    """Show why each span of a text is taken or refused."""

    scoring: TagOptions = group(TagOptions, "tagging")
    linking: LinkOptions = group(LinkOptions, "linking")
    max_reject_share: float = reject_share_option("catalogues' records")


class ExplainHeadline(Explain):
    """Show why each word of a headline is chosen."""

    scoring: HeadlineOptions = group(HeadlineOptions, "headlining")


class NamesModel(Command):
    folders: tuple[str, ...] = option((), "the model's folder", "DIR", positional=True)
    model: str | None = option(None, "the same, as a flag", "DIR")

    @property
    def folder(self) -> str:
        if len(named := [*self.folders, *filter(None, [self.model])]) != 1:
            raise UsageError("name one model folder")
        return named[0]


class Inspect(NamesModel, Prints):
    """Show a model's versions, sources and sizes, and verify its checksums."""

    model_version: int | None = option(None, "show this version rather than the newest", "N")
    since: int | None = option(None, "show what has changed since this version", "N")


class Rollback(Publishes, NamesModel, Prints):
    """Publish an earlier version of a model as its newest."""

    to: int | None = option(None, "the version (default: the one before the newest)", "N")


class Merge(Publishes, Prints):
    """Add models that were counted on separate corpora."""

    inputs: tuple[str, ...] = option((), "the models to add", "MODEL", positional=True, required=True)
    model: str = option(
        "", "the folder for the sum; a model there is added to", "DIR", short="-o", required=True
    )


class Demo(Command):
    """Train, tag and headline on a small sample, and show the results."""

    output: str = option("demo-output", "the folder to work in (default: demo-output)", "DIR", short="-o")
    runner: RunnerOptions = group(RunnerOptions, "the runner")


class WarmUp(Command):
    """Compile the inner loops now, so that no later job has to."""

    portable: bool = option(False, "compile for any x86-64 processor with AVX2, as an image needs")
    workers: int | None = option(None, "processes (default: one for each core)", "N", least=1)
    quiet: bool = option(False, "print only errors", short="-q")
