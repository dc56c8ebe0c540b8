import apache_beam as beam
from apache_beam.ml.inference.base import KeyedModelHandler, ModelMetadata, RunInference
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

import titlecore
from tests.corpora import records, write_lines
from titlecore.model.store import Store
from transforms import ModelHandler

TEXT = "他說第岱號燈塔很好看。"


def test_keyed_elements_get_the_rows_of_the_model(sample_model):
    text = "The council has approved a new bridge over the river, officials said on Monday."
    with beam.Pipeline(FnApiRunner()) as pipeline:
        handler = KeyedModelHandler(ModelHandler(sample_model, job="headline", max_words=6))
        results = pipeline | beam.Create([("k", {"text": text})]) | RunInference(handler)
        found = results | beam.MapTuple(lambda key, result: (key, result.inference["headline"]))
        expected = titlecore.load(sample_model).headline(text, max_words=6)["headline"]
        assert_that(found, equal_to([("k", expected)]))
    assert expected


def test_later_elements_are_scored_by_the_version_that_an_update_names(cli, tmp_path):
    """Only the second version has counted the title."""
    store = Store(tmp_path / "m")
    for text in ("《紅樓夢》", "新書《第岱號燈塔》出版"):
        corpus = write_lines(tmp_path / "a.jsonl", [*records(4, 1), *[{"text": text}] * 9])
        cli("count", corpus, "--model", store.folder)
    first, second = map(store.manifest_path, (1, 2))
    handler = ModelHandler(store.folder, version=1, method="rules")
    assert handler.load_model().model_id == first

    def timed(pipeline, name, elements):
        stamped = (
            pipeline
            | name >> beam.Create(elements)
            | f"{name}At" >> beam.MapTuple(beam.window.TimestampedValue)
        )
        return stamped | f"{name}In" >> beam.WindowInto(beam.window.FixedWindows(60))

    def seen(result, window=beam.DoFn.WindowParam):
        return int(window.start), result.model_id, [title["text"] for title in result.inference["titles"]]

    with beam.Pipeline(FnApiRunner()) as pipeline:
        updates = timed(
            pipeline, "Updates", [(ModelMetadata(first, "1"), 0), (ModelMetadata(second, "2"), 60)]
        )
        inference = RunInference(handler, model_metadata_pcoll=updates)
        results = timed(pipeline, "Texts", [(TEXT, 1), (TEXT, 61)]) | inference
        assert_that(results | beam.Map(seen), equal_to([(0, first, []), (60, second, ["第岱號燈塔"])]))
