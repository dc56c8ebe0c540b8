"""The direct runner's worker processes, as the launcher sees them."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any

from apache_beam.portability.api import beam_fn_api_pb2

from pipelines.runners import processes
from pipelines.runners.failures import UnexpectedError
from pipelines.runners.local.worker import serve
from titlecore.errors import TitlecoreError

_WATCH_SECONDS = 0.5


class WorkerProcess:
    def __init__(self, siblings: Sequence[WorkerProcess]) -> None:
        ours, theirs = socket.socketpair()
        self._pipe = Connection(ours.detach())
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._status: int | None = None
        self._calling, self._reaping = threading.Lock(), threading.Lock()
        # A fork saves importing Beam again, but a lock that another thread holds would stay held in it.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        with theirs:
            self.pid = self._fork(theirs.fileno(), siblings) if can_fork else self._spawn(theirs.fileno())

    def _fork(self, descriptor: int, siblings: Sequence[WorkerProcess]) -> int:
        launcher = os.getpid()
        if pid := os.fork():
            return pid
        try:
            gc.freeze()  # A collection would write to every inherited page, and so copy it.
            for worker in (self, *siblings):
                worker._pipe.close()
            for stream in (1, 2):
                os.dup2(self._output.fileno(), stream)
            sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="replace")  # noqa: SIM115
            serve(descriptor, launcher, from_main_thread=True)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _spawn(self, descriptor: int) -> int:
        from_main_thread = threading.current_thread() is threading.main_thread()
        call = f"serve(0, {os.getpid()}, {from_main_thread})"
        command = processes.python_command(serve.__module__, call=call)
        streams = {0: descriptor, 1: self._output.fileno(), 2: self._output.fileno()}
        actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in streams.items()]
        return os.posix_spawn(command[0], command, os.environ | processes.ONE_THREAD, file_actions=actions)

    def call(self, message: tuple[Any, ...], state: Any, team: Sequence[WorkerProcess]) -> Any:
        """Calls a method of the worker. Meanwhile serves it the runner's `state`, and watches its `team`."""
        with self._calling:
            try:
                self._pipe.send(message)
                while (reply := self._receive(team))[0] == "state":
                    _, method, (key, *arguments) = reply
                    result = getattr(state, method)(beam_fn_api_pb2.StateKey.FromString(key), *arguments)
                    self._pipe.send(result if method == "get_raw" else None)
            except (EOFError, OSError):
                raise self._death() from None
        if reply[0] == "failed":
            raise reply[1]
        return reply[1]

    def _receive(self, team: Sequence[WorkerProcess]) -> Any:
        while not self._pipe.poll(_WATCH_SECONDS):
            for worker in team:  # Nobody reads the pipe of one that has finished its bundle.
                if worker._has_ended():
                    raise worker._death()
        return self._pipe.recv()

    def _has_ended(self) -> bool:
        with self._reaping:
            if self._status is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
                self._status = os.waitstatus_to_exitcode(ended[1])
            return self._status is not None

    def _death(self) -> TitlecoreError:
        ending = processes.describe_exit(self.kill())
        return UnexpectedError(f"worker process {self.pid} {ending}", processes.last_output(self._output))

    def kill(self) -> int:
        """Returns the exit status, which is the process's own if it had already ended."""
        with self._reaping:
            if self._status is None:
                os.kill(self.pid, signal.SIGKILL)
                self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            return self._status

    def close(self) -> None:
        """For a worker that has been killed. A thread that is calling it finds that out first."""
        with self._calling:
            self._pipe.close()
            self._output.close()


class WorkerPool:
    """The first failure ends every worker, and is the one that all callers get."""

    def __init__(self) -> None:
        self.workers: list[WorkerProcess] = []
        self._failures: list[TitlecoreError] = []

    def grow(self, size: int) -> None:
        while len(self.workers) < size:
            self.workers.append(WorkerProcess(self.workers))

    def call(self, worker: WorkerProcess, *message: Any, state: Any = None) -> Any:
        if self._failures:
            raise self._failures[0]
        try:
            return worker.call(message, state, self.workers)
        except TitlecoreError as error:
            raise self._abort(error) from None

    def _abort(self, error: TitlecoreError) -> TitlecoreError:
        self._failures.append(error)
        for worker in self.workers:
            worker.kill()
        return self._failures[0]

    def close(self) -> None:
        """Workers hold nothing between pipelines, so there is no orderly exit to wait for."""
        self._abort(TitlecoreError("the workers were stopped"))
        for worker in self.workers:
            worker.close()
