"""Output folders with a past, as each format version left them. `make_nights.sh` tells their story."""

import gzip
import os
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from tests.corpora import read_lines, rows, run_json, write_lines
from titlecore.results.folder import FORMAT_VERSION

ALL = Counter(map(str, range(1, 131)))
REPEATS = Counter(map(str, range(91, 101)))


@pytest.fixture(autouse=True, params=range(1, FORMAT_VERSION + 1))
def version(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"nights-{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.fixture
def night(cli):
    def run(output, inputs="in"):
        cli("ingest", inputs, "-o", output, "--output-format=jsonl", *["--dedup"] * (output == "dedup"))
        return Counter(row["id"] for row in rows(output))

    return run


def test_they_carry_on_with_nothing_to_read(night):
    assert night("plain") == ALL + REPEATS and run_json("plain")["new"]["read"] == 0
    assert night("dedup") == ALL and run_json("dedup")["new"]["read"] == 0


def test_a_file_that_had_moved_may_change_and_one_that_was_compressed_be_unpacked(night):
    write_lines(Path("in/moved.jsonl"), read_lines("in/moved.jsonl")[1:])
    Path("in/packed.jsonl").write_bytes(gzip.decompress(Path("in/packed.jsonl.gz").read_bytes()))
    os.remove("in/packed.jsonl.gz")
    assert night("plain") == ALL + REPEATS - Counter(["111"])


def test_a_compressed_file_is_known_by_its_content_from_the_next_night_on(night):
    night("plain")
    Path("in/renamed.jsonl").write_bytes(gzip.decompress(Path("in/packed.jsonl.gz").read_bytes()))
    os.remove("in/packed.jsonl.gz")
    assert night("plain") == ALL + REPEATS
    for part in Path("plain").glob("part-*"):
        if b"packed" in part.read_bytes():
            part.unlink()
    assert night("plain") == ALL + REPEATS


def test_their_duplicates_are_safe_from_the_next_night_on(night):
    night("dedup")
    os.remove("in/repeats.jsonl")
    write_lines(Path("in/long.jsonl"), read_lines("in/long.jsonl")[:90])
    assert night("dedup") == ALL


def test_a_stopped_job_is_finished(night):
    assert rows("stopped") and not Path("stopped/run.json").exists()
    assert night("stopped", "more") == Counter([*map(str, range(1, 101)), "long"])


def test_a_damaged_manifest_or_ledger_is_named(cli, version):
    paths = sorted(Path("plain/.titlecore").glob("split-00000-*" if version == 1 else "ledger*"))
    for path in paths:
        path.write_bytes(b"")
    assert paths[-1].name in cli("ingest", "in", "-o", "plain", "--output-format=jsonl", status=1).err
    assert Counter(row["id"] for row in rows("plain")) == ALL + REPEATS
