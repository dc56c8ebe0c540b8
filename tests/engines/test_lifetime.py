"""What a real engine listens on, what it reports, and that it ends with the command."""

import os
import re
import signal

import apache_beam as beam
import psutil
import pytest

from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from tests.pipelines.runners import launcher, stages
from titlecore.errors import TitlecoreError

pytestmark = pytest.mark.engines
PORT_NOTICE = r"titlecore: Prism opens port \d+ to the network, with no password.\n"


@pytest.mark.parametrize("engine", ["flink", "spark"], indirect=True)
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
    assert f"org.apache.{engine}" in next(tmp_path.glob(f"logs/{engine}-*.log")).read_text()


@pytest.mark.parametrize("engine", ["prism"], indirect=True)
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_prism_and_its_worker_end_with_the_command(engine, sent, status, beam_args, tmp_path):
    with launcher.start(tmp_path, "fork", engine, *beam_args[engine]) as process:
        try:
            launcher.busy_workers(process, tmp_path, 1)
            family = psutil.Process(process.pid).children(recursive=True)
            assert "prism" in [each.name() for each in family]
            process.send_signal(sent)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == status
    assert re.fullmatch(PORT_NOTICE, errors)
    launcher.until(lambda: all(map(launcher.is_gone, family)))


def test_a_run_gives_its_elements_and_a_failure_its_cause(engine, beam_args, tmp_path, logs, capfd):
    missing = f"{tmp_path}/新聞.jsonl"
    options = RunnerOptions(runner=engine, workers=2, beam_args=beam_args[engine])
    with Session(options) as session:
        stages.check(session, tmp_path / "scratch")
        with pytest.raises(TitlecoreError, match=f"^{missing}: No such file or directory$"):
            session.run([missing], lambda paths: paths | beam.Map(os.stat))
    assert re.fullmatch(PORT_NOTICE if engine == "prism" else "", capfd.readouterr().err)
