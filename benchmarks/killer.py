"""Runs titlecore commands in real processes, and kills them at a chosen point.

One server imports everything once and forks for each command, so a run costs little more than its work.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

KILLED = -signal.SIGKILL


class Run(NamedTuple):
    """`changes` are the files that the launching process wrote, renamed or removed, in order."""

    status: int
    said: str
    changes: list[str]
    seconds: float


class Killer:
    """`constants` are set before each command, by their full names."""

    def __init__(self, server: subprocess.Popen[str]) -> None:
        self._server = server
        self.constants: dict[str, int] = {}

    def run(
        self, words: Sequence[object], folder: object = ".", *, change: int = 0, seconds: float | None = None
    ) -> Run:
        """Runs in `folder`. SIGKILL comes just before the nth `change` to a file, or after `seconds`."""
        assert self._server.stdin and self._server.stdout
        order = [list(map(str, words)), os.path.abspath(str(folder)), change, seconds, self.constants]
        print(json.dumps(order), file=self._server.stdin, flush=True)
        return Run(*json.loads(self._server.stdout.readline()))


@contextlib.contextmanager
def killer() -> Iterator[Killer]:
    command, root = [sys.executable, "-m", "benchmarks.killer"], Path(__file__).parents[1]
    with subprocess.Popen(
        command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield Killer(server)


def _child(words: list[str], folder: str, change: int, said: int, log: int) -> None:
    from pipelines import cli

    launcher, changes = os.getpid(), 0

    def hook(event: str, arguments: Any) -> None:
        nonlocal changes
        is_write = event == "open" and isinstance(arguments[0], int) and "w" in (arguments[1] or "")
        path = str(arguments[event == "os.rename"]) if event in ("os.rename", "os.remove") else ""
        if (is_write or (path and "__pycache__" not in path)) and os.getpid() == launcher:
            os.write(log, os.fsencode(path) + b"\n")
            if (changes := changes + 1) == change:
                os.killpg(0, signal.SIGKILL)

    status = 1
    try:
        os.setpgid(0, 0)
        os.chdir(folder)
        os.dup2(said, 1)
        os.dup2(said, 2)
        sys.addaudithook(hook)
        status = cli.main(words)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def _run(words: list[str], folder: str, change: int, seconds: float | None) -> Run:
    with tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as log:
        began = time.monotonic()
        if not (child := os.fork()):
            _child(words, folder, change, said.fileno(), log.fileno())
        if seconds is not None:
            time.sleep(seconds)
            os.kill(child, signal.SIGKILL)  # The launcher alone, whose workers must then end by themselves.
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        said.seek(0)
        log.seek(0)
        told, changes = (each.read().decode(errors="replace") for each in (said, log))
    return Run(status, told, changes.splitlines(), time.monotonic() - began)


def _serve() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from pipelines.runners.startup import import_beam

    import_beam()
    import pipelines.commands.count
    import pipelines.commands.index
    import pipelines.commands.score
    import pipelines.runners.local.engine  # noqa: F401
    import titlecore

    titlecore.load().headline("她主演的電影《臥虎藏龍》改編自同名小說。")  # Loads most of the compiled code.
    for line in sys.stdin:
        *order, constants = json.loads(line)
        with contextlib.ExitStack() as exits:
            for name, value in constants.items():
                exits.enter_context(mock.patch(name, value))
            print(json.dumps(_run(*order)), flush=True)


if __name__ == "__main__":
    _serve()
