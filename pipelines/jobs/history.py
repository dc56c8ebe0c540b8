"""What each run of a job came to: a line in the folder's `history.jsonl`, and `--metrics-file`."""

import contextlib
import datetime
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipelines.console import Console
from titlecore.corpus.listing import covers
from titlecore.errors import TitlecoreError, UsageError
from titlecore.exports import destination
from titlecore.model.store import now
from titlecore.storage import FileSystem, absolute, from_json, is_url, join, to_json

_COUNTERS = ("read", "documents", "rejected", "skipped", "unserved")
_START = b'{"command":'


@dataclass
class Outcome:
    """A job fills it in as it goes. `new` has the counters of this run's records, `documents` the total.

    It calls `begin` once it holds the folder's lock.
    """

    begin: Callable[[], None]
    new: dict[str, Any] = field(default_factory=dict)
    documents: int | None = None
    model_version: int | None = None
    warnings: list[str] = field(default_factory=list)

    def warn(self, *messages: str) -> None:
        """A warning shows under `--quiet` too."""
        for message in messages:
            self.warnings.append(message)
            Console().warn(f"titlecore: warning: {message}")


@dataclass(frozen=True)
class History:
    """`is_ours` says whether the folder already belongs to this kind of job. No other is written to."""

    command: str
    folder: str
    files: FileSystem
    metrics_file: str | None
    is_ours: Callable[[], bool]

    @property
    def _path(self) -> str:
        return join(self.folder, "history.jsonl")

    @property
    def _running(self) -> str:
        """Holds the line of the run that is under way, for the next run to enter if this one is killed."""
        return join(self.folder, ".running.json")

    def check(self, inputs: Sequence[str]) -> None:
        """Raises if the metrics would replace a file that the job needs, or be read as an input."""
        if self.metrics_file:
            path = absolute(self.metrics_file)
            destination.checked(path, [self.folder], inputs)
            if not covers(self.folder, path) and any(covers(name, path) for name in inputs):
                raise UsageError(f"--metrics-file {self.metrics_file} lies among the inputs; choose another")

    @contextlib.contextmanager
    def run(self) -> Iterator[Outcome]:
        line, clock, has_begun = {"command": self.command, "started": now()}, time.monotonic(), False

        def begin() -> None:
            nonlocal has_begun
            if not self._may_write():
                raise UsageError(f"{self._path} is not titlecore's; move it, or choose another folder")
            with contextlib.suppress(FileNotFoundError, ValueError):
                self._append(self.files.read_json(self._running))
            self.files.write_json(self._running, _line(line, "killed", outcome), sync=False)
            has_begun = True

        def end(status: str, error: BaseException | None = None) -> None:
            ended = _line(line, status, outcome)
            ended |= {"finished": now(), "seconds": round(time.monotonic() - clock, 3)}
            ended["error"] = error and (str(error) or type(error).__name__)
            with contextlib.ExitStack() as exits:
                exits.callback(self._write_metrics, ended)
                if has_begun:
                    self.files.delete(self._running)
                if has_begun or (self.is_ours() and self._may_write()):
                    self._append(ended)

        outcome = Outcome(begin)
        try:
            yield outcome
        except BaseException as error:
            with contextlib.suppress(OSError, TitlecoreError):  # The job's own failure matters more.
                end("failed" if isinstance(error, Exception) else "interrupted", error)
            raise
        end("done")

    def _may_write(self) -> bool:
        start = self.files.read_range(self._path, 0, len(_START)) if self.files.info(self._path) else b""
        return not start.startswith(b"{") or _START.startswith(start)

    def _append(self, line: dict[str, Any]) -> None:
        file = self.files.info(self._path)
        is_torn = file and file.size and self.files.read_range(self._path, file.size - 1, 1) != b"\n"
        data = (b"\n" if is_torn else b"") + to_json(line) + b"\n"
        if is_url(self._path):
            earlier = self.files.read_range(self._path, 0, file.size) if file else b""
            with self.files.create(self._path) as stream:
                stream.write(earlier + data)
        else:
            with open(self._path, "ab") as appended:
                appended.write(data)

    def _last_success(self) -> dict[str, Any] | None:
        last = None
        with contextlib.suppress(OSError), self.files.open(self._path) as lines:
            for line in lines:
                with contextlib.suppress(ValueError, KeyError, TypeError):
                    last = each if (each := from_json(line))["status"] == "done" else last
        return last

    def _write_metrics(self, line: dict[str, Any]) -> None:
        if self.metrics_file:
            success = line if line["status"] == "done" else self._last_success()
            with self.files.create(self.metrics_file) as stream:
                stream.write(metrics(line, success, self.folder).encode(errors="backslashreplace"))


def _line(start: dict[str, str], status: str, outcome: Outcome) -> dict[str, Any]:
    return {
        **start,
        "finished": None,
        "seconds": None,
        "status": status,
        "error": None,
        **{name: outcome.new.get(name, 0) for name in _COUNTERS},
        "total_documents": outcome.documents,
        "model_version": outcome.model_version,
        "warnings": outcome.warnings,
    }


def metrics(line: dict[str, Any], last_success: dict[str, Any] | None, folder: str) -> str:
    """One run in Prometheus's text format, as the node exporter's textfile collector reads it."""

    def moment(run: dict[str, Any] | None) -> int:
        return int(datetime.datetime.fromisoformat(run["finished"]).timestamp()) if run else 0

    gauges = [
        ("last_run_success", "1 if the last run ended well, else 0.", int(line["status"] == "done")),
        ("last_run_timestamp_seconds", "When the last run ended.", moment(line)),
        ("last_success_timestamp_seconds", "When a run last ended well, or 0.", moment(last_success)),
        ("last_run_duration_seconds", "How long the last run took.", line["seconds"]),
        ("last_run_records", "Records that the last run read.", line["read"]),
        ("last_run_documents", "Those of them that were documents.", line["documents"]),
        ("last_run_rejected", "Those of them that were rejected.", line["rejected"]),
        ("last_run_skipped", "Those of them that were skipped.", line["skipped"]),
        ("last_run_unserved", "Documents of the last run that the model could not serve.", line["unserved"]),
        ("last_run_warnings", "Warnings that the last run gave.", len(line["warnings"])),
        ("documents", "Documents in the folder after the last run.", line["total_documents"]),
        ("model_version", "The version that the last run used or published.", line["model_version"]),
    ]
    name = os.fsencode(folder).decode(errors="backslashreplace")
    escaped = name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    labels = f'{{command="{line["command"]}",folder="{escaped}"}}'
    return "".join(
        f"# HELP titlecore_{name} {help}\n# TYPE titlecore_{name} gauge\ntitlecore_{name}{labels} {value}\n"
        for name, help, value in gauges
        if value is not None
    )
