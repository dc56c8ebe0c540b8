"""Beam's Python job server on loopback, started with the arguments of `java -jar`. No Flink or Spark here."""

import json
import sys
import threading


def main():
    import grpc._server
    from apache_beam.runners.portability import local_job_service
    from apache_beam.runners.portability.fn_api_runner import worker_handlers

    # Its runner would listen on every interface, and call itself by the machine's name.
    add_port = grpc._server._Server.add_insecure_port
    grpc._server._Server.add_insecure_port = lambda self, at: add_port(self, at.replace("[::]", "127.0.0.1"))
    worker_handlers.ExternalWorkerHandler.host_from_worker = lambda self: "127.0.0.1"
    local_job_service.LocalJobServicer.get_service_address = lambda self: "127.0.0.1"

    server = local_job_service.LocalJobServicer()
    port = server.start_grpc_server(int(sys.argv[sys.argv.index("--job-port") + 1]))
    print(json.dumps({"port": port, "arguments": sys.argv[1:]}), flush=True)
    threading.Event().wait()
