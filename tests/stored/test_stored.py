"""What each format version stored must still open. `make.sh` makes an archive; never make one again."""

import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.corpora import counts, results, run_json, stamps, tables
from titlecore.formats import fields
from titlecore.formats.reading import read
from titlecore.model import store
from titlecore.results import schemas

NEWEST = max(store.FORMAT_VERSION, schemas.FORMAT_VERSION, fields.FORMAT_VERSION)
OTHERS = ("--catalogue", "catalogue.txt", "--labelled", "labelled.jsonl")


@pytest.fixture(autouse=True, params=range(1, NEWEST + 1))
def unpacked(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def test_the_model_tags_and_headlines_as_it_did(cli):
    cli("inspect", "model")
    cli("tag", "new", "--model", "model", "-o", "tags-now")
    cli("headline", "new", "--model", "model", "-o", "headlines-now")

    def spans(folder):
        found = results(folder).items()
        return {
            id: [(each["field"], each["start"], each["end"]) for each in row["titles"]] for id, row in found
        }

    def headlines(folder):
        return {id: row["headline"] for id, row in results(folder).items()}

    assert any(spans("tags").values()) and spans("tags-now") == spans("tags")
    assert any(headlines("headlines").values()) and headlines("headlines-now") == headlines("headlines")


def test_stored_counts_add_to_new_ones_and_can_be_withdrawn(cli):
    cli("train", "corpus", "new", *OTHERS, "--model", "model")
    assert run_json("model")["counters"]["documents"] == len(results("tags"))
    Path("corpus/news.jsonl").unlink()
    cli("train", "corpus", "new", *OTHERS, "--model", "model", "--full")
    cli("train", "corpus", "new", *OTHERS, "--model", "fresh", "--dictionary", "words.txt")
    assert counts("model") == counts("fresh") and tables("model") == tables("fresh")


def test_ingested_documents_come_back_whole():
    [part] = Path("ingested").glob("part-*")
    stored, given = (
        [replace(each, source="", language=None) for each in read(str(path))]
        for path in (part, "new/new.jsonl")
    )
    assert stored and stored == given


@pytest.mark.parametrize(
    "job",
    [
        ("ingested", "ingest"),
        ("tags", "tag", "--model", "model"),
        ("headlines", "headline", "--model", "model", "--output-format", "parquet"),
    ],
)
def test_a_job_carries_on_from_its_stored_results(cli, job):
    output, command, *flags = job
    parts, before = stamps(output), results(output)
    cli(command, "new", "corpus", "-o", output, *flags)
    assert parts.items() < stamps(output).items() and before.items() < results(output).items()
