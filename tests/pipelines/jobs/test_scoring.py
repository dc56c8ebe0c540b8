import gzip
import itertools
import os
import random
import shutil
import sys
from collections import Counter

import fastavro
import pytest

from tests.corpora import SAMPLE, read_lines, records, results, rows, run_json, stamps, write_lines
from titlecore.formats.reading import read
from titlecore.headlining.options import HeadlineOptions
from titlecore.model.loaded import Scorers
from titlecore.model.store import Store
from titlecore.results.rows import RowMaker
from titlecore.tagging.options import TagOptions

FORMATS = ["jsonl", "avro", "parquet"]


@pytest.mark.parametrize(
    "maker", [RowMaker("ingest"), RowMaker("tag", TagOptions()), RowMaker("headline", HeadlineOptions())]
)
def test_rows_equal_those_made_without_beam_for_any_split(cli, sample_model, tmp_path, maker):
    corpus = write_lines(tmp_path / "a.jsonl", [{"text": each["text"]} for each in records(200, 1)])
    expected = maker.rows(list(read(str(corpus))), Scorers.open(Store(sample_model)))
    flags = ["--output-format", "jsonl"] + (["--model", sample_model] if maker.options else [])
    cli(maker.job, corpus, "-o", tmp_path / "one", *flags)
    cli(maker.job, corpus, "-o", tmp_path / "two", *flags, "--workers", 2, "--split-bytes", 5000)
    assert rows(tmp_path / "one") == rows(tmp_path / "two") == expected
    assert len(stamps(tmp_path / "two")) > 5 and len(results(tmp_path / "two")) == 200


@pytest.mark.parametrize("kind", FORMATS)
def test_ingested_documents_come_back_whole(cli, tmp_path, kind):
    record = {"id": 7, "title": "書", "text": " a\r\n\0", "source": "outlet", "more": {"n": [1, 2.5, None]}}
    corpus = write_lines(tmp_path / "a.jsonl", [record, {"id": 8, "text": ""}])
    cli("ingest", corpus, "-o", tmp_path / "a", "--output-format", kind)
    cli("ingest", tmp_path / "a", "-o", tmp_path / "b", "--output-format", "jsonl")
    meta = {"source": "outlet", "more": record["more"]}
    assert (
        rows(tmp_path / "a")
        == rows(tmp_path / "b")
        == [
            {
                "id": "7",
                "title": "書",
                "text": record["text"],
                "language": "en",
                "source": str(corpus),
                "meta": meta,
            },
            {"id": "8", "title": None, "text": "", "language": "und", "source": str(corpus), "meta": {}},
        ]
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_kept_fields_and_text_reach_the_rows(cli, sample_model, tmp_path, kind):
    corpus = write_lines(
        tmp_path / "a.jsonl", [{"body": "😀《紅樓夢》", "at": {"day": "Monday"}, "source": "outlet"}]
    )
    flags = ["--keep-fields", "at.day,source,absent,Body", "--with-text", "--output-format", kind]
    cli("tag", corpus, "--model", sample_model, "-o", tmp_path / "out", *flags)
    [row] = rows(tmp_path / "out")
    assert (row["at.day"], row["input_source"], row["absent"], row["source"]) == (
        "Monday",
        "outlet",
        None,
        str(corpus),
    )
    assert row["Body"] == row["text"]
    assert [row["text"][each["start"] : each["end"]] for each in row["titles"]] == ["紅樓夢"]


def test_avro_fields_have_legal_names(cli, sample_model, tmp_path):
    corpus = write_lines(tmp_path / "a.jsonl", [{"text": "《紅樓夢》", "日期": "一", "2 a": "b"}])
    flags = ["--keep-fields", "日期,2 a", "--output-format", "avro"]
    cli("tag", corpus, "--model", sample_model, "-o", tmp_path / "out", *flags)
    with next((tmp_path / "out").glob("part-*")).open("rb") as stream:
        [row] = fastavro.reader(stream)
    assert (row["_x65E5_x671F"], row["_x32_x20a"]) == ("一", "b")
    flags[1] = "2 a,_x32_x20a"
    assert "one name in Avro" in cli("tag", corpus, "-o", tmp_path / "other", *flags, status=2).err


def test_small_files_that_share_a_batch_keep_their_own_fields_and_counters(cli, sample_model, tmp_path):
    texts = ["no Chinese here", "他在讀《紅樓夢》。", "《活著》和《紅樓夢》"]
    for n in range(90):
        write_lines(tmp_path / f"in/{n:02d}.jsonl", [{("body", "content")[n % 2]: texts[n % 3]}])
    flags = ["--method", "rules", "--keep-fields", "body"]
    cli("tag", tmp_path / "in", "--model", sample_model, "-o", tmp_path / "out", *flags)
    assert len(stamps(tmp_path / "out")) == 1
    assert [row["body"] for row in rows(tmp_path / "out")] == [
        None if n % 2 else texts[n % 3] for n in range(90)
    ]
    by_file = [(file["titles"], file["unserved"]) for file in run_json(tmp_path / "out")["files"]]
    assert by_file == [(0, 1), (1, 0), (2, 0)] * 30


def test_every_record_is_accounted_for(cli, sample_model, tmp_path):
    corpus = write_lines(tmp_path / "in/a.jsonl", records(40, 1))
    corpus.write_bytes(corpus.read_bytes() + b'{"text": "\xff\xfe\n')
    cut = gzip.compress(write_lines(tmp_path / "b.jsonl", records(900, 2)).read_bytes())
    (tmp_path / "in/b.jsonl.gz").write_bytes(cut[: len(cut) // 2])
    said = cli("tag", tmp_path / "in", "--model", sample_model, "-o", tmp_path / "out").err
    run, found = run_json(tmp_path / "out"), rows(tmp_path / "out")
    rejects = [each for path in (tmp_path / "out").glob("rejects-*") for each in read_lines(path)]
    counters = run["counters"]
    assert (counters["documents"], counters["rejected"], counters["read"]) == (
        len(found),
        len(rejects),
        len(found) + len(rejects),
    )
    assert counters["unserved"] == sum("reason" in row for row in found) > 0
    assert counters["titles"] == sum(len(row["titles"]) for row in found)
    assert [(each["encoding"], each["truncated"]) for each in run["files"]] == [
        ("utf-8", False),
        ("utf-8", True),
    ]
    assert "b.jsonl.gz is truncated" in said and any("record_base64" in each for each in rejects)
    assert run["model"]["version"] == 1 and run["options"]["method"] == "learned"


def test_a_job_that_serves_nothing_or_rejects_much_fails_and_keeps_its_rows(cli, sample_model, tmp_path):
    flags = ("--model", sample_model, "-o", tmp_path / "out")
    assert "serve none" in cli("tag", SAMPLE / "news.jsonl", *flags, status=1).err
    assert all(row["reason"] for row in rows(tmp_path / "out"))
    (tmp_path / "a.jsonl").write_text('{"text": "書"}\n{\n', encoding="utf-8")
    assert "--max-reject-share" in cli("tag", tmp_path / "a.jsonl", *flags, "--overwrite", status=1).err
    assert len(rows(tmp_path / "out")) == 1 and run_json(tmp_path / "out")["status"] == "failed"


def test_a_rerun_does_only_what_is_new_with_a_later_version(cli, sample_model, tmp_path):
    model, archive, out = shutil.copytree(sample_model, tmp_path / "m"), tmp_path / "in", tmp_path / "out"
    for seed in (1, 2, 3, 4):
        write_lines(archive / f"{seed}.jsonl", records(10, seed))
    cli("tag", archive, "--model", model, "-o", out)
    before = stamps(out)
    write_lines(archive / "1.jsonl", records(4, 11))
    write_lines(archive / "2.jsonl", records(10, 2))
    (archive / "3.jsonl").rename(archive / "moved.jsonl")
    (archive / "4.jsonl").unlink()
    write_lines(archive / "5.jsonl", records(3, 5))
    cli("count", archive, "--model", model)
    cli("tag", archive, "--model", model, "-o", out)
    assert len(before.items() & stamps(out).items()) == 3
    assert Counter(key.split("-")[0] for key in results(out)) == {"11": 4, "2": 10, "3": 10, "4": 10, "5": 3}
    assert [each["model_version"] for each in run_json(out)["splits"]] == [1, 1, 1, 2, 2]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_changed_file_leaves_a_shared_part_whose_other_files_are_gone(cli, tmp_path, kind):
    archive, flags = (
        tmp_path / "in",
        ("-o", tmp_path / "out", "--output-format", kind, "--max-reject-share", 1),
    )
    for seed in range(70):
        path = write_lines(archive / f"{seed:02d}.jsonl", records(2, seed))
        path.write_bytes(path.read_bytes() + b"{\n")
    cli("ingest", archive, *flags)
    expected = {key: row for key, row in results(tmp_path / "out").items() if not key.startswith("5-")}
    assert len(stamps(tmp_path / "out")) == 1
    shutil.rmtree(archive)
    write_lines(archive / "05.jsonl", records(1, 99))
    cli("ingest", archive, *flags)
    found = results(tmp_path / "out")
    assert found.pop("99-0") and found == expected
    rejected = [each["file"] for path in (tmp_path / "out").glob("rejects-*") for each in read_lines(path)]
    assert len(rejected) == 69 and str(archive / "05.jsonl") not in rejected


def test_a_deleted_or_cut_part_is_made_again(cli, tmp_path):
    flags = (write_lines(tmp_path / "a.jsonl", records(100, 1)), "-o", tmp_path / "out")
    cli("ingest", *flags, "--split-bytes", 9000)
    expected = results(tmp_path / "out")
    parts = sorted((tmp_path / "out").glob("part-*"))
    parts[1].unlink()
    parts[2].write_bytes(b"")
    cli("ingest", *flags)
    assert results(tmp_path / "out") == expected


def test_other_settings_need_overwrite_which_removes_only_our_files(cli, sample_model, tmp_path):
    flags, out = (SAMPLE / "new.jsonl", "-o", tmp_path / "out"), tmp_path / "out"
    cli("tag", *flags, "--model", sample_model)
    (out / "notes.txt").write_text("mine")
    cli("count", SAMPLE / "summaries.jsonl", "--model", tmp_path / "other")
    for more in (["--model", tmp_path / "other"], ["--model", sample_model, "--method", "rules"]):
        assert "--overwrite" in cli("tag", *flags, *more, status=2).err
    cli("headline", *flags, "--overwrite")
    assert all("headline" in row for row in rows(out)) and (out / "notes.txt").exists()
    (out / "part-mine.jsonl").write_text("mine")
    assert "part-mine.jsonl" in cli("headline", *flags, "--overwrite", status=2).err


def test_a_limit_takes_the_first_documents_and_the_full_job_follows(cli, tmp_path):
    for seed in (1, 2, 3):
        write_lines(tmp_path / f"in/{seed}.jsonl", records(10, seed))
    for _ in range(2):
        cli("ingest", tmp_path / "in", "-o", tmp_path / "out", "--limit", 12)
        assert list(results(tmp_path / "out")) == [f"1-{n}" for n in range(10)] + ["2-0", "2-1"]
    cli("ingest", tmp_path / "in", "-o", tmp_path / "out")
    assert len(results(tmp_path / "out")) == 30


@pytest.mark.parametrize("flags", [[], ["--workers", 2, "--split-bytes", 3000]])
def test_dedup_keeps_each_first_copy_across_runs(cli, tmp_path, flags):
    def copies(name, documents):
        write_lines(
            tmp_path / f"in/{name}.jsonl", [{**each, "id": f"{name}{i}"} for i, each in enumerate(documents)]
        )
        cli("ingest", tmp_path / "in", "-o", tmp_path / "out", "--dedup", *flags)
        return set(results(tmp_path / "out"))

    documents = records(40, 1)
    first = {f"a{i}" for i in range(30)}
    assert copies("a", documents[:30] * 2) == first
    assert copies("b", documents) == first | {f"b{i}" for i in range(30, 40)}
    assert run_json(tmp_path / "out")["counters"]["skipped_by_reason"] == {"duplicate": 60}
    assert copies("a", documents[:1]) == {"a0"} | {f"b{i}" for i in range(1, 40)}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_whose_name_is_not_utf8_is_counted_tagged_and_known_again(cli, tmp_path):
    write_lines(tmp_path / "in" / os.fsdecode("新聞.jsonl".encode("cp950")), records(20, 1))
    for expected in ("1 file new", "nothing has changed"):
        assert expected in cli("count", tmp_path / "in", "--model", tmp_path / "m").err
        said = cli("tag", tmp_path / "in", "--model", tmp_path / "m", "-o", tmp_path / "out").err
    assert "1 part kept" in said and len(results(tmp_path / "out")) == 20


def test_a_file_is_followed_through_links_moves_and_rotation(cli, tmp_path):
    def ids(folder):
        cli("ingest", tmp_path / folder, "-o", tmp_path)
        return Counter(key.split("-")[0] for key in results(tmp_path))

    write_lines(tmp_path / "in/a.jsonl", records(5, 1))
    (tmp_path / "link").symlink_to(tmp_path / "in")
    assert ids("in") == ids("link") == {"1": 5}
    (tmp_path / "in/a.jsonl").rename(tmp_path / "in/b.jsonl")
    assert ids("in") == {"1": 5}
    write_lines(tmp_path / "in/b.jsonl", records(6, 1))
    assert ids("in") == {"1": 6}
    (tmp_path / "in/b.jsonl").rename(tmp_path / "in/c.jsonl")
    assert ids("in") == {"1": 6}
    write_lines(tmp_path / "in/b.jsonl", records(2, 2))
    assert ids("in") == ids("in") == {"1": 6, "2": 2}


def test_results_are_never_overwritten_by_a_job_that_reads_them_or_by_an_evaluation(
    cli, sample_model, tmp_path
):
    cli("ingest", SAMPLE / "new.jsonl", "-o", tmp_path / "a")
    [part] = (tmp_path / "a").glob("part-*")
    assert "lies in the output" in cli("ingest", part, "-o", tmp_path / "a", "--overwrite", status=2).err
    cli("evaluate", "tag", SAMPLE / "gold.jsonl", "--model", sample_model, "-o", tmp_path / "b")
    cli("ingest", part, "-o", tmp_path / "b", status=2)
    assert part.exists() and "evaluation" in run_json(tmp_path / "b")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_rows_equal_the_inputs_after_any_walk_of_moves_and_changes(cli, tmp_path, seed):
    chance, ids = random.Random(seed), itertools.count()
    paths = [tmp_path / f"in/{name}.jsonl" for name in "abcd"]
    write_lines(paths[0], [{"id": next(ids), "text": "a"}])
    (tmp_path / "link").symlink_to(tmp_path / "in")
    for _ in range(10):
        cli("ingest", tmp_path / chance.choice(["in", "link"]), "-o", tmp_path / "out")
        present = [path for path in paths if path.exists()]
        assert results(tmp_path / "out").keys() == {
            str(row["id"]) for path in present for row in read_lines(path)
        }
        path = chance.choice(paths)
        if path in present or chance.random() < 0.3:
            write_lines(
                path, [*(read_lines(path) if path in present else ()), {"id": next(ids), "text": "a"}]
            )
        else:
            chance.choice(present).rename(path)
