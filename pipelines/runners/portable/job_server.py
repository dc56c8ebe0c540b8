"""A job server as a child process: Prism, or Beam's Java server, which with no master embeds the engine."""

import os
import shutil
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    JobServerOptions,
    PortableOptions,
    PrismRunnerOptions,
    SparkRunnerOptions,
)

from pipelines.runners.options import RunnerOptions
from pipelines.runners.portable.jars import FLINK_VERSION, class_path
from pipelines.runners.portable.jvm import jvm_options
from pipelines.runners.processes import Child
from titlecore.errors import TitlecoreError

_LOOPBACK = "127.0.0.1"
SERVERS = {
    "flink": "org.apache.beam.runners.flink.FlinkJobServerDriver",
    "spark": "org.apache.beam.runners.spark.SparkJobServerDriver",
}
# Documents never pass through the JVM, so its time goes on starting, and on compiling code that runs once.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
_FLINK_HOSTS = ("rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")


def engine_flags(options: RunnerOptions) -> list[str]:
    """Our defaults for the engine's Beam options."""
    if options.runner == "flink":
        return [f"--parallelism={options.slots}", f"--flink_version={FLINK_VERSION}"]
    return [f"--spark_master_url=local[{options.slots}]"] if options.runner == "spark" else []


def cluster_master(runner: str, beam_options: Any) -> str | None:
    """None if the engine runs inside the job server."""
    if runner == "flink":
        master = beam_options.view_as(FlinkRunnerOptions).flink_master
        return None if master in ("[auto]", "[local]") else master
    master = beam_options.view_as(SparkRunnerOptions).spark_master_url
    return None if master.partition("[")[0] == "local" else master


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server((_LOOPBACK, wanted)) as probe:
            return probe.getsockname()[1]
    except OSError:
        raise TitlecoreError(f"cannot listen on {_LOOPBACK}:{wanted}; is the port in use?") from None


class JobServer:
    """Making one finds its program. Nothing runs until `start`."""

    def __init__(self, options: RunnerOptions, beam_options: Any) -> None:
        self._options, self._beam_options = options, beam_options
        self._settings = beam_options.view_as(JobServerOptions)
        self._process: Child | None = None
        self._locate(options, beam_options)

    def _which(self, needed: str, name: str, flag: str) -> str:
        if found := shutil.which(name):
            return found
        advice = f"Install it, or name it after `--` with {flag}=FILE"
        raise TitlecoreError(f"--runner {self._options.runner} needs {needed}; there is no {name}. {advice}")

    def _locate(self, options: RunnerOptions, beam_options: Any) -> None:
        self._java = self._which(
            "Java 17", self._settings.job_server_java_launcher, "--job_server_java_launcher"
        )
        if options.runner == "flink":
            flink = beam_options.view_as(FlinkRunnerOptions)
            engine, given = f"flink-{flink.flink_version}", flink.flink_job_server_jar
        else:
            spark = beam_options.view_as(SparkRunnerOptions)
            engine, given = f"spark-{spark.spark_version}", spark.spark_job_server_jar
        self._jars = class_path(engine, options.job_server_jar or given)

    def start(self, log: str | None) -> str:
        """Returns the endpoint, once it accepts connections."""
        self._scratch = tempfile.TemporaryDirectory(prefix="titlecore-engine-", ignore_cleanup_errors=True)
        port = free_port(self._settings.job_port)
        embedded = not cluster_master(self._options.runner, self._beam_options)
        environment = {"SPARK_LOCAL_IP": _LOOPBACK} if embedded else {}
        self._process = Child(self._command(port, embedded), log, environment=environment)
        patience = self._beam_options.view_as(PortableOptions).job_server_timeout
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            self.check()
            with socket.socket() as probe:
                if probe.connect_ex((_LOOPBACK, port)) == 0:
                    return f"{_LOOPBACK}:{port}"
            time.sleep(0.1)
        raise TitlecoreError(f"the job server did not start in {patience} s" + f" (log: {log})" * bool(log))

    def _command(self, port: int, embedded: bool) -> list[str]:
        scratch = Path(self._scratch.name)
        jvm = [*jvm_options(self._java), *QUICK_START, f"-Djava.io.tmpdir={scratch}"]
        server = {
            "--job-host": _LOOPBACK,
            "--job-port": port,
            "--artifact-port": self._settings.artifact_port,
            "--expansion-port": -1,  # Off: it serves only pipelines that use Java's transforms.
            "--artifacts-dir": self._settings.artifacts_dir or scratch / "artifacts",
        }
        if self._options.runner == "spark":
            server["--spark-master-url"] = self._beam_options.view_as(SparkRunnerOptions).spark_master_url
            spark = {
                "default.parallelism": self._options.slots,
                "cores.max": self._options.slots,
                "locality.wait": 0,  # A split's description is tiny: any free slot is near enough.
                "ui.enabled": "false",
            }
            jvm += [f"-Dspark.{name}={value}" for name, value in spark.items()]
        else:
            server["--flink-master"] = self._beam_options.view_as(FlinkRunnerOptions).flink_master
            if embedded:
                (scratch / "config.yaml").write_text("".join(f"{key}: {_LOOPBACK}\n" for key in _FLINK_HOSTS))
                server["--flink-conf-dir"] = scratch
        arguments = [str(word) for pair in server.items() for word in pair]
        jvm += [*self._settings.job_server_jvm_properties, "-cp", os.pathsep.join(self._jars)]
        return [self._java, *jvm, SERVERS[self._options.runner], *arguments]

    def check(self) -> None:
        if self._process and self._process.status() is not None:
            raise TitlecoreError(f"the {self._options.runner} job server {self._process.epitaph()}")

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._scratch.cleanup()


class PrismServer(JobServer):
    """Beam's `PrismRunner` would leave Prism running after a kill, and print every worker's traceback."""

    def _locate(self, options: RunnerOptions, beam_options: Any) -> None:
        name = beam_options.view_as(PrismRunnerOptions).prism_location or "prism"
        self._prism = self._which("Beam's Prism program", name, "--prism_location")

    def _command(self, port: int, embedded: bool) -> list[str]:
        print(f"titlecore: Prism opens port {port} to the network, with no password.", file=sys.stderr)
        return [self._prism, f"--job_port={port}", "--serve_http=false", "--log_kind=text"]
