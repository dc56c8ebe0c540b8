"""The streaming example in the docs, as it stands there, on a real Flink."""

import contextlib
import json
import re
import sys
import time

import pytest

from pipelines.runners.portable.job_server import free_port
from pipelines.runners.processes import Child, python_command
from tests.engines.commands import ROOT, rows, titlecore

pytestmark = pytest.mark.engines


def without_source(found):
    return sorted(({**row, "source": ""} for row in found), key=lambda row: row["id"])


def test_results_appear_while_the_input_is_open(flink, corpus, tmp_path):
    text, inbox, model, output = (
        corpus / "text/own.jsonl",
        *(tmp_path / name for name in ("in", "model", "out")),
    )
    inbox.mkdir()
    output.mkdir()
    titlecore("count", text, "--model", model, "--catalogue", corpus / "catalogue.txt")
    for job in ("tag", "headline"):
        titlecore(job, text, "--model", model, "-o", tmp_path / job)
    example = tmp_path / "stream.py"
    section = (ROOT / "docs/deploying.md").read_text().partition("## Streaming on Flink")[2]
    example.write_text(re.search(r"(?s)```python\n(.*?)```", section)[1])
    children, exits = [], contextlib.ExitStack()

    def start(name, command):
        log = tmp_path / f"{name}.log"
        children.append(Child(list(map(str, command)), str(log), environment={"PYTHONPATH": str(ROOT)}))
        exits.callback(children[-1].stop)
        return log

    def until(condition):
        """The limit only turns a hang into a failure."""
        deadline = time.monotonic() + 600
        while time.monotonic() < deadline:
            for child in children:
                assert child.status() is None, child.epitaph()
            with contextlib.suppress(json.JSONDecodeError):  # A window is being written.
                if found := condition():
                    return found
            time.sleep(0.2)
        pytest.fail(f"nothing came; the logs are in {tmp_path}")

    def serve(module, *arguments):
        log = start(module, python_command(f"pipelines.runners.{module}", *arguments, "--port", free_port()))
        return until(lambda: re.search(r"serving \w+ on (\S+)\n", log.read_text()))[1]

    def streamed(kind):
        return [row for window in output.glob(f"{kind}-*") for row in json.loads(window.read_text())]

    def arrive(name, lines, total):
        (tmp_path / name).write_text("".join(lines))
        (tmp_path / name).rename(inbox / name)
        until(lambda: len(streamed("tags")) >= total and len(streamed("headlines")) >= total)

    lines = text.read_text().splitlines(keepends=True)
    with exits:
        endpoints = [
            f"--job_endpoint={serve('job_server', flink)}",
            f"--environment_config={serve('worker_pool')}",
        ]
        flags = ["--runner=PortableRunner", "--streaming", "--parallelism=2", "--environment_type=EXTERNAL"]
        start("pipeline", [sys.executable, example, inbox, model, output, *flags, *endpoints])
        arrive("first.jsonl", lines[:200], 200)
        arrive("second.jsonl", lines[200:], len(lines))

    assert len(list(output.glob("tags-*"))) == 2
    assert any(row["titles"] for row in streamed("tags"))
    assert without_source(streamed("tags")) == without_source(rows(tmp_path / "tag"))
    assert without_source(streamed("headlines")) == without_source(rows(tmp_path / "headline"))
