"""Pipelines submitted through Beam's Job API, to a job server and workers that end with the command."""

import sys
import time
from collections.abc import Sequence
from typing import Any

import grpc
from apache_beam.options.pipeline_options import PortableOptions
from apache_beam.runners import PipelineState

from pipelines.runners.options import RunnerOptions
from pipelines.runners.portable import masters
from pipelines.runners.portable.job_server import JobServer, PrismServer, cluster_master, engine_flags
from pipelines.runners.portable.worker_pool import WorkerPoolServer
from pipelines.runners.processes import new_log
from pipelines.runners.stock import Build, StockEngine
from titlecore.errors import TitlecoreError, UsageError

_CONNECT_SECONDS = 30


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


class PortableEngine(StockEngine):
    def __init__(self, options: RunnerOptions) -> None:
        super().__init__("PortableRunner", _flags(options))
        self._runner = options.runner
        self._portable = self._beam_options.view_as(PortableOptions)
        self._environment = self._portable.environment_type or ""
        self._master = cluster_master(options.runner, self._beam_options)
        if self._master and not self._environment:
            raise UsageError(
                "a cluster needs to be told where its Python workers run: after `--`, pass "
                "--environment_type=EXTERNAL --environment_config=localhost:50000, or another environment"
            )
        server = PrismServer if options.runner == "prism" else JobServer
        self._job_server = None if self._portable.job_endpoint else server(options, self._beam_options)
        self._pool: WorkerPoolServer | None = None
        self._started = self._running = False

    def start(self, items: int) -> None:
        if self._started:
            return
        self._started = True
        if self._job_server:
            if self._master:
                masters.check_reachable(self._runner, self._master)
            self._portable.job_endpoint = self._job_server.start(new_log(self._runner))
        endpoint = self._portable.job_endpoint
        with grpc.insecure_channel(endpoint) as channel:
            patience = min(_CONNECT_SECONDS, self._portable.job_server_timeout)
            try:
                grpc.channel_ready_future(channel).result(timeout=patience)
            except grpc.FutureTimeoutError:
                raise TitlecoreError(f"no job server answered at {endpoint} within {patience} s") from None
        if self._environment in ("", "LOOPBACK"):
            self._pool = WorkerPoolServer(new_log("workers"))
            self._portable.environment_type = "EXTERNAL"
            self._portable.environment_config = self._pool.address

    def run(self, items: Sequence[Any], weights: Sequence[int], build: Build) -> None:
        self.start(len(items))
        self._check()
        self._running = True
        try:
            super().run(items, weights, build)
        except grpc.RpcError as error:
            time.sleep(0.5)  # A dying JVM closes its sockets first.
            self._check()
            raise TitlecoreError(f"job server {self._portable.job_endpoint}: {error.details()}") from None
        if self._pool:
            self._pool.stop_workers()

    def _wait(self, job: Any) -> None:
        """Polls, since an engine may wait for ever on a worker that has died."""
        while not PipelineState.is_terminal(state := job.state):
            self._check()
            time.sleep(0.1)
        self._running = False
        if state != PipelineState.DONE:
            self._check()
            super()._wait(job)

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
