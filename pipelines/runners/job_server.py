"""Beam's Java job server as a child process. With no master given, the engine runs inside it."""

from __future__ import annotations

import shutil
import socket
import tempfile
import time
from pathlib import Path
from typing import Any

from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    JobServerOptions,
    PortableOptions,
    SparkRunnerOptions,
)

from pipelines.runners.jars import find_jar
from pipelines.runners.options import RunnerOptions
from pipelines.runners.processes import Child
from titlecore.errors import TitlecoreError

_LOOPBACK = "127.0.0.1"
# What Spark's own launcher opens on Java 17. Flink's serializers reach into the same packages.
_OPENED = (
    *("java.lang", "java.lang.invoke", "java.lang.reflect", "java.io", "java.net", "java.nio", "java.util"),
    *("java.util.concurrent", "java.util.concurrent.atomic", "sun.nio.ch", "sun.nio.cs"),
    *("sun.security.action", "sun.util.calendar"),
)
_FLINK_HOSTS = ("rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")


def is_embedded(runner: str, beam_options: Any) -> bool:
    if runner == "flink":
        return beam_options.view_as(FlinkRunnerOptions).flink_master in ("[auto]", "[local]")
    return beam_options.view_as(SparkRunnerOptions).spark_master_url.partition("[")[0] == "local"


def _free_port() -> int:
    with socket.create_server((_LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


class JobServer:
    """Making one finds Java and the jar. Nothing runs until `start`."""

    def __init__(self, options: RunnerOptions, beam_options: Any) -> None:
        self._options, self._beam_options = options, beam_options
        self._settings = beam_options.view_as(JobServerOptions)
        self._java = shutil.which(self._settings.job_server_java_launcher)
        if not self._java:
            raise TitlecoreError(
                f"--runner {options.runner} needs Java 17, and `{self._settings.job_server_java_launcher}` "
                "was not found. Install it, or name it after `--` with --job_server_java_launcher=FILE"
            )
        if options.runner == "flink":
            flink = beam_options.view_as(FlinkRunnerOptions)
            engine, given = f"flink-{flink.flink_version}", flink.flink_job_server_jar
        else:
            spark = beam_options.view_as(SparkRunnerOptions)
            engine, given = f"spark-{spark.spark_version}", spark.spark_job_server_jar
        self._jar = find_jar(f"beam-runners-{engine}-job-server", options.job_server_jar or given)
        self._process: Child | None = None

    def start(self, log: str) -> str:
        """Returns the endpoint, once it accepts connections."""
        self._scratch = tempfile.TemporaryDirectory(prefix="titlecore-engine-", ignore_cleanup_errors=True)
        port = self._settings.job_port or _free_port()
        embedded = is_embedded(self._options.runner, self._beam_options)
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
        raise TitlecoreError(f"the job server did not start within {patience} s (log: {log})")

    def _command(self, port: int, embedded: bool) -> list[str]:
        scratch = Path(self._scratch.name)
        jvm = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED]
        jvm.append(f"-Djava.io.tmpdir={scratch}")
        server = {
            "--job-host": _LOOPBACK,
            "--job-port": port,
            "--artifact-port": self._settings.artifact_port,
            "--expansion-port": -1,  # Off: it serves only pipelines that use Java's transforms.
            "--artifacts-dir": self._settings.artifacts_dir or scratch / "artifacts",
        }
        if self._options.runner == "spark":
            server["--spark-master-url"] = self._beam_options.view_as(SparkRunnerOptions).spark_master_url
            jvm += [f"-Dspark.default.parallelism={self._options.slots}", "-Dspark.ui.enabled=false"]
        else:
            server["--flink-master"] = self._beam_options.view_as(FlinkRunnerOptions).flink_master
            if embedded:
                (scratch / "config.yaml").write_text("".join(f"{key}: {_LOOPBACK}\n" for key in _FLINK_HOSTS))
                server["--flink-conf-dir"] = scratch
        arguments = [str(word) for pair in server.items() for word in pair]
        return [
            str(self._java),
            *jvm,
            *self._settings.job_server_jvm_properties,
            "-jar",
            self._jar,
            *arguments,
        ]

    def check(self) -> None:
        if self._process and self._process.status() is not None:
            raise TitlecoreError(f"the {self._options.runner} job server {self._process.epitaph()}")

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._scratch.cleanup()
