"""Damaged parts, state and counts are made again or reported, and `--dedup` loses nothing to them."""

import os
import shutil
from pathlib import Path

import pytest

from tests.corpora import counts, records, results, rows, run_json, write_lines
from titlecore.corpus.splits import Slice, Split
from titlecore.formats.fields import Fields
from titlecore.formats.options import ReadOptions
from titlecore.model import counting
from titlecore.model.state import COUNTS
from titlecore.model.store import Store
from titlecore.results.ledger import Part
from titlecore.storage import LOCAL, join

pytestmark = pytest.mark.usefixtures("either_way")


def zero(path):
    before = path.stat()
    path.write_bytes(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def touch(path):
    path.write_bytes(path.read_bytes() + b"\n")


@pytest.fixture
def two_files(project):
    project.put("a.jsonl", 1, 100), project.put("b.jsonl", 101, 200)
    return project


@pytest.mark.parametrize("kind", ["jsonl", "avro", "parquet"])
def test_a_damaged_part_is_made_again_even_if_its_input_is_not_named(two_files, cli, kind):
    flags = ("-o", "o", "--output-format", kind, "--split-bytes=3000")
    cli("ingest", "in", *flags)
    zero(damaged := two_files.parts[1])
    assert "does not match its checksum" in cli("export", "csv", "o", status=1).err
    others = set(two_files.parts) - {damaged}
    cli("ingest", "in/b.jsonl", *flags)
    assert two_files.holds((1, 200)) and others < set(two_files.parts)


@pytest.mark.parametrize("spoil", [touch, zero])
def test_a_damaged_part_whose_input_is_gone_is_kept_and_reported(two_files, cli, spoil):
    two_files.ingest()
    os.rename("in/a.jsonl", "a.jsonl")
    spoil(part := two_files.parts[0])
    data = part.read_bytes()
    for status in (1, 0):
        assert f"{part.name} " in two_files.ingest(status=status) and part.read_bytes() == data
    assert part.name in cli("export", "csv", "o", status=int(spoil is zero)).err
    os.rename("a.jsonl", "in/returned.jsonl")
    assert not two_files.ingest() and two_files.holds((1, 200))


def test_a_missing_part_is_reported_once_and_may_be_restored(two_files):
    two_files.ingest()
    os.remove("in/a.jsonl")
    (part := two_files.parts[0]).rename("backup")
    assert f"{part.name} is missing" in two_files.ingest(status=1)
    assert not two_files.ingest() and run_json("o")["counters"]["documents"] == 100
    os.rename("backup", part)
    assert not two_files.ingest() and run_json("o")["counters"]["documents"] == 200


@pytest.mark.parametrize(("spoil", "first"), [(touch, 1), (zero, 2)])
def test_a_damaged_part_of_many_files_is_set_aside_and_gives_what_it_can(
    project, either_way, set_waves, spoil, first
):
    if either_way:
        set_waves(70)
    for i in range(1, 71):
        project.put(f"{i:02d}.jsonl", i, i)
    project.ingest()
    [part] = project.parts
    spoil(part)
    data = part.read_bytes()
    os.remove("in/01.jsonl")
    assert f"set-aside-{part.name}" in project.ingest(status=1)
    project.ingest()
    assert Path(f"o/set-aside-{part.name}").read_bytes() == data and project.holds((first, 70))
    project.put("01.jsonl", 1, 1)
    assert not project.ingest() and project.holds((1, 70))


def test_any_one_state_file_may_be_damaged(project, either_way):
    flags = [] if either_way else ["--dedup"]  # Which keeps no groups.
    project.put("a.jsonl", 1, 100), project.put("b.jsonl", 51, 200)
    project.ingest(*flags)
    project.put("a.jsonl", 1, 50)
    shutil.copytree("o", "sound")
    names = [path.relative_to("o") for path in Path("o").rglob("*.*") if path.is_file()]
    assert len(names) > 12
    for name in names:
        shutil.rmtree("o")
        shutil.copytree("sound", "o")
        zero(Path("o", name))
        assert not project.ingest(*flags) and project.holds((1, 200))


@pytest.mark.parametrize("spoil", [zero, Path.unlink])
def test_without_any_ledger_the_parts_are_left_alone(two_files, spoil):
    two_files.ingest()
    for path in Path("o/.titlecore").glob("ledger*"):
        spoil(path)
    assert ".titlecore/ledger.jsonl is" in two_files.ingest(status=1) and two_files.holds((1, 200))
    two_files.ingest("--overwrite")
    assert two_files.holds((1, 200))


def test_a_part_that_a_restored_ledger_never_knew_is_set_aside(two_files):
    two_files.ingest("in/a.jsonl")
    shutil.copytree("o/.titlecore", "backup")
    two_files.ingest()
    shutil.copytree("backup", "o/.titlecore", dirs_exist_ok=True)
    assert "is not in the folder's ledger" in two_files.ingest()
    assert two_files.holds((1, 200)) and len(list(Path("o").glob("set-aside-*"))) == 1


@pytest.mark.parametrize("then", ["b is not named", "b is gone", "a's part is lost"])
def test_a_duplicate_comes_back_when_its_first_copy_goes(project, then):
    project.put("a.jsonl", 1, 100), project.put("b.jsonl", 51, 200)
    project.ingest("--dedup")
    project.put("a.jsonl", 1, 50)
    if then == "b is gone":
        os.remove("in/b.jsonl")
    elif then == "a's part is lost":
        project.parts[0].unlink()
    project.ingest("in/a.jsonl", "--dedup")
    assert project.holds((1, 200)) and run_json("o")["counters"]["skipped"] == 0
    assert {os.path.basename(row["source"]) for row in rows("o") if int(row["id"]) > 50} == {"b.jsonl"}


def test_the_loss_of_the_spare_duplicates_is_told_when_it_matters(project):
    project.put("a.jsonl", 1, 100), project.put("b.jsonl", 51, 200)
    project.ingest("--dedup")
    os.remove("in/b.jsonl"), next(Path("o/.titlecore").glob("duplicates-*")).unlink()
    assert not project.ingest("--dedup")
    project.put("a.jsonl", 1, 50)
    assert "b.jsonl cannot be brought back" in project.ingest("--dedup")


def test_the_last_results_outlast_a_failed_night(two_files, cli, sample_model, monkeypatch):
    words = ("tag", "in", "-o", "o", "--model", sample_model)
    cli(*words)
    cli("index", "o", "-o", "index", "--workers=1")
    exported, index = cli("export", "csv", "o").out, cli("export", "csv", "index").out
    two_files.put("a.jsonl", 1, 10), two_files.put("c.jsonl", 201, 300)
    commit = Part.commit

    def full_disk(part, *arguments):
        if part.documents == 100:
            raise OSError(28, "No space left on device")
        commit(part, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Part, "commit", full_disk)
        for _ in range(2):
            cli(*words, status=1)
        patch.setattr("titlecore.works.index.shards.write_part", None)
        cli("index", "o", "-o", "index", "--workers=1", status=1)
    again = cli("export", "csv", "o")
    assert again.out == exported and "has not finished" in again.err
    assert cli("export", "csv", "index").out == index
    cli("index", "o", "-o", "index", "--workers=1")
    assert cli("export", "csv", "index").out == index
    cli(*words)
    assert two_files.holds((1, 10), (101, 300))


@pytest.mark.parametrize("job", [("ingest", "in", "--dedup", "-o", "o"), ("count", "in", "--model", "o")])
def test_each_file_is_on_the_disk_before_the_next_can_name_it(project, cli, monkeypatch, job):
    project.put("a.jsonl", 1, 10), project.put("b.jsonl", 5, 20)
    events, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(os, "replace", lambda old, new: replace(old, new) or events.append(new))
    cli(*job)
    kinds = ("part-", "hashes-", "duplicates-", "ledger", "counts-", "total-", "tagging-", "000001")
    paths = [path for path in Path("o").absolute().rglob("*") if path.name.startswith(kinds)]
    assert len(paths) > 6
    for path in paths:
        at = len(events) - 1 - events[::-1].index(str(path))
        assert events[at - 1 : at + 2] == [path.stat().st_ino, str(path), path.parent.stat().st_ino]


@pytest.mark.parametrize("kind", ["jsonl", "avro", "parquet"])
def test_two_attempts_at_a_split_write_the_same_part(two_files, cli, kind):
    for folder in "ab":
        cli("ingest", "in/a.jsonl", "-o", folder, "--output-format", kind)
    assert run_json("a")["splits"][0]["sha256"] == run_json("b")["splits"][0]["sha256"]
    assert run_json("a")["splits"][0]["sha256"] == LOCAL.checksum(next(Path("a").glob("part-*")))


@pytest.fixture
def model(cli, project):
    for seed in (1, 2):
        write_lines(Path(f"in/{seed}.jsonl"), records(20, seed))
        cli("count", "in", "--model", "m", "--full")
    return Store("m")


def newest(model, kind):
    names = model.state(model.version()).files
    paths = [Path(model.data, name) for name in names if name.startswith(kind) and name.endswith("npy")]
    return max(paths, key=os.path.getmtime)


@pytest.mark.parametrize("kind", ["counts", "samples", "second", "total"])
def test_damaged_counts_are_counted_again_before_a_version_is_pruned(cli, model, kind):
    expected = counts("m")
    cli("count", "in", "--model", "m")
    zero(path := newest(model, kind))
    assert path.name in cli("count", "--model", "m", "--keep-versions=1", "-q").err
    cli("inspect", "m")
    assert counts("m") == expected and model.version().documents == 40


def test_the_workers_verify_the_files_of_a_large_model(cli, model, monkeypatch):
    monkeypatch.setattr("pipelines.jobs.count_stages.BYTES_VERIFIED_HERE", 0)
    zero(path := newest(model, "counts"))
    assert path.name in cli("count", "--model", "m", "-q").err
    cli("inspect", "m")


def test_a_pack_is_not_read_again_on_the_night_after_it_was_written(cli, model, monkeypatch):
    read, fault = [], Store.fault
    monkeypatch.setattr(Store, "fault", lambda self, name, sum: read.append(name) or fault(self, name, sum))
    cli("count", "in", "--model", "m")
    assert read and not any(name.startswith(("counts", "samples", "second")) for name in read)


def test_damaged_scoring_tables_are_derived_again(cli, model):
    zero(path := Path(model.data, model.version().parts["tagging"]))
    assert path.name in cli("count", "--model", "m", "-q").err
    cli("inspect", "m")


def test_full_finds_damage_that_left_no_trace_on_the_file(cli, model, monkeypatch):
    cli("count", "in", "--model", "m")
    path, info = newest(model, "counts"), type(LOCAL).info
    before = LOCAL.info(str(path))
    zero(path)
    monkeypatch.setattr(
        type(LOCAL), "info", lambda self, name: before if name == str(path) else info(self, name)
    )
    assert "nothing has changed" in cli("count", "in", "--model", "m").err
    assert path.name in cli("count", "in", "--model", "m", "--full").err
    cli("inspect", "m")


def test_damaged_counts_whose_input_is_gone_stop_the_updates(cli, model):
    zero(path := newest(model, "counts"))
    os.remove("in/2.jsonl")
    write_lines(Path("in/3.jsonl"), records(20, 3))
    flags = ("count", "in", "--model", "m", "--append", "--keep-versions=1")
    said = cli(*flags, status=1).err
    assert path.name in said and "2.jsonl" in said and model.numbers() == [1, 2]
    cli(*flags, "--forget", "in/2.jsonl", "--full")
    cli("count", "in", "--model", "fresh")
    assert counts("m") == counts("fresh")


def test_overlapping_attempts_at_a_split_never_share_a_file(model):
    work = counting.Pass(model, COUNTS, "recipe", (join(model.data, model.version().parts["segmenter"]),))
    split, before = Split("one", (Slice.whole(LOCAL.info("in/1.jsonl")),)), set(model.data_files())
    packs = [counting.SplitCounter(work).count(split, ReadOptions()) for _ in range(2)]
    assert len(set(model.data_files()) - before) == 8
    assert packs[0].name != packs[1].name


def test_a_split_that_runs_out_of_memory_is_not_committed(two_files, monkeypatch):
    def exhausted(self, columns, positions):
        if "190" in columns["id"]:
            raise MemoryError
        return documents(self, columns, positions)

    documents = Fields.documents
    two_files.put("b.jsonl", 1001, 1150), two_files.put("b.jsonl", 101, 200, "a")
    with monkeypatch.context() as patch:
        patch.setattr(Fields, "documents", exhausted)
        assert "out of memory" in two_files.ingest("--split-bytes=3000", status=1)
    two_files.ingest()
    assert len(results("o")) == 350 and run_json("o")["counters"]["rejected"] == 0
