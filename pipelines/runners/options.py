"""Where and how widely a job runs. `--help` imports this, so it loads nothing heavy."""

import contextlib
import math
import os
from dataclasses import dataclass
from pathlib import Path

from titlecore.errors import UsageError
from titlecore.given import option

RUNNERS = ("direct", "flink", "spark", "prism", "dataflow")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The cores that this process may run on, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # No such file, or a quota of "max".
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


@dataclass(frozen=True, kw_only=True)
class RunnerOptions:
    runner: str = option(
        "direct", "the engine that runs the job (default: direct, this machine)", choices=RUNNERS
    )
    workers: int | None = option(None, "worker processes, or slots on a cluster (default: all cores)", "N")
    job_server_jar: str | None = option(
        None, "Beam's Flink or Spark job server (default: found or fetched through Maven)", "FILE"
    )
    beam_args: tuple[str, ...] = option(
        (), "further Beam options; on the command line they follow --", "OPTION"
    )

    def __post_init__(self) -> None:
        if self.runner not in RUNNERS:
            raise UsageError(f"unknown runner {self.runner!r}; choose from {', '.join(RUNNERS)}")
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"--workers must be at least 1, not {self.workers}")
        if self.job_server_jar and self.runner not in ("flink", "spark"):
            raise UsageError("--job-server-jar needs --runner flink or --runner spark")
        object.__setattr__(self, "beam_args", tuple(self.beam_args))

    @property
    def slots(self) -> int:
        """How many splits are worked on at once."""
        return self.workers or usable_cores()
