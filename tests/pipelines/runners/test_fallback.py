"""What happens when Beam changes the private API on which the local workers rest."""

import os
import sys

import apache_beam as beam
import psutil
import pytest
from apache_beam.runners.worker import data_plane

from pipelines.runners.local import engine
from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from tests.pipelines.runners import stages
from tests.test_imports import MODULES, imported
from titlecore.errors import TitlecoreError

# The Fn API's messages are a published protocol, which a worker pool has to speak.
PUBLIC = {"options.pipeline_options", "portability.api", "runners", "version"}


@pytest.fixture(autouse=True)
def untested_beam(monkeypatch):
    monkeypatch.setattr(beam, "__version__", "2.99.0")


def processes(session):
    return set(session.run([0, 1], lambda items: items | beam.Map(lambda _: os.getpid())))


def test_an_untested_beam_that_passes_the_trial_gets_the_workers(capfd):
    with Session(RunnerOptions(workers=2)) as session:
        assert len(processes(session) - {os.getpid()}) == 2
    assert capfd.readouterr().err == ""


BREAKAGES = {
    "a module has moved": lambda patch: (
        patch.delitem(sys.modules, engine.__name__),
        patch.setitem(sys.modules, "apache_beam.runners.portability.portable_runner", None),
    ),
    "a method has gone": lambda patch: patch.delattr(engine.JobServiceHandle, "encode_pipeline_options"),
    "elements are lost": lambda patch: patch.setattr(engine, "drain", lambda channel, instruction: []),
    "a channel fails": lambda patch: patch.setattr(engine, "data_plane", data_plane.DataChannel),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_beams_own_engine_takes_over(breakage, monkeypatch, tmp_path, capfd):
    BREAKAGES[breakage](monkeypatch)
    before = psutil.Process().children()
    with Session(RunnerOptions(workers=2)) as session:
        assert processes(session) == {os.getpid()}
        assert psutil.Process().children() == before
        stages.check(session, tmp_path)
        with pytest.raises(TitlecoreError, match=f"^{tmp_path}/none: No such file or directory$"):
            session.run([f"{tmp_path}/none"], lambda paths: paths | beam.Map(os.stat))
    [notice] = capfd.readouterr().err.splitlines()
    assert notice.startswith("titlecore: running in one process, since our workers fail with Beam 2.99.0")


def test_only_the_local_package_imports_beams_private_modules():
    users = {
        module.rpartition(".")[0]
        for module, path in MODULES.items()
        for name in imported(path.read_bytes())
        if module.startswith("pipelines.") and name.startswith("apache_beam.")
        if name.removeprefix("apache_beam.") not in PUBLIC
    }
    assert users == {"pipelines.runners.local"}
