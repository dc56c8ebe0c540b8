"""The streaming examples in the docs, as they stand there, on a real Flink."""

import contextlib
import gzip
import itertools
import json
import re
import sys
import time

import pytest

from pipelines.runners.portable.job_server import free_port
from pipelines.runners.processes import Child, python_command
from tests.corpora import records, write_lines
from tests.engines.commands import ROOT, rows, titlecore

pytestmark = pytest.mark.engines


def without_source(found):
    return sorted(({**row, "source": ""} for row in found), key=lambda row: row["id"])


class Stream:
    """One of the examples, with its job server and worker pool. It follows `inbox` and writes to `output`."""

    def __init__(self, folder, exits):
        self._folder, self._exits, self._children = folder, exits, []
        self.inbox, self.model, self.output = (folder / name for name in ("in", "model", "out"))
        self.inbox.mkdir()
        self.output.mkdir()

    def run(self, heading):
        example = self._folder / "stream.py"
        section = (ROOT / "docs/deploying.md").read_text().partition(f"## {heading}")[2]
        example.write_text(re.search(r"(?s)```python\n(.*?)```", section)[1])
        endpoints = [
            f"--job_endpoint={self._serve('job_server', 'flink')}",
            f"--environment_config={self._serve('worker_pool')}",
        ]
        flags = ["--runner=PortableRunner", "--streaming", "--parallelism=2", "--environment_type=EXTERNAL"]
        self._start(
            "pipeline", [sys.executable, example, self.inbox, self.model, self.output, *flags, *endpoints]
        )

    def _start(self, name, command):
        log = self._folder / f"{name}.log"
        self._children.append(Child(list(map(str, command)), str(log), environment={"PYTHONPATH": str(ROOT)}))
        self._exits.callback(self._children[-1].stop)
        return log

    def _serve(self, module, *arguments):
        command = python_command(f"pipelines.runners.{module}", *arguments, "--port", free_port())
        log = self._start(module, command)
        return self.until(lambda: re.search(r"serving \w+ on (\S+)\n", log.read_text()))[1]

    def until(self, condition):
        """The limit only turns a hang into a failure."""
        deadline = time.monotonic() + 600
        while time.monotonic() < deadline:
            for child in self._children:
                assert child.status() is None, child.epitaph()
            with contextlib.suppress(json.JSONDecodeError, FileNotFoundError):  # It is being written.
                if found := condition():
                    return found
            time.sleep(0.2)
        pytest.fail(f"nothing came; the logs are in {self._folder}")

    def receive(self, name, content):
        (self._folder / name).write_bytes(content)
        (self._folder / name).rename(self.inbox / name)


@pytest.fixture
def stream(flink, tmp_path):
    with contextlib.ExitStack() as exits:
        yield Stream(tmp_path, exits)


def test_results_appear_while_the_input_is_open(stream, corpus, tmp_path):
    text = corpus / "text/own.jsonl"
    titlecore("count", text, "--model", stream.model, "--catalogue", corpus / "catalogue.txt")
    for job in ("tag", "headline"):
        titlecore(job, text, "--model", stream.model, "-o", tmp_path / job)

    def streamed(kind):
        return [row for window in stream.output.glob(f"{kind}-*") for row in json.loads(window.read_text())]

    def arrive(name, content, total):
        stream.receive(name, content)
        stream.until(lambda: len(streamed("tags")) >= total and len(streamed("headlines")) >= total)

    lines = text.read_bytes().splitlines(keepends=True)
    stream.run("Streaming on Flink")
    arrive("first.jsonl", b"".join(lines[:200]), 200)
    arrive("second.jsonl.gz", gzip.compress(b"".join(lines[200:])), len(lines))

    assert len(list(stream.output.glob("tags-*"))) == 2
    assert any(row["titles"] for row in streamed("tags"))
    assert without_source(streamed("tags")) == without_source(rows(tmp_path / "tag"))
    assert without_source(streamed("headlines")) == without_source(rows(tmp_path / "headline"))


def test_a_running_stream_takes_up_a_new_version(stream, tmp_path):
    """Only the second version has counted the title."""
    numbers = itertools.count()

    def count(text):
        corpus = write_lines(tmp_path / "a.jsonl", [*records(4, 1), *[{"text": text}] * 9])
        titlecore("count", corpus, "--model", stream.model)

    def tagged():
        name = f"d{next(numbers)}"
        stream.receive(f"{name}.csv", f"id,text\n{name},他說第岱號燈塔很好看。\n".encode())
        row = stream.until(lambda: json.loads((stream.output / f"{name}.json").read_text()))
        return row["model"].rpartition("/")[2], [title["text"] for title in row["titles"]]

    count("《紅樓夢》")
    stream.run("Taking up new versions")
    assert tagged() == ("000001.json", [])
    count("新書《第岱號燈塔》出版")
    stream.until(lambda: tagged() == ("000002.json", ["第岱號燈塔"]))
