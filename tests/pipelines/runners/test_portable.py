"""The Job API path, against Beam's Python job server. `java` and `mvn` are stand-ins: see tests/engines."""

import contextlib
import json
import os
import runpy
import shlex
import signal
import socket
import zipfile

import apache_beam as beam
import psutil
import pyarrow.parquet
import pytest

from pipelines.runners import failures
from pipelines.runners.options import RunnerOptions
from pipelines.runners.portable.jars import class_path
from pipelines.runners.portable.jvm import jvm_options
from pipelines.runners.processes import Child, python_command
from pipelines.runners.session import Session
from tests.pipelines.runners import launcher
from titlecore.errors import TitlecoreError, UsageError
from titlecore.storage import LOCAL

ARTIFACT = "beam-runners-spark-3-job-server"
JAR = f"{ARTIFACT}-{beam.__version__}.jar"
JOB_SERVER = python_command("tests.pipelines.runners.python_job_server")


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def stand_in(folder, runner, body=None):
    compile_agent = 'if [ "$1" = -m ]; then : > "${7%.java}.class"; exit; fi\n'
    java = script(folder / "java", compile_agent + (body or f'exec {shlex.join(JOB_SERVER)} "$@"'))
    return [f"--job_server_java_launcher={java}", f"--{runner}_job_server_jar={java}"]


def first_line(log, start):
    def found():
        return next((line for line in log.read_text().splitlines() if line.startswith(start)), None)

    return launcher.until(found)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """What a stand-in makes must not reach the user's cache."""
    monkeypatch.setenv("TITLECORE_CACHE", str(tmp_path))


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_missing_java_says_what_to_do(bare_machine):
    with pytest.raises(TitlecoreError, match="needs Java 17"), Session(RunnerOptions(runner="flink")):
        pass


def test_missing_prism_says_what_to_do(bare_machine):
    with pytest.raises(TitlecoreError, match="--prism_location=FILE"), Session(RunnerOptions(runner="prism")):
        pass


def test_a_missing_jar_says_what_to_do(bare_machine):
    with pytest.raises(TitlecoreError, match="beam-runners-spark-3.*Install Maven.*--job-server-jar"):
        class_path("spark-3", None)
    script(
        bare_machine / "mvn", "echo '[ERROR] Could not find artifact'; echo '[ERROR] See the wiki'; exit 1"
    )
    with pytest.raises(TitlecoreError, match=r"--job-server-jar.*Could not find artifact \(log: "):
        class_path("spark-3", None)


def test_maven_is_asked_again_only_if_a_jar_has_gone_and_a_whole_server_comes_first(bare_machine):
    jars, calls = [f"{bare_machine}/{name}.jar" for name in "ab"], bare_machine / "calls"
    script(
        bare_machine / "mvn",
        f': > {jars[0]}; : > {jars[1]}; echo call >> {calls}; echo {":".join(jars)} > "${{3#*=}}"',
    )
    assert class_path("spark-3", None) == class_path("spark-3", None) == jars
    assert calls.read_text() == "call\n"
    os.unlink(jars[1])
    assert (class_path("spark-3", None), calls.read_text()) == (jars, "call\n" * 2)
    installed = f"{bare_machine}/.m2/repository/org/apache/beam/{ARTIFACT}/{beam.__version__}/{JAR}"
    LOCAL.write_json(installed, 0)
    assert (class_path("spark-3", None), class_path("spark-3", jars[0])) == ([installed], jars[:1])


def test_sparks_executors_are_sent_no_google_cloud_services(bare_machine):
    jar = bare_machine / "beam-sdks-java-extensions-google-cloud-platform-core-1.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("Options.class", "code")
        archive.writestr("META-INF/services/Registrar", "Gcs")
    script(bare_machine / "mvn", f'echo {jar} > "${{3#*=}}"')
    with zipfile.ZipFile(*class_path("spark-3", None)) as copy:
        assert {name: copy.read(name) for name in copy.namelist()} == {"Options.class": b"code"}


def test_a_java_without_a_compiler_is_used_with_a_warning(bare_machine, capsys):
    options = jvm_options(str(script(bare_machine / "java", "exit 1")))
    assert options and not any("javaagent" in each for each in options)
    assert "ports will be open" in capsys.readouterr().err


def test_a_job_port_in_use_is_not_taken_for_our_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        beam_args = [*stand_in(tmp_path, "flink"), f"--job_port={other.getsockname()[1]}"]
        with (
            Session(RunnerOptions(runner="flink", beam_args=beam_args)) as session,
            pytest.raises(TitlecoreError, match="port in use"),
        ):
            session.start(1)


def test_a_jvm_that_cannot_start_gives_its_reason(tmp_path):
    options = RunnerOptions(
        runner="flink", beam_args=stand_in(tmp_path, "flink", "echo corrupt jarfile; exit 1")
    )
    expected = r"flink job server exited with status 1: corrupt jarfile \(log: .*flink-"
    with Session(options) as session, pytest.raises(TitlecoreError, match=expected):
        session.start(1)


def test_an_absent_job_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        endpoint = f"127.0.0.1:{unused.getsockname()[1]}"
        options = RunnerOptions(
            runner="flink", beam_args=[f"--job_endpoint={endpoint}", "--job_server_timeout=1"]
        )
        with Session(options) as session, pytest.raises(TitlecoreError, match=f"answered at {endpoint}"):
            session.start(1)


@pytest.mark.parametrize("flag", ["--flink_master=", "--spark_master_url=spark://"])
def test_an_absent_cluster_is_named(flag, tmp_path):
    runner = flag[2:7]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        beam_args = [*stand_in(tmp_path, runner), flag + address, "--environment_type=LOOPBACK"]
        with (
            Session(RunnerOptions(runner=runner, beam_args=beam_args)) as session,
            pytest.raises(TitlecoreError, match=f"no {runner} cluster answers at .*{address}: .*refused"),
        ):
            session.start(1)


def test_a_child_that_ignores_sigterm_is_killed(tmp_path):
    log = tmp_path / "log"
    child = Child(["sh", "-c", "trap '' TERM; sleep 600 & echo pid $!; wait"], str(log))
    grandchild = psutil.Process(int(first_line(log, "pid").split()[1]))
    child.stop()
    launcher.until(lambda: launcher.is_gone(grandchild))


@pytest.mark.parametrize(
    ("last_line", "kind", "message"),
    [
        (
            "titlecore.errors.UsageError: a.csv: no column\nb.csv: none",
            UsageError,
            "a.csv: no column\nb.csv: none",
        ),
        ("RuntimeError: OSError: [Errno 28] Disk full: '/o/p'", TitlecoreError, "/o/p: Disk full"),
        ("KeyError: 'x'", failures.UnexpectedError, "the job failed: KeyError: 'x'"),
    ],
)
def test_the_cause_is_found_in_a_report(last_line, kind, message):
    report = (
        "java.lang.RuntimeException: Error received from SDK harness: Traceback (most recent call last):\n"
        f'  File "a.py", line 1, in f\n'
        f"{last_line} [while running 'Read']\n\n\tat org.example.A.run(A.java:1)\n"
    )
    failure = failures.from_report(report)
    assert (type(failure), str(failure)) == (kind, message)


def test_a_lost_task_manager_says_what_to_set():
    lost = "JobMasterException: TaskManager with id 127.0.0.1:3-d8 is no longer reachable."
    message = str(failures.from_report(f"Pipeline titlecore-1 failed in state FAILED: {lost}"))
    assert message.startswith(f"the job failed: {lost}") and "restart-strategy" in message


@pytest.mark.slow
def test_an_existing_job_server_and_pool_run_jobs_and_report_failures(tmp_path, capfd):
    server = Child([*JOB_SERVER, "--job-port", "0"], str(tmp_path / "server.log"))
    pool = Child(python_command("pipelines.runners.worker_pool", "--port", "0"), str(tmp_path / "pool.log"))
    folder = str(tmp_path)

    def count(items):
        return items | beam.Map(lambda n: (n % 2, n)) | beam.CombinePerKey(sum)

    def to_parquet(items):
        schema = pyarrow.schema({"n": pyarrow.int64()})
        return items | beam.Map(lambda n: {"n": n}) | beam.io.WriteToParquet(f"{folder}/numbers", schema)

    def refuse(item):
        raise UsageError("a.csv: no such column")

    try:
        beam_args = [
            f"--job_endpoint=127.0.0.1:{json.loads(first_line(tmp_path / 'server.log', '{'))['port']}",
            "--environment_type=EXTERNAL",
            f"--environment_config={first_line(tmp_path / 'pool.log', 'serving').split()[-1]}",
        ]
        with Session(RunnerOptions(runner="flink", beam_args=beam_args)) as session:
            assert sorted(session.run(range(10), count)) == [(0, 20), (1, 25)]
            [table] = session.run([7], to_parquet)  # A user's pipeline may need any of Beam's connectors.
            assert pyarrow.parquet.read_table(table).to_pylist() == [{"n": 7}]
            with pytest.raises(UsageError, match="^a.csv: no such column$"):
                session.run([0], lambda items: items | beam.Map(refuse))
            with pytest.raises(TitlecoreError, match=f"^{folder}/none: No such file or directory$"):
                session.run([0], lambda items: items | beam.Map(lambda _: LOCAL.open(f"{folder}/none")))
    finally:
        pool.stop()
        server.stop()
    assert capfd.readouterr().err == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "event", "status", "message"),
    [
        ("flink", "finish", 0, ""),
        ("spark", "ctrl-c", 130, ""),
        ("spark", "kill launcher", -signal.SIGKILL, ""),
        ("flink", "kill worker", 1, "a worker process was killed (SIGKILL)"),
        ("flink", "kill jvm", 1, "the flink job server was killed (SIGKILL)"),
    ],
)
def test_nothing_outlives_the_command(runner, event, status, message, tmp_path):
    with launcher.start(tmp_path, "fork", runner, *stand_in(tmp_path, runner)) as process:
        try:
            (worker,) = launcher.busy_workers(process, tmp_path, 1)
            family = psutil.Process(process.pid).children(recursive=True)
            assert launcher.listening(process) == {"127.0.0.1"}
            jvm = next(each for each in family if "--job-port" in each.cmdline() and not each.children())
            arguments = " ".join(jvm.cmdline())
            {
                "finish": (tmp_path / "finish").touch,
                "ctrl-c": lambda: os.killpg(process.pid, signal.SIGINT),
                "kill launcher": process.kill,
                "kill worker": worker.kill,
                "kill jvm": jvm.kill,
            }[event]()
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, errors[: len(message)], errors.count("\n")) == (
        status,
        message,
        bool(message),
    )
    launcher.until(lambda: all(map(launcher.is_gone, family)))
    assert "--job-host 127.0.0.1" in arguments and "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED" in arguments
    assert ("--spark-master-url local[2]" if runner == "spark" else "--flink-master [auto]") in arguments
    assert '"port"' in next(tmp_path.glob(f"logs/{runner}-*.log")).read_text()


@pytest.mark.parametrize(
    ("command", "printed"),
    [("jvm", "-javaagent:"), ("job_server --help", "{flink,spark}"), ("worker_pool --help", "--port")],
)
def test_the_documented_commands_run(command, printed, tmp_path, monkeypatch, capsys):
    stand_in(tmp_path, "flink")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.argv", words := command.split())
    with contextlib.suppress(SystemExit):
        runpy.run_module(f"pipelines.runners.{words[0]}", run_name="__main__")
    assert printed in capsys.readouterr().out
