"""A counted model of the demo's sample, and jobs run with it, for the tests of what reads their results."""

import json

import pytest

from pipelines.cli import main
from titlecore.demo import SAMPLE


def titlecore(*words):
    return main([str(word) for word in words])


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def rows_of(folder):
    parts = sorted(folder.glob("part-*.jsonl"))
    return [json.loads(line) for part in parts for line in part.read_bytes().splitlines()]


def without_checksums(folder):
    """As format 1 wrote `run.json`."""
    run = json.loads((folder / "run.json").read_bytes())
    for split in run["splits"]:
        del split["sha256"]
    (folder / "run.json").write_text(json.dumps(run))


@pytest.fixture
def counted(tmp_path_factory):
    """Counted once a session, whichever modules import this."""
    model = tmp_path_factory.getbasetemp() / "counted-sample"
    if not (model / "run.json").exists():
        corpus = [SAMPLE / "summaries.jsonl", SAMPLE / "news.jsonl", "--catalogue", SAMPLE / "catalogue.txt"]
        assert titlecore("count", *corpus, "--model", model, "--workers", 1, "-q") == 0
    return model


@pytest.fixture
def job(counted, tmp_path):
    """Runs a command on documents, or on a file, and returns its output folder."""

    def run(command, documents, *flags, name=None, status=0):
        folder = tmp_path / (name or command)
        if isinstance(documents, list):
            documents = write_lines(folder.with_suffix(".jsonl"), documents)
        model = [] if command == "ingest" else ["--model", counted]
        assert titlecore(command, documents, "-o", folder, *model, "--workers", 1, "-q", *flags) == status
        return folder

    return run
