"""An output folder. A split is finished once its manifest is in `.titlecore/`; nothing else counts."""

from __future__ import annotations

import contextlib
import os
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from titlecore import locks
from titlecore.corpus.listing import STATE_FOLDER
from titlecore.corpus.split_reader import Receipt
from titlecore.errors import TitlecoreError, UsageError
from titlecore.records import Row
from titlecore.results.schemas import FORMAT_VERSION
from titlecore.storage import LOCAL, UNFINISHED_PREFIX, FileSystem, absolute, is_url, join

_NAME = r"\d{5,}-[0-9a-f]{8}"
_RESULT = re.compile(rf"(?:part|rejects)-({_NAME})\.(?:jsonl|avro|parquet)")
_STATE = re.compile(rf"(split|examples|hashes)-({_NAME})\.(?:json|npy)")
_SUMMARIES = ("run.json", "sample.jsonl")


@dataclass(frozen=True)
class Finished:
    """A split's manifest. Its part has the rows of each receipt in turn, and so has its rejects file."""

    name: str
    receipts: list[Receipt]
    model_version: int | None = None
    method: str | None = None
    replaces: str | None = None
    part_bytes: int = 0


@dataclass(frozen=True)
class OutputFolder:
    path: str
    files: FileSystem = field(default=LOCAL, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", absolute(self.path).rstrip("/"))

    def state(self, name: str) -> str:
        return join(self.path, STATE_FOLDER, name)

    @property
    def scratch(self) -> str:
        return self.state("scratch")

    def part(self, name: str, extension: str) -> str:
        return join(self.path, f"part-{name}.{extension}")

    def rejects(self, name: str) -> str:
        return join(self.path, f"rejects-{name}.jsonl")

    def named(self, prefix: str) -> list[str]:
        return [path for path in self.files.children(self.path) if os.path.basename(path).startswith(prefix)]

    @staticmethod
    def new_name(number: int) -> str:
        return f"{number:05d}-{uuid.uuid4().hex[:8]}"

    def job(self) -> dict[str, Any] | None:
        """What the results here were made with."""
        return self._versioned(self.state("job.json")) if self.files.info(self.state("job.json")) else None

    def run(self) -> dict[str, Any]:
        """`run.json`, which only a job that came to its end has."""
        if not self.files.info(path := join(self.path, "run.json")):
            cause = "its job has not finished" if self.job() else "it is no job's output"
            raise UsageError(f"{self.path} has no run.json: {cause}")
        return self._versioned(path)

    def _versioned(self, path: str) -> dict[str, Any]:
        try:
            stored = dict(self.files.read_json(path))
            if stored["format_version"] > FORMAT_VERSION:
                raise TitlecoreError(
                    f"{path} is of a newer format than this titlecore reads; upgrade titlecore"
                )
        except (ValueError, TypeError, KeyError) as error:
            raise TitlecoreError(f"{path} is damaged, or is not titlecore's: {error}") from error
        return stored

    @contextlib.contextmanager
    def writing(self, job: dict[str, Any], *, overwrite: bool) -> Iterator[None]:
        """Holds the folder for `job`, which is all that its rows depend on but the inputs."""
        if not is_url(self.path) and os.path.isfile(self.path):
            raise UsageError(f"the output {self.path} is a file, and must be a folder")
        ours = bool(self.files.info(self.state("job.json")))
        for path in self.files.children(self.path):
            name = os.path.basename(path)
            clashes = name.startswith(("part-", "rejects-")) or name in _SUMMARIES
            if clashes and not (ours and (_RESULT.fullmatch(name) or name in _SUMMARIES)):
                raise UsageError(
                    f"{path} is no part of an earlier job's results; move it, or choose another folder"
                )
        with locks.sole_writer(self.state("lock"), f"the output {self.path}"):
            job = {"format_version": FORMAT_VERSION, **job}
            before = None if overwrite else self.job()
            # A job that was stopped before it finished anything has no results to protect.
            has_results = self._manifests() or self.files.info(join(self.path, "run.json"))
            if overwrite or (before != job and not has_results):
                self.keep_only([])
            elif differences := [name for name in job if (before or {}).get(name) != job[name]]:
                raise UsageError(
                    f"{self.path} holds results made with other settings "
                    f"({', '.join(differences)}), which are "
                    "never mixed. Pass --overwrite to replace them, or choose another folder"
                )
            if before != job:
                self.files.write_json(self.state("job.json"), job, indent=True)
            try:
                yield
            finally:
                with contextlib.suppress(OSError):
                    self.files.delete_folder(self.scratch)

    def _manifests(self) -> list[str]:
        paths = self.files.children(join(self.path, STATE_FOLDER))
        return [
            path
            for path in paths
            if (found := _STATE.fullmatch(os.path.basename(path))) and found[1] == "split"
        ]

    def finished(self, extension: str) -> list[Finished]:
        """The splits whose manifest is there and whose part is whole, in order."""
        found = []
        for path in self._manifests():
            with contextlib.suppress(ValueError, KeyError, TypeError):  # A damaged one is simply done again.
                stored = self.files.read_json(path)
                found.append(
                    Finished(**{**stored, "receipts": list(map(Receipt.from_json, stored["receipts"]))})
                )
        replaced = {each.replaces for each in found}
        return [
            each
            for each in found
            if each.name not in replaced and self._size(each, extension) == each.part_bytes
        ]

    def _size(self, split: Finished, extension: str) -> int:
        found = self.files.info(self.part(split.name, extension))
        return found.size if found else -1

    def commit(self, finished: Finished, extension: str, examples: list[Row]) -> None:
        finished = replace(finished, part_bytes=self._size(finished, extension))
        self.files.write_json(self.state(f"examples-{finished.name}.json"), examples)
        self.files.write_json(self.state(f"split-{finished.name}.json"), finished)

    def examples(self, name: str) -> list[Row]:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return list(self.files.read_json(self.state(f"examples-{name}.json")))
        return []

    def keep_only(self, kept: list[Finished]) -> None:
        """Deletes `run.json`, and every file of ours that belongs to no split of `kept`; manifests first."""
        names = {each.name for each in kept}
        for name in _SUMMARIES:
            self.files.delete(join(self.path, name))
        for path in [
            *reversed(self.files.children(join(self.path, STATE_FOLDER))),
            *self.files.children(self.path),
        ]:
            base = os.path.basename(path)
            found = _STATE.fullmatch(base) or _RESULT.fullmatch(base)
            if base.startswith(UNFINISHED_PREFIX) or (found and found.groups()[-1] not in names):
                self.files.delete(path)
        self.files.delete_folder(self.scratch)
