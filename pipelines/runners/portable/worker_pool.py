"""Python workers for Flink and Spark, a process each.

A job on an embedded engine runs a pool inside the launcher. On a cluster, each node runs one.

Beam's own pool listens on every interface, where anyone could have it run code. This one listens on
loopback, which is where a task manager or an executor on the same host, or in the same pod, looks for it.
"""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from apache_beam.portability.api import (
    beam_fn_api_pb2,
    beam_fn_api_pb2_grpc,
    beam_provision_api_pb2,
    beam_provision_api_pb2_grpc,
)
from google.protobuf import json_format, text_format

from pipelines.runners import processes
from titlecore.errors import TitlecoreError

_WORKER = "apache_beam.runners.worker.sdk_worker_main"  # What Beam's own containers run.
# An engine may drop a worker's connection just before it asks the pool to stop that worker.
_GRACE_SECONDS = 3
_REMEMBERED_SECONDS = 300


class WorkerPoolServer(beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolServicer):
    def __init__(self, log: str | None, port: int = 0, *, lean: bool = True) -> None:
        """`lean` workers start sooner, but lack connectors that a user's own pipeline may need."""
        self._log, self._command = log, processes.python_command(_WORKER, call="main([])", lean=lean)
        self._workers: list[tuple[str, processes.Child]] = []
        self._found_dead: dict[processes.Child, float] = {}
        self._lock = threading.Lock()
        self._server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
        beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(self, self._server)
        try:
            self.address = f"127.0.0.1:{self._server.add_insecure_port(f'127.0.0.1:{port}')}"
        except RuntimeError:
            raise TitlecoreError(f"cannot listen on 127.0.0.1:{port}; is the port in use?") from None
        self._server.start()

    def StartWorker(self, request: Any, context: Any) -> Any:
        try:
            worker = self._launch(request)
        except (grpc.RpcError, OSError) as error:
            return beam_fn_api_pb2.StartWorkerResponse(error=f"cannot start a worker: {error}")
        with self._lock:
            self._workers.append((request.worker_id, worker))
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        # Executors that share a host number their workers alike, so an id may also name one that is
        # still in use. A worker ends by itself when its engine hangs up.
        with self._lock:
            named = [worker for name, worker in self._workers if name == request.worker_id]
            if len(named) > 1:
                named = [worker for worker in named if worker.status() is not None]
            self._workers = [entry for entry in self._workers if entry[1] not in named]
        for worker in named:
            worker.stop()
        return beam_fn_api_pb2.StopWorkerResponse()

    def _launch(self, request: Any) -> processes.Child:
        unproxied = [("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(request.provision_endpoint.url, unproxied) as channel:
            provided = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel).GetProvisionInfo(
                beam_provision_api_pb2.GetProvisionInfoRequest(),
                metadata=[("worker_id", request.worker_id)],
                timeout=60,
            )
        environment = {
            **processes.ONE_THREAD,
            "WORKER_ID": request.worker_id,
            "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(request.control_endpoint),
            "PIPELINE_OPTIONS": json_format.MessageToJson(provided.info.pipeline_options),
            "RUNNER_CAPABILITIES": " ".join(provided.info.runner_capabilities),
        }
        return processes.Child(self._command, self._log, environment=environment)

    def check(self) -> None:
        """Raises if a worker has died while its engine still wants it."""
        with self._lock:
            dead = [worker for _, worker in self._workers if worker.status()]
        now = time.monotonic()
        self._found_dead = {worker: self._found_dead.get(worker, now) for worker in dead}
        for worker, since in self._found_dead.items():
            if now - since > _GRACE_SECONDS or worker.status() == -signal.SIGKILL:
                raise TitlecoreError(f"a worker process {worker.epitaph()}")

    def reap(self) -> None:
        """Releases the workers that have ended, since an executor that is shut down never asks for that.

        Their ids are kept for a while, lest a late request to stop one be taken to mean its namesake.
        """
        now = time.monotonic()
        with self._lock:
            ended = [worker for _, worker in self._workers if worker.status() is not None]
            self._found_dead = {worker: self._found_dead.get(worker, now) for worker in ended}
            old = {worker for worker, since in self._found_dead.items() if now - since > _REMEMBERED_SECONDS}
            self._workers = [entry for entry in self._workers if entry[1] not in old]
        for worker in ended:
            worker.stop()

    def stop_workers(self) -> None:
        with self._lock:
            workers, self._workers = self._workers, []
        for _, worker in workers:
            worker.stop()

    def close(self) -> None:
        self._server.stop(0).wait()
        self.stop_workers()
