"""A launcher for the tests to interrupt or kill. Its workers note their ids in a folder, then wait."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

from pipelines.runners import processes
from pipelines.runners.options import RunnerOptions
from pipelines.runners.processes import python_command
from pipelines.runners.session import Session
from titlecore.errors import TitlecoreError


def main():
    import apache_beam as beam

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it in a background job.
    folder, mode, runner, *beam_args = sys.argv[1:]
    processes.cache_folder = lambda: folder  # For the logs. The jars stay in the real cache.
    if mode == "spawn":
        threading.Thread(target=threading.Event().wait, daemon=True).start()

    def work(item):
        import transforms

        Path(folder, f"{os.getpid()}.note").write_text(
            f"{transforms.__file__} {os.environ['OMP_NUM_THREADS']}"
        )
        Path(folder, f"{os.getpid()}.pid").touch()
        while not Path(folder, "finish").exists():
            time.sleep(0.05)

    try:
        with Session(RunnerOptions(runner=runner, workers=2, beam_args=beam_args)) as session:
            session.run([0, 1], lambda items: items | beam.Map(work))
    except TitlecoreError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def start(folder, mode, runner="direct", *beam_args):
    command = python_command("tests.pipelines.runners.launcher", str(folder), mode, runner, *beam_args)
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, start_new_session=True)


def until(condition):
    """The limit only turns a hang into a failure."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def busy_workers(launcher, folder, count):
    until(lambda: len(list(folder.glob("*.pid"))) >= count or launcher.poll() is not None)
    assert launcher.poll() is None, launcher.stderr.read()
    return [psutil.Process(int(path.stem)) for path in folder.glob("*.pid")]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening(launcher):
    """The addresses on which the launcher and its descendants listen."""
    parent = psutil.Process(launcher.pid)
    return {
        each.laddr.ip.removeprefix("::ffff:")
        for process in (parent, *parent.children(recursive=True))
        for each in process.net_connections()
        if each.status == psutil.CONN_LISTEN
    }
