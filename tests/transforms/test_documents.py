import gc

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from tests.corpora import SAMPLE, read_lines, records, rows, write_lines
from titlecore.model.store import Store
from transforms import ReadDocuments, TagTitles, WriteHeadlines


def test_a_users_pipeline_gives_the_rows_of_the_jobs(cli, sample_model, tmp_path):
    for job in ("tag", "headline"):
        cli(job, SAMPLE / "new.jsonl", "--model", sample_model, "-o", tmp_path / job)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        documents = pipeline | ReadDocuments(SAMPLE / "new.jsonl")
        assert_that(documents | TagTitles(sample_model), equal_to(rows(tmp_path / "tag")), label="tag")
        assert_that(
            documents | WriteHeadlines(sample_model), equal_to(rows(tmp_path / "headline")), label="headline"
        )


def test_strings_and_dicts_keep_their_timestamps(sample_model):
    elements = [
        ("《牡丹亭》", 5),
        ({"id": 0, "text": "《紅樓夢》", "day": 2}, 65),
        (beam.Row(text="《西遊記》"), 70),
    ]

    def summary(row, window=beam.DoFn.WindowParam):
        return row["id"], row["day"], row["titles"][0]["text"], int(window.start)

    with beam.Pipeline(FnApiRunner()) as pipeline:
        found = (
            pipeline
            | beam.Create(elements)
            | beam.MapTuple(beam.window.TimestampedValue)
            | TagTitles(sample_model, method="rules", keep_fields="day")
            | beam.WindowInto(beam.window.FixedWindows(60))
            | beam.Map(summary)
        )
        assert_that(
            found, equal_to([("", None, "牡丹亭", 0), ("0", 2, "紅樓夢", 60), ("", None, "西遊記", 60)])
        )


def test_a_bad_record_is_never_dropped_in_silence(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text\n')
    with pytest.raises(Exception, match="a.jsonl has bad records"), beam.Pipeline(FnApiRunner()) as pipeline:
        _ = pipeline | ReadDocuments(tmp_path / "a.jsonl")
    with beam.Pipeline(FnApiRunner()) as pipeline:
        documents = pipeline | ReadDocuments(tmp_path / "a.jsonl", rejects=tmp_path / "bad")
        assert_that(documents | beam.Map(lambda each: each.text), equal_to(["a"]))
    [rejects] = (tmp_path / "bad").glob("rejects-*.jsonl")
    assert [each["record"] for each in read_lines(rejects)] == ['{"text']


def test_two_readers_keep_their_rejects_in_one_folder(tmp_path):
    for _ in range(2):
        with beam.Pipeline(FnApiRunner()) as pipeline:
            for name in "ab":
                (tmp_path / f"{name}.jsonl").write_text(f'{{"text": "a"}}\n{{"{name}\n')
                _ = pipeline | name >> ReadDocuments(tmp_path / f"{name}.jsonl", rejects=tmp_path / "bad")
    found = [each["record"] for path in (tmp_path / "bad").iterdir() for each in read_lines(path)]
    assert sorted(found) == ['{"a', '{"b']


def test_a_pipeline_keeps_its_version_from_being_pruned(cli, tmp_path):
    def publish(seed):
        corpus = write_lines(tmp_path / "a.jsonl", records(10, seed))
        cli("count", corpus, "--model", tmp_path / "m", "--keep-versions", 1)
        return Store(tmp_path / "m").numbers()

    publish(1)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        tags = pipeline | beam.Create(["《紅樓夢》"]) | TagTitles(tmp_path / "m")
        assert_that(tags | beam.Map(lambda row: row["titles"][0]["text"]), equal_to(["紅樓夢"]))
        assert publish(2) == [1, 2]
    del pipeline, tags
    gc.collect()
    assert publish(3) == [3]
