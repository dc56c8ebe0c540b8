"""An input is known by its content, to an output folder and to a model alike."""

import bz2
import gzip
import lzma
import os
import random
import shutil
import zipfile
from pathlib import Path

import fastavro
import pytest

from tests.corpora import counts, read_lines, rows, run_json, stamps
from titlecore.corpus.split_reader import SplitReader
from titlecore.model.store import Store

pytestmark = pytest.mark.usefixtures("either_way")


def pack(path, suffix=".gz", keep=False):
    packed = Path(f"{path}{suffix}")
    if suffix == ".zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, path.name)
    else:
        packed.write_bytes({".gz": gzip, ".bz2": bz2, ".xz": lzma}[suffix].compress(path.read_bytes()))
    if not keep:
        path.unlink()
    return packed


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.fixture
def night(project, cli):
    """Runs both jobs, and returns how many documents they read, on which they must agree."""

    def run():
        project.ingest("--max-reject-share=1")
        said = cli("count", "in", "--model", "m", "--append", "--max-reject-share=1").err
        assert Store("m").version().documents == len(rows("o"))
        assert project.new == (0 if "nothing has changed" in said else run_json("m")["counters"]["documents"])
        return project.new

    return run


def equals_a_fresh_count(cli):
    cli("count", "in", "--model", "fresh", "--max-reject-share=1")
    assert counts("m", second_pass=False) == counts("fresh", second_pass=False)
    cli("count", "in", "--model", "m", "--full")
    return counts("m") == counts("fresh")


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
def test_a_file_that_is_compressed_afterwards_is_not_read_again(project, night, suffix):
    path = project.put("a.jsonl", 1, 20)
    night()
    packed = pack(path, suffix, keep=True)
    assert night() == 0
    path.unlink()
    packed.rename(f"in/b{suffix}")
    assert night() == 0 and project.holds((1, 20))
    assert [each["path"] for each in run_json("o")["files"]] == [os.path.abspath(f"in/b{suffix}")]


def test_a_compressed_file_is_hashed_as_it_is_read_and_known_when_unpacked(project, night, monkeypatch):
    path = project.put("a.jsonl", 1, 20_000)
    data, packed = path.read_bytes(), pack(path)
    with monkeypatch.context() as patch:
        patch.setattr("titlecore.corpus.split_reader.measure", None)
        assert night() == 20_000 and len(data) > 1 << 20
    packed.unlink()
    Path("in/b.jsonl").write_bytes(data)
    assert night() == 0


@pytest.mark.parametrize("name", ["today.jsonl", "today.csv"])
def test_a_log_that_grows_is_rotated_and_compressed_costs_only_its_tails(project, night, cli, name):
    project.put(name, 1, 100)
    night()
    before = stamps("o")
    project.put(name, 101, 110, "a")
    assert night() == 10
    pack(project.put(name, 111, 115, "a").rename(f"in/2026-12-25-{name}"))
    project.put(name, 116, 117)
    assert night() == 7 and project.holds((1, 117))
    assert before.items() < stamps("o").items() and equals_a_fresh_count(cli)


@pytest.mark.parametrize("flags", [[], ["--split-bytes=50"]])
def test_a_line_that_was_caught_half_written_becomes_a_row_and_no_reject(project, night, cli, flags):
    path = project.put("a.jsonl", 1, 3)
    for piece, new in (
        ('{"id": "4", "te', 3),
        ('xt": "書', 0),
        ('"}', 1),
        ('\n{"id": "5", "text": "書"}\n', 1),
    ):
        append(path, piece)
        project.ingest("--max-reject-share=1", *flags)
        assert project.new == new
        cli("count", "in", "--model", "m", "--max-reject-share=1")
    assert project.holds((1, 5)) and not list(Path("o").glob("rejects-*"))
    assert run_json("o")["counters"]["read"] == 5
    assert [each.rejected for each in Store("m").state(Store("m").version()).sources] == [0]
    assert equals_a_fresh_count(cli)


@pytest.mark.parametrize(
    ("name", "start", "rest", "texts"),
    [
        ("a.csv", "id,text\n1,書\n2,《活", "着》\n3,好\n", ["書", "《活着》", "好"]),
        ("a.csv", 'id,text\n1,書\n2,"《活着》\n', '好"\n3,好\n', ["書", "《活着》\n好", "好"]),
        ("a.json", '[\n{"text": "書"},\n', '{"text": "《活着》"}\n]\n', ["書", "《活着》"]),
    ],
)
def test_a_file_whose_last_record_was_unfinished_is_read_again(project, night, cli, name, start, rest, texts):
    Path("in").mkdir()
    Path("in", name).write_text(start, encoding="utf-8")
    night()
    append(Path("in", name), rest)
    night()
    assert [row["text"] for row in rows("o")] == texts and run_json("o")["counters"]["rejected"] == 0
    assert equals_a_fresh_count(cli)


def test_a_copied_project_carries_on_through_changes(project, cli):
    for name, first in (("a", 1), ("b", 11), ("c", 21)):
        project.put(f"{name}.jsonl", first, first + 9)
    project.ingest()
    cli("count", "in", "--model", "m")
    os.chdir(shutil.copytree(".", "../disk/copy"))
    project.put("a.jsonl", 31, 35)
    project.put("b.jsonl", 36, 40, "a")
    os.remove("in/c.jsonl")
    project.ingest()
    cli("count", "in", "--model", "m")
    assert project.new == 10 and project.holds((11, 40))
    assert Store("m").version().documents == 20 and equals_a_fresh_count(cli)


def test_inputs_that_are_copied_to_another_disk_are_the_same_inputs(project):
    project.put("a.jsonl", 1, 10, ids=False)
    project.ingest()
    os.chdir(shutil.copytree("in", "../disk/in").removesuffix("/in"))
    project.cli("ingest", "in", "-o", "../project/o", "--output-format=jsonl")
    project.put("a.jsonl", 11, 13, ids=False)
    project.cli("ingest", "in", "-o", "../project/o", "--output-format=jsonl")
    assert len(rows("../project/o")) == 3


def test_a_copy_has_rows_of_its_own_only_where_its_name_makes_its_ids(project):
    for name in "ab":
        project.put(f"{name}.jsonl", 1, 2)
        Path(f"in/{name}.txt").write_text("同一段話", encoding="utf-8")
    pack(Path("in/a.txt"), keep=True)
    project.ingest()
    assert sorted(os.path.basename(row["id"]) for row in rows("o")) == ["1", "2", "a.txt#0", "b.txt#0"]
    assert [len(each.get("copies", ())) for each in run_json("o")["files"]] == [1, 1, 0]
    project.put("a.jsonl", 3, 3)
    project.ingest()
    assert project.new == 1 and len(rows("o")) == 5


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_backup_beside_a_log_that_goes_on_growing_doubles_nothing(project, name):
    path = project.put(name, 1, 10)
    project.ingest()
    backup = Path(shutil.copy(path, f"in/backup-{name}"))
    for last in (11, 12):
        project.put(name, last, last, "a")
        project.ingest()
        assert project.new == 1 and project.holds((1, last))
    project.parts[0].unlink()
    project.ingest()
    assert project.holds((1, 12))
    project.put(name, 21, 22)
    project.ingest()
    backup.unlink()
    project.ingest()
    assert project.holds((1, 10), (21, 22))


def test_a_file_that_is_read_a_second_time_has_rows_of_its_own(project):
    project.put("one/a.jsonl", 1, 10), project.put("two/a.jsonl", 1, 20)
    for inputs in ("in/one", "in/two", "in"):
        project.ingest(inputs)
    project.put("one/a.jsonl", 31, 35)
    project.ingest()
    assert project.holds((1, 20), (31, 35))


def test_only_the_rest_of_a_cut_download_takes_its_place(project, night):
    def articles(name, first, last):
        texts = (f"{i},{random.Random(i).randbytes(3000).hex()}\n" for i in range(first, last + 1))
        Path(name).write_text("id,text\n" + "".join(texts))
        return Path(name)

    Path("in").mkdir()
    whole = pack(articles("a.csv", 1, 30)).read_bytes()
    Path("in/a.csv.gz").write_bytes(whole[:-1000])
    assert night() == 29
    os.remove("in/a.csv.gz")
    articles("in/b.csv", 31, 32)
    assert night() == 2 and project.holds((1, 29), (31, 32))
    Path("in/again.csv.gz").write_bytes(whole)
    assert night() == 30 and project.holds((1, 32))


def test_a_file_that_is_changed_and_compressed_at_once_is_replaced(project, night):
    project.put("a.jsonl", 1, 10)
    night()
    pack(project.put("a.jsonl", 5, 12))
    assert night() == 8 and project.holds((5, 12))


def test_an_avro_file_costs_only_its_appended_blocks(project, night):
    schema = {
        "type": "record",
        "name": "r",
        "fields": [{"name": n, "type": "string"} for n in ("id", "text")],
    }
    Path("in").mkdir()
    for first in (1, 11):
        with open("in/a.avro", "a+b") as file:
            fastavro.writer(file, schema, [{"id": str(i), "text": "書"} for i in range(first, first + 10)])
        assert night() == 10
    assert project.holds((1, 20))


def test_a_line_end_is_not_seen_inside_a_utf16_character(project):
    Path("in").mkdir()
    for title in ("海", "海上花"):
        Path("in/a.tsv").write_text(f"id\ttext\ttitle\n1\t書\t{title}", encoding="utf-16")
        project.ingest()
    assert [row["title"] for row in rows("o")] == ["海上花"]


def test_a_text_is_not_taken_for_the_continuation_of_one_that_is_gone(project):
    Path("in").mkdir()
    Path("in/a.txt").write_text("通告\n", encoding="utf-8")
    project.ingest()
    Path("in/a.txt").rename("in/b.txt")
    append(Path("in/b.txt"), "\n明天放假。\n")
    project.ingest()
    assert len(rows("o")) == 2


@pytest.mark.parametrize(("ids", "expected"), [((21, 30), [(1, 30)]), ((8, 9), [(8, 9), (11, 20)])])
def test_a_name_that_was_vacant_is_a_new_file_unless_it_has_the_old_ids(project, ids, expected):
    project.put("inbox.jsonl", 1, 10), project.put("other.jsonl", 11, 20)
    project.ingest()
    os.remove("in/inbox.jsonl")
    project.ingest()
    project.put("inbox.jsonl", *ids)
    project.ingest(), project.ingest()
    assert project.holds(*expected)


def test_the_oldest_of_numbered_logs_keeps_its_rows_but_a_file_that_is_replaced_does_not(project):
    project.put("log", 1, 10)
    for first in (11, 21, 31):
        project.ingest()
        os.replace("in/log", "in/log.1")
        project.put("log", first, first + 9)
    project.ingest()
    assert project.holds((1, 40))
    os.replace("in/log", "in/log.1")
    project.ingest()
    assert project.holds((1, 20), (31, 40))


def test_a_rotation_is_seen_without_ids_and_before_the_new_log_is_read(project):
    project.put("l.1.jsonl", 1, 10, ids=False), project.put("l.jsonl", 11, 20, ids=False)
    project.ingest()
    os.replace("in/l.jsonl", "in/l.1.jsonl")
    project.put("l.jsonl", 21, 30, ids=False)
    project.ingest("in/l.1.jsonl")
    assert len(rows("o")) == 20


def test_a_job_keeps_what_it_read_from_an_output_that_is_overwritten_each_night(project, cli):
    for first in (1, 11):
        project.put("a.jsonl", first, first + 9)
        project.ingest("--overwrite")
        cli("ingest", "o", "-o", "again")
    assert project.holds((11, 20)) and project.holds((1, 20), folder="again")


def test_a_job_that_reads_another_follows_the_parts_that_it_replaces(project, cli):
    project.put("a.jsonl", 1, 10), project.put("b.jsonl", 11, 20)
    for _ in range(2):
        project.ingest()
        cli("ingest", "o", "-o", "again")
        cli("count", "o", "--model", "m", "--append")
        project.put("a.jsonl", 5, 10)
    assert project.holds((5, 20), folder="again") and Store("m").version().documents == 16
    project.put("a.jsonl", 7, 10)
    project.ingest()
    cli("ingest", Path("o").rename("moved"), "-o", "again")
    assert project.holds((7, 20), folder="again")


def test_texts_are_exported_from_wherever_their_file_is_now(project, cli, sample_model):
    project.put("a.jsonl", 1, 30, ids=False)
    cli("tag", "in", "-o", "o", "--model", sample_model, "--split-bytes=900")
    pack(project.put("a.jsonl", 31, 40, "a", ids=False).rename("in/b.jsonl"))
    cli("tag", "in", "-o", "o", "--model", sample_model)
    exported = "".join(line[:1] for line in cli("export", "bio", "o").out.splitlines())
    assert exported == "".join(f"第{i}篇談《活着》。" for i in range(1, 41))


def meanwhile(monkeypatch, action, after):
    """Calls `action` once, when so many slices have begun to be read."""
    documents, begun = SplitReader._documents, []

    def hooked(self, *arguments):
        begun.append(None)
        if len(begun) == after:
            action()
        return documents(self, *arguments)

    monkeypatch.setattr(SplitReader, "_documents", hooked)


JOBS = [("ingest", "in", "-o", "o"), ("count", "in", "--model", "m")]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("last", [120, 200, 300])
def test_a_file_that_is_rewritten_while_it_is_read_fails_the_job(project, cli, monkeypatch, job, last):
    project.put("a.jsonl", 301, 400)
    meanwhile(monkeypatch, lambda: project.put("a.jsonl", 101, last), after=2)
    assert "a.jsonl: the file changed while" in cli(*job, "--split-bytes=3000", status=1).err
    assert not Path("o/run.json").exists() and not Store("m").numbers()
    assert f"{last - 100} documents" in cli(*job).err


@pytest.mark.parametrize("job", JOBS)
def test_a_file_may_grow_while_it_is_read(project, cli, monkeypatch, job):
    project.put("a.jsonl", 1, 100)
    meanwhile(monkeypatch, lambda: project.put("a.jsonl", 101, 110, "a"), after=2)
    said = cli(*job, "--split-bytes=3000").err
    assert "a.jsonl grew while it was being read" in said and "100 documents" in said
    assert "110 documents" in cli(*job).err
    assert [line["documents"] for line in read_lines(Path(job[-1], "history.jsonl"))] == [100, 10]
