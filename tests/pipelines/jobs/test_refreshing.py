"""Parts that another model scored are reported, and `--refresh` scores just those again."""

import gzip
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.corpora import read_lines, rows, run_json, stamps, write_lines
from titlecore import starter
from titlecore.report.jobs import unfinished
from titlecore.results import refreshing
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Part

NONE = {"parts": 0, "documents": 0}
OLD = "--model-version=1"


def put(name, first, last, mode="w", ids=True):
    """Only the second version of the model finds the title in these."""
    lines = ["id,text\n"] * (name.endswith(".csv") and mode == "w")
    for i in range(first, last + 1):
        text, id = f"第{i}篇談霧港燈塔。", f'"id": {i}, ' * ids
        lines.append(f"{i},{text}\n" if name.endswith(".csv") else f'{{{id}"text": "{text}"}}\n')
    Path("in").mkdir(exist_ok=True)
    with open(f"in/{name}", mode, encoding="utf-8") as file:
        file.writelines(lines)


def compress(name):
    Path(f"in/{name}.gz").write_bytes(gzip.compress(Path("in", name).read_bytes()))
    os.remove(f"in/{name}")


def fresh():
    """The ids of the rows that the second version scored. No id may stand twice."""
    found = rows("o")
    assert len({row["id"] for row in found}) == len(found) == run_json("o")["counters"]["documents"]
    assert sum(len(row["titles"]) for row in found) == run_json("o")["counters"]["titles"]
    return sorted(int(row["id"]) for row in found if row["titles"])


def ids(first, last):
    return list(range(first, last + 1))


@pytest.fixture
def tag(cli, project, two_versions):
    def run(*words, inputs="in", output="o", status=0):
        return cli(
            "tag", inputs, "-o", output, "--model", two_versions, "--method=rules", *words, status=status
        ).err

    return run


@pytest.mark.parametrize("kind", ["jsonl", "avro", "parquet"])
def test_only_stale_parts_are_scored_again_and_equal_a_new_job(tag, kind):
    flags = ("--output-format", kind, "--with-text", "--keep-fields=id,source", "--max-reject-share=1")
    put("a.jsonl", 1, 100)
    with open("in/a.jsonl", "a") as file:
        file.write('{broken\n{"id": 0, "text": "No Chinese."}\n')
    assert "--refresh" not in tag(OLD, *flags, "--split-bytes=2000")
    stale = stamps("o")
    put("b.jsonl", 101, 110)
    said = tag(*flags)
    assert "3 parts with 101 documents scored by an older version of the model (1, not 2); --refresh" in said
    assert run_json("o")["stale"] == {"parts": 3, "documents": 101} and fresh() == ids(101, 110)
    assert not tag(*flags, "-q") and not run_json("o")["warnings"]

    current = stamps("o").items() - stale.items()
    assert "3 parts with 101 documents scored again" in tag(*flags, "--refresh")
    run = run_json("o")
    assert (run["stale"], run["refreshed"]["documents"], run["new"]["documents"]) == (NONE, 101, 0)
    assert current < stamps("o").items() and not stale.keys() & stamps("o").keys()
    tag(*flags, output="new")
    assert rows("o") == rows("new") and run["counters"] == run_json("new")["counters"]
    assert [len(read_lines(path)) for path in Path("o").glob("rejects-*")] == [1]
    assert sum(bool(each["titles"]) for each in read_lines("o/sample.jsonl")) > 100

    before = stamps("o")
    assert "again" not in tag(*flags, "--refresh") and stamps("o") == before


def test_a_chosen_version_is_the_one_in_use_and_a_rollback_is_the_version_it_restores(
    cli, project, two_versions
):
    shutil.copytree(two_versions, "m")
    words = ("tag", "in", "-o", "o", "--model=m", "--method=rules")
    put("a.jsonl", 1, 5)
    cli(*words)
    assert "another version of the model (2, not 1)" in cli(*words, OLD).err
    cli(*words, OLD, "--refresh")
    assert fresh() == []
    cli("rollback", "m")
    assert "--refresh" not in cli(*words).err and run_json("o")["model"]["version"] == 3


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_file_that_grew_moved_and_was_compressed_keeps_its_current_rows(tag, name):
    put(name, 1, 50)
    tag(OLD, "--split-bytes=900")
    put(name, 51, 60, "a")
    tag(OLD)
    stale = stamps("o")
    put(name, 61, 70, "a")
    tag()
    current = stamps("o").items() - stale.items()
    put(name, 71, 80, "a")
    os.rename(f"in/{name}", f"in/moved-{name}")
    compress(f"moved-{name}")
    tag("--refresh", "--workers=2")
    assert fresh() == ids(1, 80) and current < stamps("o").items()
    assert (run_json("o")["refreshed"]["documents"], run_json("o")["new"]["documents"]) == (60, 10)


def test_a_file_that_grew_beside_a_backup_that_is_now_gone_stands_once(tag):
    put("a.csv", 1, 10)
    shutil.copy("in/a.csv", "in/backup.csv")
    tag(OLD)
    put("a.csv", 11, 20, "a")
    tag(OLD)
    os.remove("in/backup.csv")
    tag("--refresh")
    assert fresh() == ids(1, 20)


def test_rows_keep_their_ids_and_sources(tag):
    put("a.jsonl", 1, 5, ids=False)
    tag(OLD)
    before = [(row["id"], row["source"]) for row in rows("o")]
    os.rename("in/a.jsonl", "in/b.jsonl")
    tag("--refresh")
    assert [(row["id"], row["source"]) for row in rows("o") if row["titles"]] == before


def test_rows_whose_input_is_gone_or_changed_stay_and_are_named(tag):
    for number, name in enumerate(["named", "unnamed", "gone", "changed"]):
        put(f"{name}.jsonl", 10 * number + 1, 10 * number + 10)
    tag(OLD)
    os.rename("in/gone.jsonl", "gone.jsonl")
    put("changed.jsonl", 91, 95)
    said = tag("--refresh", "-q", inputs="in/named.jsonl")
    assert "2 parts with 20 documents could not be scored again" in said
    assert "gone.jsonl" in said and "changed.jsonl" in said and "named.jsonl" not in said
    assert fresh() == ids(1, 20) and len(rows("o")) == 40 and run_json("o")["stale"]["documents"] == 20
    # Once it is named, a changed file replaces its rows as in any run.
    os.rename("gone.jsonl", "in/back.jsonl")
    assert not tag("--refresh", "-q") and fresh() == ids(1, 30) + ids(91, 95) and len(rows("o")) == 35


def test_a_shared_part_gives_up_the_files_that_are_still_there(tag):
    for i in range(1, 71):
        put(f"{i:02d}.jsonl", i, i)
    tag(OLD)
    os.remove("in/07.jsonl")
    assert "1 part with 1 document could not" in tag("--refresh")
    assert fresh() == ids(1, 6) + ids(8, 70) and len(rows("o")) == 70
    put("08.jsonl", 80, 80)
    tag()
    assert run_json("o")["stale"] == {"parts": 1, "documents": 1}


def test_an_input_that_changes_meanwhile_leaves_its_rows(tag, monkeypatch):
    put("a.jsonl", 1, 10), put("b.jsonl", 11, 20)
    tag(OLD)
    plan = refreshing.plan
    monkeypatch.setattr(refreshing, "plan", lambda *given: (plan(*given), put("a.jsonl", 2, 30))[0])
    assert "a.jsonl" in tag("--refresh", "-q")
    assert fresh() == ids(11, 20) and len(rows("o")) == 20


@pytest.mark.parametrize("then", [["--refresh"], [], ["--refresh", OLD]])
def test_a_stopped_refresh_leaves_the_results_whole_and_keeps_its_work(cli, tag, monkeypatch, then):
    put("a.jsonl", 1, 10), put("b.jsonl", 11, 20)
    tag(OLD)
    published, commit, committed = cli("export", "bio", "o").out, Part.commit, []

    def only_one(part, *arguments):
        if committed:
            raise OSError(28, "No space left on device")
        commit(part, *arguments)
        committed.append(f"part-{part.name}.jsonl")

    with monkeypatch.context() as patch:
        patch.setattr(Part, "commit", only_one)
        tag("--refresh", status=1)
    assert cli("export", "bio", "o").out == published
    assert unfinished(OutputFolder("o"), {"command": "tag"}).run["counters"]["documents"] == 20
    tag(*then)
    assert len(rows("o")) == 20 and len(fresh()) == [10, 20, 0][len(then)]
    assert (committed[0] in stamps("o")) == (OLD not in then)


@pytest.mark.parametrize("command", ["tag", "headline"])
def test_another_starter_is_another_model(cli, project, monkeypatch, command):
    words = (command, write_lines(Path("a.jsonl"), [{"text": "他昨天讀完了《紅樓夢》。"}]), "-o", "o")
    cli(*words)
    monkeypatch.setitem(starter.PATHS, "zh", shutil.copy(starter.PATHS["zh"], os.path.abspath("same.npz")))
    assert "--refresh" not in cli(*words).err
    monkeypatch.setitem(starter.PATHS, "zh", shutil.copy(starter.PATHS["zh"], os.path.abspath("other.npz")))
    with zipfile.ZipFile(starter.PATHS["zh"], "a") as archive:
        archive.writestr("more.npy", archive.read(archive.namelist()[0]))
    assert "1 part with 1 document scored by an older starter model" in cli(*words).err
    cli(*words, "--refresh")
    assert run_json("o")["stale"] == NONE and len(rows("o")) == 1


def test_a_starter_that_was_not_recorded_is_an_older_one(cli, project, monkeypatch):
    put("a.jsonl", 1, 5)
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.commands.score.model_checksum", lambda *_: None)
        cli("tag", "in", "-o", "o")
    assert "an older starter model" in cli("tag", "in", "-o", "o").err
