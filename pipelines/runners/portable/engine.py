"""`--runner flink` and `--runner spark`: pipelines submitted through Beam's Job API."""

from __future__ import annotations

import contextlib
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions, PortableOptions
from apache_beam.runners.portability.portable_runner import PortableRunner
from apache_beam.runners.runner import PipelineState

from pipelines.runners import failures
from pipelines.runners.options import RunnerOptions
from pipelines.runners.portable import masters
from pipelines.runners.portable.job_server import JobServer, cluster_master, engine_flags
from pipelines.runners.portable.worker_pool import WorkerPoolServer
from titlecore.errors import TitlecoreError, UsageError
from titlecore.storage import is_url

_CONNECT_SECONDS = 30
_CANCEL_SECONDS = 5


def _flags(options: RunnerOptions) -> list[str]:
    """Our defaults come first, so that the user's options win."""
    # No task then waits on another, so a job outlasts a lost slot, and no idle task holds a worker.
    staged = ["--execution_mode_for_batch=BATCH_FORCED"] if options.runner == "flink" else []
    return [
        *engine_flags(options),
        *staged,
        f"--sdk_worker_parallelism={options.slots}",  # The most workers on one node; they start on demand.
        "--load_balance_bundles",  # Otherwise two slots may share one worker, and so one core.
        "--environment_cache_millis=60000",  # Keeps a worker, and its model, from one stage to the next.
        "--experiments=disable_logging_submission_environment",  # Spares a `pip freeze` for each pipeline.
        *options.beam_args,
    ]


class PortableEngine:
    def __init__(self, options: RunnerOptions, paths: Sequence[str], new_log: Callable[[str], str]) -> None:
        self._runner, self._new_log = options.runner, new_log
        self._beam_options = PipelineOptions(_flags(options))
        self._portable = self._beam_options.view_as(PortableOptions)
        self._environment = self._portable.environment_type or ""
        self._master = cluster_master(options.runner, self._beam_options)
        if self._master and not self._environment:
            raise UsageError(
                "a cluster needs to be told where its Python workers run: after `--`, pass "
                "--environment_type=EXTERNAL --environment_config=localhost:50000, or another environment"
            )
        local = [path for path in paths if not is_url(path)]
        if self._environment == "DOCKER" and local:
            raise UsageError(
                f"{local[0]}: workers in containers cannot reach a local path; use a URL such as s3://, "
                "or another --environment_type"
            )
        self._job_server = None if self._portable.job_endpoint else JobServer(options, self._beam_options)
        self._pool: WorkerPoolServer | None = None
        self._started = self._running = False
        named = self._beam_options.view_as(GoogleCloudOptions)  # Every runner's `job_name` is in this group.
        self._name = named.job_name = f"{named.job_name or 'titlecore'}-{uuid.uuid4().hex[:12]}"

    def start(self, items: int) -> None:
        if self._started:
            return
        self._started = True
        if self._job_server:
            if self._master:
                masters.check_reachable(self._runner, self._master)
            self._portable.job_endpoint = self._job_server.start(self._new_log(self._runner))
        endpoint = self._portable.job_endpoint
        with grpc.insecure_channel(endpoint) as channel:
            patience = min(_CONNECT_SECONDS, self._portable.job_server_timeout)
            try:
                grpc.channel_ready_future(channel).result(timeout=patience)
            except grpc.FutureTimeoutError:
                raise TitlecoreError(f"no job server answered at {endpoint} within {patience} s") from None
        if self._environment in ("", "LOOPBACK"):
            self._pool = WorkerPoolServer(self._new_log("workers"))
            self._portable.environment_type = "EXTERNAL"
            self._portable.environment_config = self._pool.address

    def run(self, items: Sequence[Any], weights: Sequence[int], build: Callable[[Any], object]) -> None:
        self.start(len(items))
        self._check()
        pipeline = beam.Pipeline(PortableRunner(), self._beam_options)
        # The engines deal a reshuffle out in turn, so sorted items give slots about equal weights.
        order = sorted(range(len(items)), key=lambda position: -weights[position])
        build(
            pipeline
            | "Plan" >> beam.Create([pickle.dumps(items[each]) for each in order], reshuffle=False)
            | "Deal" >> beam.Reshuffle()
            | "Items" >> beam.Map(_unpack).with_output_types(Any)
        )
        self._running = True
        try:
            self._wait(pipeline.run())
        except grpc.RpcError as error:
            time.sleep(0.5)  # A dying JVM closes its sockets first.
            self._check()
            raise TitlecoreError(
                f"the job server at {self._portable.job_endpoint}: {error.details()}"
            ) from None
        if self._pool:
            self._pool.stop_workers()

    def _wait(self, job: Any) -> None:
        """Polls, since an engine may wait for ever on a worker that has died."""
        try:
            while not PipelineState.is_terminal(state := job.state):
                self._check()
                time.sleep(0.1)
        except BaseException:
            _cancel(job)
            raise
        self._running = False
        if state != PipelineState.DONE:
            try:
                job.wait_until_finish()
            except RuntimeError as error:
                raise failures.from_report(str(error)) from None
            raise TitlecoreError(f"the job ended in state {state}")

    def _check(self) -> None:
        for part in (self._job_server, self._pool):
            if part:
                part.check()

    def close(self) -> None:
        for part in (self._pool, self._job_server):
            if part:
                part.close()
        # Only now, when no submission can be under way. A Spark job ends with its driver, the job server.
        left = self._running and self._runner == "flink"
        if left and self._master and not masters.cancel_flink_job(self._master, self._name):
            print(f"titlecore: cancel the job {self._name} at {self._master}, if it runs", file=sys.stderr)


def _unpack(item: bytes) -> Any:
    return pickle.loads(item)


def _cancel(job: Any) -> None:
    """For a job server that is not ours. The request has no time limit of its own."""

    def ask() -> None:
        with contextlib.suppress(grpc.RpcError):
            job.cancel()

    request = threading.Thread(target=ask, daemon=True)
    request.start()
    request.join(_CANCEL_SECONDS)
