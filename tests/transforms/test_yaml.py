import json

import apache_beam as beam
import pyarrow.parquet
import yaml
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.yaml import main, yaml_provider, yaml_transform

from tests.corpora import ROOT, SAMPLE, results


def test_the_example_gives_the_rows_of_the_jobs(cli, tmp_path):
    variables = {"input": str(SAMPLE / "new.jsonl"), "output": str(tmp_path / "out")}
    example = ROOT / "examples" / "tag_and_headline.yaml"
    flags = [f"--yaml_pipeline_file={example}", f"--jinja_variables={json.dumps(variables)}"]
    main.run([*flags, "--runner=FnApiRunner"])
    cli("tag", SAMPLE / "new.jsonl", "-o", tmp_path / "tag")
    cli("headline", SAMPLE / "new.jsonl", "--max-words=12", "-o", tmp_path / "headline")
    for job, column in (("tag", "titles"), ("headline", "headline")):
        found = pyarrow.parquet.read_table(list((tmp_path / "out").glob(f"{job}s*"))).to_pylist()
        expected = {name: row[column] for name, row in results(tmp_path / job).items()}
        assert {row["id"]: row[column] for row in found} == expected and any(expected.values())


def applied(pipeline, elements, kind, **config):
    providers = yaml_provider.merge_providers(
        *yaml_provider.load_providers(str(ROOT / "transforms/provider.yaml"))
    )
    transform = yaml_transform.YamlTransform(yaml.dump({"type": kind, "config": config}), providers)
    return pipeline | beam.Create(elements) | transform


def test_a_bad_row_goes_to_the_named_output():
    with beam.Pipeline(FnApiRunner()) as pipeline:
        outputs = applied(pipeline, [beam.Row(text=42)], "TagTitles", error_handling={"output": "bad"})
        assert_that(outputs["bad"] | beam.Map(lambda row: row.element.text), equal_to([42]))


def test_counting_gives_a_row_with_the_version(tmp_path):
    with beam.Pipeline(FnApiRunner()) as pipeline:
        counted = applied(
            pipeline, [beam.Row(text="《紅樓夢》")], "CountDocuments", model=str(tmp_path), source="a"
        )
        assert_that(counted | beam.Map(lambda row: row.version), equal_to([1]))
