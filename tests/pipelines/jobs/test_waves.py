"""A job that works in waves, and keeps its files in groups, comes to what one job on all of them does."""

import gzip
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.corpora import counts, read_lines, rows, run_json, stamps, tables
from titlecore.corpus.groups import GroupFile
from titlecore.model import drafts
from titlecore.model.store import Store
from titlecore.results.ledger import Part
from titlecore.tagging.options import CountOptions


@pytest.fixture
def crowd(project):
    for i in range(1, 13):
        project.put(f"{i:02d}.jsonl", 10 * i, 10 * i + 1)
    return project


def related_events(project):
    """Each ties together files that lie far apart in the listing."""
    shutil.copy("in/01.jsonl", "in/zz-copy.jsonl")
    os.rename("in/02.jsonl", "in/zz-moved.jsonl")
    project.put("03.jsonl", 32, 33, "a").rename("in/zz-grown.jsonl")
    changed = project.put("05.jsonl", 52, 53)
    Path("in/05.jsonl.gz").write_bytes(gzip.compress(changed.read_bytes()))
    changed.unlink()
    project.put("09.jsonl", 92, 92, "a")
    os.remove("in/10.jsonl")
    twin = project.put("00-new.jsonl", 1, 2)
    Path("in/zz-twin.gz").write_bytes(gzip.compress(twin.read_bytes()))
    for i in range(6):
        project.put(f"new-{i}.jsonl", 200 + i, 200 + i)


def test_two_nights_in_waves_equal_two_at_once(crowd, cli, set_waves, monkeypatch):
    def night(output, model):
        said = cli("ingest", "in", "-o", output).err + cli("count", "in", "--model", model).err
        ingested, counted, store = run_json(output), run_json(model), Store(model)
        state = store.grouped_state(store.version())
        return "Wave 2 of" in said, {
            "rows": sorted(rows(output), key=lambda row: row["id"]),
            "counters": [ingested["counters"], ingested["new"], counted["counters"]],
            "files": [sorted(run["files"], key=lambda file: file["path"]) for run in (ingested, counted)],
            "changes": {what: sorted(paths) for what, paths in counted["changes"].items()},
            "model": [counts(model), tables(model), drafts.basis(store, state, CountOptions())],
            "sources": [(each.path, each.documents) for each in store.opened(state).sources],
        }

    for events in (lambda _: None, related_events):
        events(crowd)
        monkeypatch.setattr("titlecore.corpus.groups.MANY_FILES", 1000)
        had_waves, expected = night("plain", "plain-model")
        set_waves(6)
        assert not had_waves and night("o", "m") == (True, expected)
    groups = {each.name for each in Path("o/.titlecore").glob("group-*")}
    assert groups and all(name[-68:-4] in Path("o/.titlecore/ledger.jsonl").read_text() for name in groups)


@pytest.fixture
def opened(monkeypatch):
    """Has an item for each time that a group's records are read."""
    found, text = [], GroupFile.text

    def noting(group, name):
        found.extend([group.paths[0]] if name in ("records", "sources") else [])
        return text(group, name)

    monkeypatch.setattr(GroupFile, "text", noting)
    return found


@pytest.mark.parametrize("job", [("ingest", "in", "-o", "o"), ("count", "in", "--append", "--model", "o")])
def test_a_group_is_opened_only_when_something_happens_to_it(crowd, cli, set_waves, opened, job):
    set_waves(6)
    cli(*job)
    os.remove("in/01.jsonl")
    cli(*job)
    opened.clear()
    assert "nothing has changed" in cli(*job).err or len(run_json("o")["files"]) == 12
    assert not opened
    os.utime("in/12.jsonl", (1, 1))
    cli(*job), cli(*job)
    assert opened == [os.path.abspath("in/07.jsonl")]


def test_a_text_that_many_groups_have_does_not_open_them_all(crowd, set_waves, opened):
    set_waves(1)
    for name in "abc":
        Path(f"in/{name}.txt").write_text("同一段話", encoding="utf-8")
    crowd.ingest("in/*.txt", "--split-bytes=1")
    Path("in/d.txt").write_text("同一段話", encoding="utf-8")
    opened.clear()
    crowd.ingest("in/*.txt")
    assert len(rows("o")) == 4 and [os.path.basename(path) for path in opened] == ["a.txt", "d.txt"]


@pytest.mark.slow
def test_rejects_are_judged_over_all_the_waves_and_again_on_a_retry(crowd, cli, set_waves):
    set_waves(4)
    with open("in/12.jsonl", "a") as file:
        file.write("{bad\n" * 2)
    for _ in range(2):
        assert "2 of 26 records were rejected" in crowd.ingest(status=1)
    os.utime("in/11.jsonl", (1, 1))
    assert "12.jsonl has the most" in crowd.ingest(status=1)
    assert "2 of 26 records" in cli("count", "in", "--model", "m", status=1).err
    assert "Carrying on" in cli("count", "in", "--model", "m", "--max-reject-share=0.1").err
    os.remove("in/12.jsonl")
    crowd.ingest()


def test_the_committed_splits_of_a_stopped_wave_are_kept(crowd, set_waves, monkeypatch):
    set_waves(4)
    crowd.put("long.jsonl", 1000, 1100)
    commit = Part.commit

    def full_disk(part, *arguments):
        if part.receipts[0].slice.start > 3000:
            raise OSError(28, "No space left on device")
        commit(part, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Part, "commit", full_disk)
        crowd.ingest("--split-bytes=2000", status=1)
    committed = {f"part-{path.stem[6:]}.jsonl" for path in Path("o/.titlecore").glob("split-*")}
    for i in range(5):
        crowd.put(f"00-{i}.jsonl", i, i)
    crowd.ingest("--split-bytes=2000")
    assert len(committed) == 14 and committed <= stamps("o").keys() and len(rows("o")) == 130


@pytest.mark.parametrize("job", [("ingest", "in", "-o", "o"), ("count", "in", "--model", "o")])
def test_either_copy_of_a_group_mends_the_other(crowd, cli, set_waves, job):
    set_waves(12)
    cli(*job)
    copies = sorted(Path("o").rglob("group-*"), key=lambda path: len(path.name))
    sound, before = copies[0].read_bytes(), stamps("o")
    for path in copies:
        path.write_bytes(sound[:-1])
        cli(*job)
        assert path.read_bytes() == sound
    for path in copies:
        path.unlink()
    assert f"{copies[0].name} is missing or damaged" in cli(*job, status=1).err and stamps("o") == before


def test_the_readers_of_an_output_see_the_files_in_its_groups(crowd, cli, set_waves, two_versions):
    set_waves(6)
    words = ("tag", "in", "-o", "o", "--model", two_versions, "--method=rules")
    cli(*words, "--model-version=1")
    crowd.put("03.jsonl", 32, 32, "a")
    os.remove("in/12.jsonl")
    assert "could not be scored again" in cli(*words, "--refresh").err
    assert [run_json("o")[name]["documents"] for name in ("refreshed", "stale")] == [22, 2]
    crowd.put("12.jsonl", 120, 121)
    exported = "".join(line[:1] for line in cli("export", "bio", "o").out.splitlines())
    assert sorted(re.findall(r"第(\d+)篇", exported)) == sorted(row["id"] for row in rows("o"))
    assert len(rows("o")) == 25


@pytest.mark.slow
def test_grouped_sources_can_be_forgotten_merged_and_limited(crowd, cli, set_waves):
    set_waves(12)
    cli("count", "in", "--model", "m")
    assert "no such source" in cli("count", "--model", "m", "--forget", "in/13.jsonl", status=2).err
    assert "--limit is for a trial" in cli("count", "in", "--model", "m", "--limit=3", status=2).err
    assert "add --full" in cli("count", "in", "--model", "m", "--text-field=title", status=2).err
    cli("count", "--model", "m", "--forget", "in/1*")
    cli("merge", "m", "--model", "merged")
    cli("count", "in/0*", "--model", "fresh")
    assert counts("merged") == counts("m") == counts("fresh")
    assert [line["total_documents"] for line in read_lines("m/history.jsonl")][-1] == 18
