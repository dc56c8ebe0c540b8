"""A standalone Flink or Spark cluster on loopback, at the addresses that the profiles in `configs/` name.

Two nodes of one slot each, from Apache's PyPI packages. The Python workers hold only the installed wheel.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measuring import ROOT
from pipelines.runners.portable.jars import FLINK_VERSION, SPARK_VERSION
from pipelines.runners.portable.job_server import QUICK_START, free_port
from pipelines.runners.portable.jvm import jvm_options
from pipelines.runners.processes import Child
from titlecore.errors import TitlecoreError

NODES = 2
LOOPBACK = "127.0.0.1"
_PACKAGES = {"flink": f"apache-flink-libraries=={FLINK_VERSION}.3", "spark": f"pyspark=={SPARK_VERSION}"}
_SOURCES = ("titlecore", "transforms", "pipelines")
_NODE_CLASSES = {
    "flink": "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
    "spark": "org.apache.spark.executor.CoarseGrainedExecutorBackend",
}
_FLINK_HOSTS = (
    *("rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host"),
    *("taskmanager.host", "taskmanager.bind-host"),
)
# Flink's start scripts work these out, and the PyPI package has none.
_FLINK_MEMORY = {
    **dict.fromkeys(("task.heap.size", "jvm-metaspace.size"), "512m"),
    **dict.fromkeys(("framework.heap.size", "framework.off-heap.size", "task.off-heap.size"), "128m"),
    **dict.fromkeys(("network.min", "network.max", "managed.size"), "64m"),
    **dict.fromkeys(("jvm-overhead.min", "jvm-overhead.max"), "192m"),
}
_LOG_TO_CONSOLE = """rootLogger.level = INFO
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = CONSOLE
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %p %c{1} %m%n
"""


def _pip(environment: Path, *arguments: object) -> None:
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/python", "-m", "pip", "-q", *map(str, arguments)], check=True)


def install_engine(engine: str, folder: Path) -> Path:
    """Returns the distribution's home. Only its jars are used, so its Python dependencies are left out."""
    _pip(folder / "engines", "install", "--no-deps", _PACKAGES[engine])
    return next(folder.glob(f"engines/lib/*/site-packages/py{engine}"))


def source_digest() -> str:
    sources = sorted(path for name in _SOURCES for path in (ROOT / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def install_workers(folder: Path) -> Path:
    """Returns a Python that holds the wheel of this source tree. It is built again only after a change."""
    beam = f"apache-beam=={importlib.metadata.version('apache-beam')}"  # Workers refuse any other's job.
    digest = source_digest() + beam
    environment = folder / "workers"
    stamp = environment / "source.sha256"
    if not stamp.exists() or stamp.read_text() != digest:
        with tempfile.TemporaryDirectory() as build:
            for name in _SOURCES:
                shutil.copytree(ROOT / name, Path(build, name), ignore=shutil.ignore_patterns("__pycache__"))
            for name in ("pyproject.toml", "README.md"):
                shutil.copy(ROOT / name, build)
            _pip(environment, "install", f"{build}[s3]", beam)
        stamp.write_text(digest)
    return environment / "bin/python"


class Cluster:
    """A context manager. `folder` keeps the two environments for later runs, and the logs."""

    def __init__(self, engine: str, folder: Path) -> None:
        self.engine, self._folder = engine, folder.resolve()
        self.profile = ROOT / "configs" / f"{engine}-cluster.toml"
        self._state = self._folder / engine
        self._children: dict[str, Child] = {}

    def __enter__(self) -> Cluster:
        for port in (8081 if self.engine == "flink" else 7077, 50000):
            free_port(port)
        self._home, python = install_engine(self.engine, self._folder), install_workers(self._folder)
        shutil.rmtree(self._state, ignore_errors=True)
        self._state.mkdir()
        self._jvm = [*jvm_options("java"), *QUICK_START, f"-Djava.io.tmpdir={self._state}"]
        try:
            self._start("pool", [python, "-P", "-m", "pipelines.runners.worker_pool"], {"PYTHONPATH": ""})
            self._start_flink() if self.engine == "flink" else self._start_spark()
            self._until(lambda: b"serving workers" in (self._state / "pool.log").read_bytes())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self._children.values()):
            child.stop()

    def _start(self, name: str, command: list[Any], environment: Mapping[str, str] | None = None) -> None:
        log = str(self._state / f"{name}.log")
        self._children[name] = Child(
            list(map(str, command)), log, environment=environment, folder=str(self._state)
        )

    def _until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            for name, child in self._children.items():
                if child.status() is not None:
                    raise TitlecoreError(f"the cluster's {name} {child.epitaph()}")
            with contextlib.suppress(OSError, ValueError):
                if ready():
                    return
            time.sleep(0.5)
        raise TitlecoreError(f"the cluster did not start; its logs are in {self._state}")

    def _start_flink(self) -> None:
        settings = {
            **dict.fromkeys(_FLINK_HOSTS, LOOPBACK),
            **{f"taskmanager.memory.{name}": size for name, size in _FLINK_MEMORY.items()},
            "jobmanager.rpc.port": free_port(),
            "taskmanager.cpu.cores": 1,
            "taskmanager.numberOfTaskSlots": 1,
            "restart-strategy.type": "fixed-delay",  # Without one, a lost node fails a batch job.
            "restart-strategy.fixed-delay.attempts": 10,
            "restart-strategy.fixed-delay.delay": "2s",
            "heartbeat.interval": "2s",  # A lost node is noticed after two of these.
        }
        (self._state / "config.yaml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
        (self._state / "log4j2.properties").write_text(_LOG_TO_CONSOLE)
        self._start_flink_process(
            "master", "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"
        )
        self.restore_nodes()

    def _start_flink_process(self, name: str, main: str) -> None:
        class_path = f"{self._home}/lib/*{os.pathsep}{self._state}"
        self._start(
            name, ["java", *self._jvm, "-Xmx768m", "-cp", class_path, main, "--configDir", self._state]
        )

    def restore_nodes(self) -> None:
        """Starts the task managers that are not running. A Spark worker replaces its executor by itself."""
        if self.engine == "flink":
            for name in (f"node-{number}" for number in range(NODES)):
                if name not in self._children or self._children[name].status() is not None:
                    self._start_flink_process(name, _NODE_CLASSES["flink"])
            self._until(lambda: _status(8081, "overview")["slots-total"] == NODES)

    def _start_spark(self) -> None:
        environment = {
            "SPARK_HOME": str(self._home),
            "SPARK_LOCAL_IP": LOOPBACK,
            "JAVA_TOOL_OPTIONS": " ".join(self._jvm),  # Executors inherit it.
        }
        launch, page = self._home / "bin/spark-class", free_port()
        master = ["org.apache.spark.deploy.master.Master", "--host", "localhost", "--webui-port", page]
        self._start("master", [launch, *master], environment)
        self._until(lambda: _status(page, "json/")["status"] == "ALIVE")
        for name in (f"node-{number}" for number in range(NODES)):
            sizes = ["--cores", 1, "--memory", "1g", "--webui-port", 0, "--work-dir", self._state / name]
            worker = ["org.apache.spark.deploy.worker.Worker", *sizes, "spark://localhost:7077"]
            self._start(name, [launch, *worker], environment)
        self._until(lambda: _status(page, "json/")["aliveworkers"] == NODES)

    def processes(self, name: str = "") -> list[psutil.Process]:
        """Those of the parts whose names start so: `pool`, `master` or `node`."""
        found = []
        for child in (child for each, child in self._children.items() if each.startswith(name)):
            with contextlib.suppress(psutil.NoSuchProcess):
                found += psutil.Process(child.pid).children(recursive=True)
        return found

    def nodes_reading(self, path: Path) -> list[psutil.Process]:
        """The task managers or executors that have a Python worker with that file open."""
        ports, found = set(), []
        for worker in self.processes("pool"):
            with contextlib.suppress(psutil.Error):
                if any(file.path == str(path) for file in worker.open_files()):
                    ports |= {each.raddr.port for each in worker.net_connections() if each.raddr}
        for node in self.processes("node") if ports else ():
            with contextlib.suppress(psutil.Error):
                if _NODE_CLASSES[self.engine] in node.cmdline() and ports & {p for _, p in listening(node)}:
                    found.append(node)
        return found


def listening(process: psutil.Process) -> set[tuple[str, int]]:
    sockets = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    return {(each.ip.removeprefix("::ffff:"), each.port) for each in sockets}


def _status(port: int, page: str) -> Any:
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(f"http://{LOOPBACK}:{port}/{page}", timeout=10) as answer:
        return json.load(answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=_PACKAGES)
    parser.add_argument("--work", type=Path, required=True, help="for environments and logs (about 2 GB)")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Cluster(options.engine, options.work) as cluster:
            driver = f"SPARK_LOCAL_IP={LOOPBACK} " * (options.engine == "spark")
            print(f"Ready, until Ctrl-C: {driver}titlecore ... --config {cluster.profile}", flush=True)
            signal.pause()
    except TitlecoreError as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
