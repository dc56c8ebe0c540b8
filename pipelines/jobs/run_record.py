"""`run.json`: a job's resolved options, its counters and its timings."""

import contextlib
import dataclasses
import re
import time
from collections.abc import Iterator
from typing import Any

from pipelines.options import Command
from titlecore.errors import TitlecoreError
from titlecore.model.store import now
from titlecore.results.schemas import FORMAT_VERSION
from titlecore.version import __version__

_SECRET = re.compile(r"--[\w-]*(secret|password|token|key|credential|connection_string)[\w-]*", re.IGNORECASE)


class JobFailed(TitlecoreError):
    """The job came to its end and wrote `run.json`, but too little of its input gave a result."""


def changed(options: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, as JSON has them. A new option changes nothing stored."""
    fields = dataclasses.fields(options) if options else ()
    values = {each.name: value for each in fields if (value := getattr(options, each.name)) != each.default}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def resolved(options: Command) -> dict[str, Any]:
    """Every option under its config key. Beam options that may be secrets are masked."""
    flat: dict[str, Any] = {}
    for name, value in dataclasses.asdict(options).items():
        flat |= value if isinstance(value, dict) else {name: value}
    del flat["given"]
    arguments = list(flat.get("beam_args", ()))
    for i, argument in enumerate(arguments):
        flag, equals, _ = argument.partition("=")
        if _SECRET.fullmatch(flag):
            arguments[i if equals else min(i + 1, len(arguments) - 1)] = f"{flag}=***" if equals else "***"
    return {**flat, "beam_args": arguments}


class RunRecord:
    def __init__(self, command: str, options: Command) -> None:
        self._head = {"format_version": FORMAT_VERSION, "titlecore": __version__, "command": command}
        self._options = resolved(options)
        self._started, self._clock = now(), time.monotonic()
        self._timings: dict[str, float] = {}

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._clock

    @contextlib.contextmanager
    def timed(self, step: str) -> Iterator[None]:
        """The times of a step that comes again, as in each wave, are added up."""
        before = self.seconds
        yield
        self._timings[step] = round(self._timings.get(step, 0) + self.seconds - before, 3)

    def finish(self, failure: str | None, settled: dict[str, Any], **facts: Any) -> dict[str, Any]:
        """`settled` holds the options that were left open, and that the job decided."""
        return {
            **self._head,
            "status": "failed" if failure else "done",
            "error": failure,
            "started": self._started,
            "finished": now(),
            "options": self._options | settled,
            "timings": {**self._timings, "total": round(self.seconds, 3)},
            **facts,
        }
