"""`titlecore demo`: the ordinary commands, run one after another on the sample, with their results shown."""

import contextlib
import dataclasses
import importlib
import io
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from pipelines.commands import COMMANDS
from pipelines.options import Demo
from pipelines.parsing import parse
from titlecore.demo import copy_sample
from titlecore.errors import UsageError
from titlecore.formats import reading
from titlecore.results.folder import OutputFolder
from titlecore.results.job_output import JobOutput
from titlecore.storage import LOCAL, is_url
from titlecore.tables import printable, render, table

_MARKER = ".titlecore-demo"
_REPORTED = ("tags", "headlines", "index", "tag-evaluation", "headline-evaluation", "model")


def run(options: Demo) -> None:
    demo = _Demo(options)
    demo.lay_out()
    _heading("Train a model on a small invented corpus, a catalogue and some labelled texts")
    demo.call(
        "train @sample/summaries.jsonl @sample/news.jsonl --model @model "
        "--catalogue @sample/catalogue.txt --labelled @sample/labelled.jsonl"
    )
    _heading("Tag the titles in that corpus and in new documents, and link them to a library's holdings")
    demo.call(
        "tag @sample/summaries.jsonl @sample/new.jsonl --model @model --catalogue @sample/holdings.csv "
        "-o @tags --overwrite"
    )
    demo.show_tags("tags", "new.jsonl", "In the new documents (only the Chinese ones can be tagged)")
    _heading("Tag Japanese, with the starter model")
    demo.call("tag @sample/japanese.jsonl -o @japanese-tags --overwrite")
    demo.show_tags("japanese-tags", "japanese.jsonl", "Titles in 『』, in 「」 and without marks")
    _heading("Write headlines for the new documents")
    demo.call("headline @sample/new.jsonl --model @model -o @headlines --overwrite")
    demo.show_headlines()
    _heading("Index the works, and ask for the leading films, those that the library lacks, and one title")
    demo.call("index @tags -o @index")
    demo.call("works @index --kind film --top 5")
    demo.call("works @index --uncatalogued --top 5")
    demo.call("mentions @index 紙鳶之城")
    _heading("Evaluate on texts that the model has not seen (too few for more than a look)")
    with contextlib.redirect_stdout(io.StringIO()):  # Their many tables are in the reports.
        demo.call("evaluate tag @sample/gold.jsonl --model @model -o @tag-evaluation")
        demo.call("evaluate headline @sample/new.jsonl --model @model -o @headline-evaluation")
    demo.show_evaluations()
    _heading("Write the reports")
    for name in _REPORTED:
        demo.call(f"report @{name} -o @{name}.html --quiet")
    print(f"\nOpen {printable(demo.path('tags.html'))} in a browser. The other reports stand beside it.")


def _heading(text: str) -> None:
    is_styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\n\033[1m{text}\033[0m" if is_styled else f"\n== {text}")


def _show(title: str, columns: list[str], rows: list[list[Any]]) -> None:
    print(f"\n{render(table('', title, columns, rows))}")


def _described(title: dict[str, Any]) -> str:
    facts = [
        title["evidence"],
        f"{title['score']:.2f}",
        title["kind"],
        title["record"] and f"record {title['record']}",
    ]
    return f"{title['text']} ({', '.join(filter(None, facts))})"


class _Demo:
    def __init__(self, options: Demo) -> None:
        self._options, self._screen = options, sys.stdout

    def path(self, name: str) -> str:
        path = os.path.join(self._options.output, name)
        return os.path.join(".", path) if path.startswith("-") else path

    def lay_out(self) -> None:
        """Copies the sample, so that the commands shown can be run again by hand."""
        folder = Path(self._options.output)
        if is_url(self._options.output) or folder.is_file():
            raise UsageError(
                f"the demo works in a folder on this machine, which {self._options.output} is not"
            )
        if not (folder / _MARKER).exists():
            names = ["sample", "japanese-tags", *_REPORTED, *(f"{name}.html" for name in _REPORTED)]
            if taken := [name for name in names if os.path.lexists(folder / name)]:
                raise UsageError(
                    f"{folder / taken[0]} is not from an earlier demo; choose another folder with -o"
                )
        (folder / "sample").mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        copy_sample(folder / "sample")

    def call(self, line: str) -> None:
        """Shows and runs a command, in which `@name` is a path in the demo's folder."""
        words = [self.path(word[1:]) if word.startswith("@") else word for word in line.split()]
        print(printable(f"$ titlecore {shlex.join(words)}"), file=self._screen, flush=True)
        parsed = parse(words)
        assert parsed
        name, options = parsed
        runner: dict[str, Any] = {"runner": self._options.runner}
        importlib.import_module(f"pipelines.commands.{COMMANDS[name][1]}").run(
            dataclasses.replace(options, **runner)
        )

    def _rows(self, name: str, command: str) -> list[dict[str, Any]]:
        return list(JobOutput.open(self.path(name), LOCAL, command).rows())

    def show_tags(self, output: str, sample: str, heading: str) -> None:
        found = {row["id"]: row["titles"] for row in self._rows(output, "tag")}
        print(f"\n{heading}")
        for document in reading.read(self.path(f"sample/{sample}")):
            if titles := [title for title in found.get(document.id, ()) if title["field"] == "text"]:
                shown = ", ".join(map(_described, titles))
                print(f"  {document.text}\n    → {shown}")

    def show_headlines(self) -> None:
        written = {row["id"]: row for row in self._rows("headlines", "headline")}
        print("\nEach document's real title, and the headline written from its text alone")
        for document in reading.read(self.path("sample/new.jsonl")):
            row = written[document.id]
            doubt = ", needs review" if row["needs_review"] else ""
            print(f"  {document.title}\n    → {row['headline']}  ({row['confidence']:.2f}{doubt})")

    def show_evaluations(self) -> None:
        columns = ["task", "method", "documents", "precision", "recall", "f1"]
        runs = [OutputFolder(self.path(f"{task}-evaluation")).run() for task in ("tag", "headline")]
        rows = [[each["evaluation"][name] for name in columns] for each in runs]
        _show("Exact spans, and title words", columns, rows)
