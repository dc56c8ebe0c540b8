"""One compressed file, cut into several splits."""

import gzip
from pathlib import Path

import pytest

from tests.corpora import counts, records, rows, run_json, write_lines
from titlecore.formats import reading
from titlecore.results import scoring

CUT = ("--split-bytes=40000", "-q")


@pytest.fixture
def packed(project):
    plain = write_lines(Path("plain.jsonl"), records(900, 1))
    Path("a.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes(), 0))
    return "a.jsonl.gz"


def without_sources(folder):
    return [row | {"source": ""} for row in rows(folder)]


def test_count_is_that_of_the_plain_file_which_it_then_knows(cli, packed):
    cli("count", "plain.jsonl", "--model=plain", "--workers=1", "-q")
    cli("count", packed, "--model=m", "--workers=2", *CUT)
    assert counts("m") == counts("plain") and len(list(Path("m/data").glob("counts-*.json"))) > 3
    Path(packed).unlink()
    cli("count", "plain.jsonl", "--model=m", "--workers=1", "-q")
    assert counts("m") == counts("plain") and run_json("m")["counters"]["documents"] == 0


def test_a_stopped_job_keeps_its_parts_and_other_workers_finish_it(cli, packed, monkeypatch):
    def commit(part, *given, real=scoring.Part.commit):
        if len(list(Path("o").glob("part-*"))) > 2:
            raise KeyboardInterrupt
        real(part, *given)

    with monkeypatch.context() as patch:
        patch.setattr(scoring.Part, "commit", commit)
        cli("tag", packed, "-o=o", "--method=rules", "--workers=1", *CUT, status=130)
    finished = sorted(Path("o").glob("part-*"))[:2]
    cli("tag", packed, "-o=o", "--method=rules", "--workers=2", "--split-bytes=100000", "-q")
    cli("tag", "plain.jsonl", "-o=plain", "--method=rules", "--workers=1", "-q")
    assert without_sources("o") == without_sources("plain") and all(map(Path.exists, finished))


def test_index_reads_the_file_once_for_all_its_parts(cli, packed, monkeypatch):
    cli("tag", packed, "-o=o", "--method=rules", "--workers=1", *CUT)
    begun, real = [], reading.read
    monkeypatch.setattr(reading, "read", lambda *given, **more: begun.append(given) or real(*given, **more))
    cli("index", "o", "-o=index", "--workers=1", "-q")
    assert len(run_json("o")["splits"]) > 3 and len(begun) == 1
