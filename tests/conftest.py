import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

from pipelines.cli import main
from tests.corpora import SAMPLE

pytest_plugins = ["tests.stores"]

# A shell makes its background jobs ignore Ctrl-C, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, with one worker unless told otherwise, and checks its exit status."""

    def run(*arguments, status=0):
        words = list(map(str, arguments))
        is_job = words[:1] in (["ingest"], ["count"], ["train"], ["tag"], ["headline"])
        if is_job and not {"--workers", "--config"} & set(words):
            words.insert(1, "--workers=1")
        capsys.readouterr()
        result = Result(main(words), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def logs(tmp_path, monkeypatch):
    """The folder in which this test's sessions leave their logs."""
    monkeypatch.setattr("pipelines.runners.processes.cache_folder", lambda: str(tmp_path))
    return tmp_path / "logs"


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    """Trained on the demo sample. Tests must not change it."""
    folder = tmp_path_factory.mktemp("sample") / "model"
    inputs = [SAMPLE / "summaries.jsonl", SAMPLE / "news.jsonl", "--catalogue", SAMPLE / "catalogue.txt"]
    flags = ["--labelled", SAMPLE / "labelled.jsonl", "--model", folder, "--workers=1", "-q"]
    assert main(["train", *map(str, inputs + flags)]) == 0
    return folder


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora, which is no part of the project."""
    folder = Path(os.environ.get("TITLECORE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real corpora at {folder}; set TITLECORE_DATA")
    return folder
