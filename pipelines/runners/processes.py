"""What every child process of a job has in common."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import IO

import titlecore
from pipelines.runners import keeper, startup
from titlecore.storage import cache_folder

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def python_command(module: str, *arguments: str, call: str = "main()", lean: bool = True) -> list[str]:
    """Makes a `call` to a function of `module`, with this process's import path. `lean` runs `import_beam`.

    `python -m` would put the current folder first, where a user may have `pipelines/` or `transforms/`.
    """
    here = ("", os.getcwd())
    home = os.path.dirname(os.path.dirname(os.path.abspath(titlecore.__file__)))
    path = [entry for entry in sys.path if entry not in here or entry == home] + [home]
    prelude = f"from {startup.__name__} import import_beam; import_beam(); " if lean else ""
    program = f"import sys; sys.path[:] = {path!a}; {prelude}import {module} as module; module.{call}"
    return [sys.executable, "-P", "-c", program, *arguments]


def describe_exit(status: int) -> str:
    """`status` is as in `Popen.returncode`."""
    if status == -signal.SIGKILL:
        return "was killed (SIGKILL), perhaps for lack of memory"
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def new_log(name: str) -> str:
    os.makedirs(folder := os.path.join(cache_folder(), "logs"), exist_ok=True)
    return os.path.join(folder, f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log")


def last_output(log: IO[bytes], limit: int = 8192) -> str:
    size = os.fstat(log.fileno()).st_size
    return os.pread(log.fileno(), limit, max(0, size - limit)).decode(errors="replace").strip()


class Child:
    """A command that cannot outlive this process. Its output goes to `log`, or else to our own."""

    def __init__(
        self,
        command: Sequence[str],
        log: str | None,
        *,
        environment: Mapping[str, str] | None = None,
        folder: str | None = None,
    ) -> None:
        self.log = log
        with open(log, "ab") if log else contextlib.nullcontext() as output:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__, *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={**os.environ, **(environment or {})},
                cwd=folder,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        """Of the command's parent, which heads its process group."""
        return self._keeper.pid

    def status(self, *, wait: bool = False) -> int | None:
        """As `Popen.returncode`: None while it runs."""
        status = self._keeper.wait() if wait else self._keeper.poll()
        return 128 - status if status and 128 < status < 128 + signal.NSIG else status

    def epitaph(self) -> str:
        """How the command ended, with the line of its log that most likely says why."""
        ending = describe_exit(self.status(wait=True) or 0)
        if not self.log:
            return ending
        with open(self.log, "rb") as log:
            lines = [line for line in last_output(log).splitlines() if line and not line[0].isspace()]
        telling = [line for line in lines if "[ERROR]" in line][:1] or lines[-1:]
        return ": ".join([ending, *(line[:300] for line in telling)]) + f" (log: {self.log})"

    def stop(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._keeper.wait()
