"""`--runner direct`: Beam's FnApiRunner, with worker processes of our own.

Beam's own multi-process mode opens unauthenticated ports on every interface, starts new workers for each
pipeline, and hangs when one is killed. Here the same Fn API requests travel through pipes.
"""

import contextlib
import functools
import heapq
import itertools
import pickle
import zlib
from collections.abc import Iterator, Sequence
from tempfile import gettempdir
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_fn_api_pb2, beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.fn_api_runner.worker_handlers import (
    ControlFuture,
    EmbeddedWorkerHandler,
    WorkerHandler,
)
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.runners.worker import data_plane

from pipelines.runners.local.pool import WorkerPool, WorkerProcess
from pipelines.runners.local.worker import drain, fill
from pipelines.runners.options import RunnerOptions
from pipelines.runners.stock import Build, StockEngine
from titlecore.storage import LOCAL


def pack_lanes(weights: Sequence[int], count: int) -> list[list[int]]:
    """Deals positions out to `count` lanes of about equal weight, heaviest first. Each lane is in order."""
    lanes: list[list[int]] = [[] for _ in range(count)]
    loads = [(0, lane) for lane in range(count)]
    for position in sorted(range(len(weights)), key=lambda position: -weights[position]):
        load, lane = loads[0]
        lanes[lane].append(position)
        heapq.heapreplace(loads, (load + max(weights[position], 1), lane))
    return [sorted(lane) for lane in lanes]


def _packed(items: list[Any]) -> bytes:
    """Beam passes whatever a function holds through bzip2, which is slow on a long list of files."""
    return zlib.compress(pickle.dumps(items), 1)


def _unpacked(lane: bytes) -> Any:
    return pickle.loads(zlib.decompress(lane))


def _deal(pipeline: Any, lanes: list[bytes]) -> Any:
    """The items of the packed `lanes`. The runner deals keys out in turn, so each worker gets one lane."""
    start = pipeline | "Start" >> beam.Impulse()
    if len(lanes) == 1:
        return start | "Items" >> beam.FlatMap(lambda _: _unpacked(lanes[0])).with_output_types(Any)
    return (
        start
        | "Lanes" >> beam.FlatMap(lambda _: enumerate(lanes)).with_output_types(tuple[int, bytes])
        | "Deal" >> beam.GroupByKey()
        | "Items" >> beam.FlatMap(lambda group: _unpacked(next(iter(group[1])))).with_output_types(Any)
    )


class _CachedOptions(PipelineOptions):
    """Beam asks for a view several times for each step, and builds a parser for each. Views share values."""

    view_as = functools.lru_cache(PipelineOptions.view_as)


class _PipeHandler(EmbeddedWorkerHandler):
    """Beam's in-memory worker handler, except that the worker is in another process."""

    def __init__(self, pool: WorkerPool, worker: WorkerProcess, state: Any, info: Any, stages: Any) -> None:
        WorkerHandler.__init__(self, self, data_plane.InMemoryDataChannel(), state, info)
        self.control_conn, self.data_conn = self, self.data_plane_handler
        self._pool, self._process, self._stages = pool, worker, stages

    def push(self, request: Any) -> Any:
        request.instruction_id = instruction = request.instruction_id or "control"
        stage = None
        if request.HasField("process_bundle"):
            stage = self._stages.get_process_bundle_descriptor(request.process_bundle).SerializeToString()
        far_end = self.data_conn.inverse()
        message = ("execute", request.SerializeToString(), stage, drain(far_end, instruction))
        response, outputs = self._pool.call(self._process, *message, state=self.state)
        fill(far_end, instruction, outputs)
        return ControlFuture(instruction, beam_fn_api_pb2.InstructionResponse.FromString(response))

    def stop_worker(self) -> None:
        """The pool owns the process."""


@contextlib.contextmanager
def _handled_by(pool: WorkerPool, workers: Sequence[WorkerProcess], job: Any) -> Iterator[None]:
    """Sends the bundles of the pipeline whose provision info is `job` to `workers`, if there are any.

    This borrows the embedded environment, the only one for which FnApiRunner opens no port.
    """
    turns = itertools.cycle(workers)
    register = WorkerHandler.register_environment(python_urns.EMBEDDED_PYTHON, None)

    def make_handler(payload: None, state: Any, info: Any, stages: Any) -> Any:
        if info is not job or not workers:
            return EmbeddedWorkerHandler(payload, state, info, stages)
        return _PipeHandler(pool, next(turns), state, info, stages)

    register(make_handler)
    try:
        yield
    finally:
        register(EmbeddedWorkerHandler)


class DirectEngine(StockEngine):
    def __init__(self, options: RunnerOptions) -> None:
        self._options = options
        self._pool = WorkerPool()

    def start(self, items: int) -> None:
        if (width := min(self._options.slots, items)) > 1:
            self._pool.grow(width)

    def run(self, items: Sequence[Any], weights: Sequence[int], build: Build) -> None:
        self.start(len(items))
        workers = self._pool.workers
        width = len(workers) or 1
        options = _CachedOptions([*self._options.beam_args, f"--direct_num_workers={width}"])
        values = options.get_all_options(drop_default=True)
        encoded = JobServiceHandle.encode_pipeline_options(values)
        job = fn_runner.ExtendedProvisionInfo(beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded))
        pipeline = beam.Pipeline(fn_runner.FnApiRunner(provision_info=job), options)
        lanes = [_packed([items[position] for position in lane]) for lane in pack_lanes(weights, width)]
        build(_deal(pipeline, lanes))
        for worker in workers:
            self._pool.call(worker, "begin_pipeline", values)
        with _handled_by(self._pool, workers, job):
            pipeline.run().wait_until_finish()
        for worker in workers:
            self._pool.call(worker, "end_pipeline")

    def close(self) -> None:
        self._pool.close()


def try_out(options: RunnerOptions) -> None:
    """Raises unless a shuffle and a side input cross the pipes."""
    with contextlib.closing(DirectEngine(options)) as engine:
        found = engine.collect([1, 2], [1, 1], lambda ns: ns | beam.CombineGlobally(sum), gettempdir(), LOCAL)
    if found != [3]:
        raise RuntimeError(f"1 and 2 came to {found}")
