import decimal
import gc

import apache_beam as beam
import pyarrow.parquet
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from tests.corpora import SAMPLE, records, rows, write_lines
from titlecore import Document, UsageError
from titlecore.model.store import Store
from titlecore.results.rows import RowMaker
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


def counters(result):
    return {each.key.metric.name: each.committed for each in result.metrics().query()["counters"]}


def first_title(row):
    return row["titles"][0]["text"] if row["titles"] else None


def test_a_bad_element_goes_to_the_failures_in_its_own_window():
    elements = [({"text": "《紅樓夢》"}, 1), ({"text": 42}, 61), ({"body": "a"}, 62), ({"text": None}, 3)]

    def failure(failed, window=beam.DoFn.WindowParam):
        element, (kind, message, lines) = failed
        assert kind.__name__ in message and lines[0].startswith("Traceback")
        return element, kind, int(window.start)

    pipeline = beam.Pipeline(FnApiRunner())
    stream = pipeline | beam.Create(elements) | beam.MapTuple(beam.window.TimestampedValue)
    stream |= beam.WindowInto(beam.window.FixedWindows(60))
    tags, failures = stream | TagTitles(method="rules").with_exception_handling()
    assert_that(tags | beam.Map(first_title), equal_to(["紅樓夢", None]), label="rows")
    expected = [({"text": 42}, TypeError, 60), ({"body": "a"}, UsageError, 60)]
    assert_that(failures | beam.Map(failure), equal_to(expected), label="failures")
    found = counters(pipeline.run())
    assert [found[name] for name in ("documents", "characters", "titles", "failures")] == [2, 5, 1, 2]


@pytest.mark.parametrize("caught", [None, KeyError])
def test_a_bad_element_is_fatal_unless_its_error_is_handled(caught):
    tag = TagTitles().with_exception_handling(exc_class=caught) if caught else TagTitles()
    with pytest.raises(Exception, match="must be a string"), beam.Pipeline(FnApiRunner()) as pipeline:
        _ = pipeline | beam.Create([{"text": 42}]) | tag


def test_an_element_that_breaks_its_batch_fails_alone(monkeypatch):
    def fragile(self, documents, scorers):
        if any(each.text == "7" for each in documents):
            raise ValueError("seven")
        return made(self, documents, scorers)

    made = RowMaker.rows
    monkeypatch.setattr(RowMaker, "rows", fragile)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        elements = pipeline | beam.Create([{"id": n, "text": str(n)} for n in range(20)])
        outputs = elements | WriteHeadlines().with_exception_handling()
        assert_that(outputs.good | beam.Map(lambda row: int(row["id"])), equal_to([*range(7), *range(8, 20)]))
        assert_that(outputs.bad | beam.Keys(), equal_to([{"id": 7, "text": "7"}]), label="failures")


def test_keys_stay_with_their_rows_and_the_text_may_be_in_any_field():
    elements = [
        (1, {"story": {"body": "《紅樓夢》"}}),
        (1, {"story": {"body": "《西遊記》"}}),
        (2, "《牡丹亭》"),
    ]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        grouped = pipeline | beam.Create(elements) | TagTitles(method="rules", text_field="story.body")
        found = (
            grouped | beam.GroupByKey() | beam.MapTuple(lambda k, rows: (k, sorted(map(first_title, rows))))
        )
        assert_that(found, equal_to([(1, ["紅樓夢", "西遊記"]), (2, ["牡丹亭"])]))


@pytest.mark.parametrize(("job", "transform"), [("tag", TagTitles), ("headline", WriteHeadlines)])
def test_schema_rows_make_the_parquet_of_the_jobs(cli, sample_model, tmp_path, job, transform):
    corpus = write_lines(tmp_path / "a.jsonl", [{**each, "day": [1]} for each in records(12, 0)])
    flags = ["--model", sample_model, "--keep-fields=day", "--output-format=parquet"]
    cli(job, corpus, *flags, "-o", tmp_path / "job")
    with beam.Pipeline(FnApiRunner()) as pipeline:
        scored = pipeline | ReadDocuments(corpus) | transform(sample_model, schema=True, keep_fields="day")
        _ = scored | beam.io.WriteToParquet(str(tmp_path / "beam" / "rows"))
        assert_that(scored | beam.Select("day") | beam.Map(lambda row: row.day), equal_to(["[1]"] * 12))
    [part] = (tmp_path / "job").glob("part-*")
    ours, theirs = (pyarrow.parquet.read_table(each).sort_by("id") for each in (part, tmp_path / "beam"))
    assert theirs.to_pylist() == ours.to_pylist() and len(ours) == 12


def test_a_schema_holds_any_kept_value_and_id():
    elements = [{"text": 0, "p": decimal.Decimal("1.5")}, Document(1, None, "a")]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        scored = pipeline | beam.Create(elements) | TagTitles(schema=True, keep_fields="p") | beam.Reshuffle()
        assert_that(scored | beam.Map(lambda row: (row.id, row.p)), equal_to([("", '"1.5"'), ("1", None)]))


def test_a_misspelt_option_is_a_usage_error():
    with pytest.raises(UsageError, match="did you mean 'threshold'"):
        TagTitles(treshold=0.3)
    with pytest.raises(UsageError, match="did you mean 'keep_fields'"):
        WriteHeadlines(keep_field="day")
