"""The files of an output folder. Its ledger says which of them count."""

import contextlib
import os
import re
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from titlecore import locks, run_file
from titlecore.corpus.listing import PARTS_LIST, STATE_FOLDER
from titlecore.errors import TitlecoreError, UsageError
from titlecore.records import Row
from titlecore.results import schemas
from titlecore.storage import LOCAL, UNFINISHED_PREFIX, FileSystem, absolute, is_url, join

FORMAT_VERSION = 2  # Of the state in `.titlecore/`. That of the rows and of `run.json` is in `schemas`.

_NAME = r"\d{5,}-[0-9a-f]{8}"
_RESULT = re.compile(rf"(part|rejects)-({_NAME})\.(?:jsonl|avro|parquet)")
_STATE_KINDS = "split|examples|hashes|duplicates|works|names|days|mentions|folds"
_STATE = re.compile(rf"({_STATE_KINDS})-({_NAME})\.(?:json|npy|avro|parquet)")
SUMMARIES = ("run.json", "sample.jsonl")


@dataclass(frozen=True)
class OutputFolder:
    """`extension` is that of the parts which a job writes here."""

    path: str
    files: FileSystem = field(default=LOCAL, compare=False)
    extension: str = "jsonl"

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", absolute(self.path).rstrip("/"))

    def state(self, name: str) -> str:
        return join(self.path, STATE_FOLDER, name)

    @property
    def scratch(self) -> str:
        return self.state("scratch")

    @property
    def progress(self) -> str:
        return join(self.scratch, "progress")

    def part(self, name: str, kind: str = "rows") -> str:
        """`kind` is `rows`, or one of the files that `--dedup` adds: `duplicates` or `hashes`."""
        if kind == "rows":
            return join(self.path, f"part-{name}.{self.extension}")
        return self.state(f"{kind}-{name}.{'npy' if kind == 'hashes' else 'avro'}")

    def rejects(self, name: str) -> str:
        return join(self.path, f"rejects-{name}.jsonl")

    def manifest(self, name: str) -> str:
        return self.state(f"split-{name}.json")

    def named(self, prefix: str) -> list[str]:
        return [path for path in self.files.children(self.path) if os.path.basename(path).startswith(prefix)]

    @staticmethod
    def new_name(number: int) -> str:
        return f"{number:05d}-{uuid.uuid4().hex[:8]}"

    @staticmethod
    def number(name: str) -> int:
        return int(name.partition("-")[0])

    def job(self) -> dict[str, Any] | None:
        """What the results here were made with."""
        path = self.state("job.json")
        return self._versioned(path, FORMAT_VERSION) if self.files.info(path) else None

    def is_of(self, command: str) -> bool:
        return (self.job() or {}).get("command") == command

    @property
    def has_ended(self) -> bool:
        """Whether the last job came to its end, which is when it writes `run.json`."""
        return bool(self.files.info(join(self.path, "run.json")))

    def run(self, *, with_files: bool = True) -> dict[str, Any]:
        """The `run.json` of the last job that came to its end. Its parts are all still there."""
        return self._versioned(self._run_path(), schemas.FORMAT_VERSION, None if with_files else "warnings")

    def named_by_the_last_run(self) -> set[str]:
        """The names of those parts, if there is such a job and its record is sound."""
        with contextlib.suppress(TitlecoreError, KeyError, TypeError):
            splits = self.run(with_files=False)["splits"]
            return {each["part"].removeprefix("part-").partition(".")[0] for each in splits}
        return set()

    def _run_path(self) -> str:
        for path in (join(self.path, "run.json"), self.state("last-run.json")):
            if self.files.info(path):
                return path
        cause = "its job has not finished" if self.job() else "it is no job's output"
        raise UsageError(f"{self.path} has no run.json: {cause}")

    def _versioned(self, path: str, newest: int, last: str | None = None) -> dict[str, Any]:
        """With the `last` field that is needed, it is read as `run_file.read` does."""
        try:
            stored = run_file.read(path, last, self.files) if last else dict(self.files.read_json(path))
            if stored["format_version"] > newest:
                raise newer_format(path)
        except (ValueError, TypeError, KeyError) as error:
            raise DamagedState(f"{path} is damaged, or is not titlecore's: {error}") from error
        return stored

    def examples(self, name: str) -> list[Row]:
        """They only feed the report, so damage to them costs nothing else."""
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            found = self.files.read_json(self.state(f"examples-{name}.json"))
            return [{**each, "rank": list(map(int, each["rank"])), "slice": each["slice"]} for each in found]
        return []

    def write_examples(self, name: str, examples: list[Row]) -> None:
        self.files.write_json(self.state(f"examples-{name}.json"), examples, sync=False)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the folder for one job, unless files that are not ours are in the way."""
        if not is_url(self.path) and os.path.isfile(self.path):
            raise UsageError(f"the output {self.path} is a file, and must be a folder")
        ours = any(self.files.info(self.state(name)) for name in ("job.json", "ledger.jsonl"))
        for path in self.files.children(self.path):
            name = os.path.basename(path)
            clashes = name.startswith(("part-", "rejects-")) or name in SUMMARIES
            if clashes and not (ours and (_RESULT.fullmatch(name) or name in SUMMARIES)):
                raise UsageError(
                    f"{path} is no part of an earlier job's results; move it, or choose another folder"
                )
        with locks.sole_writer(self.state("lock"), f"the output {self.path}"):
            self.files.delete_folder(self.scratch)
            try:
                yield
            finally:
                with contextlib.suppress(OSError):
                    self.files.delete_folder(self.scratch)

    def begin(self) -> None:
        """Takes `run.json` away, since the folder is unfinished until the job writes a new one."""
        if self.has_ended:
            self.files.move(join(self.path, "run.json"), self.state("last-run.json"))

    def publish(self, run: dict[str, Any], names: Collection[str], retired: Collection[str]) -> None:
        """Ends a job whose files have these `names`. Earlier ones go only once no summary names them."""
        run_file.write(self.state("last-run.json"), run, self.files)
        parts = [each["part"] for each in run.get("splits", ())]
        self.files.write_json(self.state(PARTS_LIST), {"parts": parts, "retired": list(retired)})
        self.delete(path for path, kind, name in self.contents() if name not in names or kind == "split")
        self.files.move(self.state("last-run.json"), join(self.path, "run.json"))

    def contents(self) -> Iterator[tuple[str, str, str]]:
        """The path, the kind and the name of each file that a split wrote. An unfinished one has neither."""
        for folder, pattern in ((join(self.path, STATE_FOLDER), _STATE), (self.path, _RESULT)):
            for path in self.files.children(folder):
                if found := pattern.fullmatch(base := os.path.basename(path)):
                    yield path, found[1], found[2]
                elif base.startswith(UNFINISHED_PREFIX):
                    yield path, "", ""

    def delete(self, paths: Iterable[str]) -> None:
        for path in list(paths):
            self.files.delete(path)

    def aside(self, path: str) -> str:
        """Another name for a part, which neither a job nor `part-*` takes for results."""
        return join(self.path, f"set-aside-{os.path.basename(path)}")


class DamagedState(TitlecoreError):
    """A file that describes the results cannot be read."""


def newer_format(path: str) -> TitlecoreError:
    return TitlecoreError(f"{path} is of a newer format than this titlecore reads; upgrade titlecore")
