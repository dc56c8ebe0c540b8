"""An output folder and a model whose files are in groups. `make_groups.sh` tells their story."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.corpora import counts, results, run_json, write_lines
from titlecore.corpus import groups
from titlecore.storage import LOCAL


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("groups-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    write_lines(Path("in/4.jsonl"), [{"id": "22", "text": "《紅樓夢》"}])


def test_the_output_folder_carries_on(cli):
    cli("ingest", "in", "-o", "out", "--output-format=jsonl")
    assert results("out").keys() == set(map(str, range(1, 23))) - {"4"}
    assert run_json("out")["new"]["documents"] == 1 and len(run_json("out")["files"]) == 20


def test_the_model_carries_on(cli):
    cli("inspect", "model")
    for model in ("model", "fresh"):
        cli("count", "in", "--model", model, "--dictionary=words.txt")
    assert run_json("model")["counters"]["documents"] == 1
    assert counts("model", second_pass=False) == counts("fresh", second_pass=False)


def test_a_stem_has_the_mark_that_was_stored():
    [path] = Path("out/.titlecore").glob("group-copy-*")
    group = groups.read(path.stem.removeprefix("group-copy-"), str(path.parent), LOCAL)
    assert group.index["stem"].tolist() == groups.marks(group.paths).tolist()


def test_only_what_has_groups_is_of_the_newer_formats(cli):
    def formats(model, output):
        with open(f"{output}/.titlecore/ledger.jsonl") as lines:
            ledger = json.loads(next(lines))["job"]["format_version"], '"group":' in lines.read()
        return json.loads(max(Path(model).glob("versions/*.json")).read_text())["format_version"], *ledger

    assert formats("model", "out") == (5, 3, True)
    for model, output in (("model", "out"), ("fresh", "fresh-out")):
        cli("count", "in", "--model", model, "--dictionary=words.txt")
        cli("ingest", "in", "-o", output, "--output-format=jsonl")
    assert (formats("model", "out"), formats("fresh", "fresh-out")) == ((5, 3, True), (4, 2, False))
