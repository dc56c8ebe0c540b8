"""Inside a worker process of the direct runner: Beam's own SDK worker, fed through a pipe.

The launcher sends a tuple and waits for one of these:
    ("done", result)
    ("failed", TitlecoreError)
    ("state", method, arguments)    a side input or state is wanted; the launcher answers, and waits again
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
import time
import types
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

from apache_beam.internal import pickler
from apache_beam.options.value_provider import RuntimeValueProvider
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import sdk_worker
from apache_beam.transforms import core
from threadpoolctl import threadpool_limits

from pipelines.runners import failures
from pipelines.runners.processes import ONE_THREAD

# What a data channel holds: (transform, timer family or None for data, encoded elements).
Chunk = tuple[str, str | None, bytes]

_PR_SET_PDEATHSIG = 1

_inspect = core.get_function_args_defaults
_inspected: dict[Any, Any] = {}


def _inspect_once(method: Any) -> Any:
    """Beam reads the signature of every method that a DoFn inherits, eight times for each step."""
    if not (isinstance(method, types.MethodType) and method.__module__.startswith("apache_beam")):
        return _inspect(method)
    if method.__func__ not in _inspected:
        _inspected[method.__func__] = _inspect(method)
    return _inspected[method.__func__]


core.get_function_args_defaults = _inspect_once


def drain(channel: Any, instruction: str) -> list[Chunk]:
    return [
        (each.transform_id, None, each.data)
        if isinstance(each, beam_fn_api_pb2.Elements.Data)
        else (each.transform_id, each.timer_family_id, each.timers)
        for each in channel.input_elements(instruction, [])
    ]


def fill(channel: Any, instruction: str, chunks: list[Chunk]) -> None:
    for transform, timer_family, content in chunks:
        if timer_family is None:
            stream = channel.output_stream(instruction, transform)
        else:
            stream = channel.output_timer_stream(instruction, transform, timer_family)
        stream.write(content)
        stream.close()


class _LauncherState(sdk_worker.StateHandler):
    """Side inputs and state, which the runner keeps."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def _ask(self, method: str, key: Any, *arguments: Any) -> Any:
        self._pipe.send(("state", method, (key.SerializeToString(), *arguments)))
        return self._pipe.recv()

    def get_raw(self, state_key: Any, continuation_token: bytes | None = None) -> Any:
        return self._ask("get_raw", state_key, continuation_token)

    def append_raw(self, state_key: Any, data: bytes) -> Any:
        self._ask("append_raw", state_key, data)
        return sdk_worker._Future.done()

    def clear(self, state_key: Any) -> Any:
        self._ask("clear", state_key)
        return sdk_worker._Future.done()

    @contextlib.contextmanager
    def process_instruction_id(self, bundle_id: str) -> Iterator[None]:
        yield

    def done(self) -> None:
        pass


class _Worker:
    """The methods that the launcher calls. The process, and what it has loaded, outlasts each pipeline."""

    def __init__(self, pipe: Connection) -> None:
        self._state = _LauncherState(pipe)

    def begin_pipeline(self, values: dict[str, Any]) -> None:
        RuntimeValueProvider.set_runtime_options(values)
        pickler.set_library(values.get("pickle_library", "default"))
        self._stages = worker_handlers.WorkerHandlerManager({}, None)
        self._handler = worker_handlers.EmbeddedWorkerHandler(None, self._state, None, self._stages)

    def execute(self, encoded: bytes, stage: bytes | None, inputs: list[Chunk]) -> tuple[bytes, list[Chunk]]:
        request = beam_fn_api_pb2.InstructionRequest.FromString(encoded)
        if stage:
            descriptor = beam_fn_api_pb2.ProcessBundleDescriptor.FromString(stage)
            self._stages.register_process_bundle_descriptor(descriptor)
        fill(self._handler.data_conn, request.instruction_id, inputs)
        response = self._handler.push(request).get()
        return response.SerializeToString(), drain(self._handler.data_conn, request.instruction_id)

    def end_pipeline(self) -> None:
        self._handler.stop_worker()


def _die_with(launcher: int, *, at_once: bool) -> None:
    """`at_once` asks Linux, which acts when the starting *thread* ends. Otherwise a thread watches."""
    if at_once and sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == launcher:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def serve(descriptor: int, launcher: int, from_main_thread: bool) -> None:
    """Answers the launcher until it closes the pipe, and then ends the process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the launcher's to handle.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _die_with(launcher, at_once=from_main_thread)
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)  # For the libraries that were loaded before a fork.
    pipe = Connection(descriptor)
    worker = _Worker(pipe)
    while True:
        try:
            method, *arguments = pipe.recv()
        except EOFError:
            os._exit(0)
        try:
            pipe.send(("done", getattr(worker, method)(*arguments)))
        except Exception as error:
            pipe.send(("failed", failures.from_exception(error)))
