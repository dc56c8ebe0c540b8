"""Times whole processes, and keeps the inputs that the benchmark's sections share."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
Command = Sequence[object]


class Measure(NamedTuple):
    """`peak` is the most resident memory of any one process, in MB."""

    seconds: float
    peak: float


def titlecore(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "pipelines", *arguments]


def start(command: Command) -> subprocess.Popen[bytes]:
    return subprocess.Popen(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL)


def measure(command: Command, clock: str = "wall") -> Measure:
    began = time.perf_counter()
    process = start(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed with status {process.returncode}: {' '.join(map(str, command))}")
    seconds = time.perf_counter() - began if clock == "wall" else usage.ru_utime + usage.ru_stime
    return Measure(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


class Input(NamedTuple):
    path: Path
    characters: int


@dataclass
class Bench:
    text: list[str]
    catalogues: list[str]
    labelled: list[str]
    headlines: list[str]
    work: Path
    summaries: int
    runs: int
    clock: str = "wall"

    @property
    def out(self) -> Path:
        """Where a measured command writes. It is cleared before each."""
        return self.work / "out"

    def input(self, kind: str, count: int, seed: int = 1) -> Input:
        """Made once, in another process, since a child starts with its parent's peak memory."""
        path = self.work / "inputs" / f"{kind}-{count}-{seed}.jsonl"
        size = path.with_suffix(".characters")
        if not size.exists():
            sources = self.headlines if kind == "headlines" else self.text
            measure([sys.executable, "-m", "benchmarks.corpus", kind, count, seed, path, *sources])
        return Input(path, int(size.read_text()))

    def model(self, name: str) -> Path:
        """Trained on the real text: `tagging` or `headlining`. An up-to-date one costs nothing."""
        flags = [f"--catalogue={each}" for each in self.catalogues] + [
            f"--labelled={each}" for each in self.labelled
        ]
        inputs = [*self.text, *flags] if name == "tagging" else self.headlines
        measure(titlecore("train", *inputs, "--model", self.work / name, "-q"))
        return self.work / name

    def job(self, command: str, path: Path, *more: object, workers: int = 1) -> list[object]:
        target = "--model" if command in ("count", "train") else "-o"
        return titlecore(command, path, target, self.out, "--workers", workers, "-q", *more)

    def medians(
        self, commands: Mapping[str, Command], prepare: Callable[[], object] | None = None
    ) -> dict[str, Measure]:
        """The commands take turns, so that a change in the machine's load falls on all alike."""
        found: dict[str, list[Measure]] = {name: [] for name in commands}
        for _ in range(self.runs):
            for name, command in commands.items():
                shutil.rmtree(self.out, ignore_errors=True)
                if prepare:
                    prepare()
                found[name].append(measure(command, self.clock))
                print(
                    f"  {name}: {found[name][-1].seconds:.1f} s, {found[name][-1].peak:.0f} MB",
                    file=sys.stderr,
                )
        return {
            name: Measure(*map(statistics.median, zip(*runs, strict=True))) for name, runs in found.items()
        }
