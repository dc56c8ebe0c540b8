"""What a real JVM listens on, what it reports, and that it ends with the command."""

import os
import signal

import apache_beam as beam
import psutil
import pytest

from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from tests.pipelines.runners import launcher, stages
from titlecore.errors import TitlecoreError

pytestmark = pytest.mark.engines


def test_a_busy_engine_listens_on_loopback_alone_and_ends_with_ctrl_c(engine, tmp_path):
    with launcher.start(tmp_path, "fork", engine) as process:
        try:
            assert len(launcher.busy_workers(process, tmp_path, 2)) == 2
            family = psutil.Process(process.pid).children(recursive=True)
            assert "java" in [each.name() for each in family]
            assert launcher.listening(process) == {"127.0.0.1"}
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, "")
    assert [each for each in family if not launcher.is_gone(each)] == []
    assert f"org.apache.{engine}" in next(tmp_path.glob(f"{engine}-*.log")).read_text()


def test_a_run_gives_its_elements_and_a_failure_its_cause(engine, tmp_path, capfd):
    missing = f"{tmp_path}/新聞.jsonl"
    with Session(RunnerOptions(runner=engine, workers=2), log_folder=str(tmp_path)) as session:
        stages.check(session, tmp_path / "scratch")
        with pytest.raises(TitlecoreError, match=f"^{missing}: No such file or directory$"):
            session.run([missing], lambda paths: paths | beam.Map(os.stat))
    assert capfd.readouterr().err == ""
