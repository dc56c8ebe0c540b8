"""What every child process of a job has in common."""

from __future__ import annotations

import os
import signal
import sys
from typing import IO

import titlecore

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs `module.main()` with this process's import path.

    `python -m` would put the current folder first, where a user may have `pipelines/` or `transforms/`.
    """
    here = ("", os.getcwd())
    home = os.path.dirname(os.path.dirname(os.path.abspath(titlecore.__file__)))
    path = [entry for entry in sys.path if entry not in here or entry == home] + [home]
    program = f"import sys; sys.path[:] = {path!a}; from {module} import main; main()"
    return [sys.executable, "-P", "-c", program, *arguments]


def describe_exit(status: int) -> str:
    """`status` is as in `Popen.returncode`."""
    if status == -signal.SIGKILL:
        return "was killed (SIGKILL), perhaps for lack of memory"
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def last_output(log: IO[bytes], limit: int = 8192) -> str:
    size = os.fstat(log.fileno()).st_size
    return os.pread(log.fileno(), limit, max(0, size - limit)).decode(errors="replace").strip()
