"""A bad night must look bad: in the exit status, in warnings, in the history and in the metrics."""

import os
import shutil
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.corpora import read_lines, run_json

BAD = '{"id": "cut", "text": "a\n'


def gauges(path="metrics.prom"):
    families = text_string_to_metric_families(Path(path).read_text(encoding="utf-8"))
    return {each.name.removeprefix("titlecore_"): each for family in families for each in family.samples}


def test_the_reject_limit_judges_the_records_of_this_run(project):
    project.put("a.jsonl", 1, 2000)
    project.ingest()
    path = project.put("b.jsonl", 9000, 9000)
    path.write_bytes(path.read_bytes() + BAD.encode() * 9)
    for _ in range(2):  # A retry is no better.
        said = project.ingest(status=1)
        assert "9 of 10 records were rejected" in said and "b.jsonl has the most" in said
    project.put("c.jsonl", 3001, 3002)
    assert not project.ingest() and run_json("o")["counters"]["rejected"] == 9


def test_a_failed_night_is_over_once_its_file_is_gone(project):
    project.put("a.jsonl", 1, 10)
    Path("in/b.jsonl").write_text('{"text": "a"}\n' + BAD * 99)
    project.ingest(status=1)
    os.remove("in/b.jsonl")
    assert not project.ingest()


def test_the_half_written_line_of_a_growing_log_does_not_fail_a_quiet_night(project):
    project.put("a.jsonl", 1, 100)
    project.ingest()
    path = project.put("a.jsonl", 101, 105, "a")
    path.write_bytes(path.read_bytes() + BAD.encode()[:-1])
    assert not project.ingest() and run_json("o")["new"]["rejected"] == 1


def test_duplicates_are_no_reason_to_fail(project):
    project.put("a.jsonl", 1, 100)
    project.ingest("--dedup")
    path = project.put("b.jsonl", 2, 101)
    path.write_bytes(path.read_bytes() + BAD.encode())
    assert not project.ingest("--dedup")


@pytest.mark.parametrize("job", ["ingest", "tag", "headline", "count"])
def test_a_new_file_of_empty_documents_is_warned_of_once(project, cli, sample_model, job):
    flags = (
        ["--model", "o"] if job == "count" else ["-o", "o", *["--model", sample_model] * (job != "ingest")]
    )
    project.put("a.jsonl", 1, 60)
    assert "warning" not in cli(job, "in", *flags, "-q").err
    project.put("b.jsonl", 61, 90, field="lede")
    said = cli(job, "in", *flags, "-q").err
    assert "b.jsonl: 30 of 30 new records were" in said and "a.jsonl" not in said
    assert len(run_json("o")["warnings"]) == 1 and not cli(job, "in", *flags, "-q").err


def test_a_new_file_that_the_model_cannot_serve_is_warned_of(project, cli, sample_model):
    project.put("a.jsonl", 1, 60)
    for i in range(30):
        Path(f"in/{i:02d}.txt").write_text(f"No Chinese in number {i}.")
        Path(f"in/{i:02d}.jsonl").write_text(f'{{"text": "Nor in {i}."}}\n' * 2)
    words = ("tag", "in", "-o", "o", "--model", sample_model, "-q")
    said = cli(*words).err
    assert "00.jsonl: 2 of 2 new records were unserved (no Chinese text)" in said and "21 more files" in said
    for name, text in (("x", "English."), ("y", "《活着》")):
        Path(f"in/{name}.txt").write_text(text, encoding="utf-8")
    assert not cli(*words).err
    for name in "vw":
        Path(f"in/{name}.txt").write_text("English.")
    assert "v.txt and 1 more files of one record: 2 of 2" in cli(*words).err


@pytest.mark.parametrize("job", [("ingest", "in", "-o"), ("count", "in", "--model")])
def test_each_run_has_a_line_of_history_and_its_metrics(project, cli, job):
    folder = 'a "b"\\c'
    words = (*job, folder, "--metrics-file", "metrics.prom")
    project.put("a.jsonl", 1, 30)
    cli(*words)
    success = gauges()["last_success_timestamp_seconds"]
    assert success.labels == {"command": job[0], "folder": os.path.abspath(folder)} and success.value > 1e9
    assert (gauges()["last_run_success"].value, gauges()["documents"].value) == (1, 30)
    cli(*words)
    success = gauges()["last_success_timestamp_seconds"]
    Path("in/b.jsonl").write_text('{"text": "a"}\n' + BAD * 29)
    cli(*words, status=1)
    assert (gauges()["last_run_rejected"].value, gauges()["last_run_warnings"].value) == (29, 1)
    shutil.rmtree("in")
    cli(*words, status=2)
    assert gauges()["last_run_success"].value == 0 and gauges()["last_success_timestamp_seconds"] == success
    lines = read_lines(Path(folder, "history.jsonl"))
    assert [(each["status"], each["read"]) for each in lines] == [
        ("done", 30),
        ("done", 0),
        ("failed", 30),
        ("failed", 0),
    ]
    assert "no such file or folder" in lines[-1]["error"]


def test_the_index_has_them_too(project, cli, sample_model):
    project.put("a.jsonl", 1, 30)
    cli("tag", "in", "-o", "o", "--model", sample_model)
    cli("index", "o", "-o", "index", "--workers=1", "--metrics-file", "metrics.prom")
    assert gauges()["documents"].value == 30 == read_lines("index/history.jsonl")[0]["documents"]


def test_neither_takes_the_place_of_a_users_file(project, cli):
    path = project.put("a.jsonl", 1, 3)
    assert "also an input" in cli("ingest", path, "-o", "o", "--metrics-file", path, status=2).err
    assert "among the inputs" in project.ingest("--metrics-file", "in/metrics.prom", status=2)
    Path("o").mkdir()
    mine = Path(shutil.copy(path, "o/history.jsonl"))
    assert "history.jsonl is not titlecore's" in project.ingest(status=2)
    assert mine.read_bytes() == path.read_bytes()
