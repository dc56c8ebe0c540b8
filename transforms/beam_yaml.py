"""The transforms as Beam YAML calls them: each takes and gives schema rows. `provider.yaml` lists them."""

from typing import Any

import apache_beam as beam
from apache_beam.yaml.yaml_errors import map_errors_to_standard_format

from titlecore.results.schemas import COLUMNS
from transforms import batches, reading, schemas, scoring

_DOCUMENT = {name: "string?" for name in COLUMNS["ingest"] if name != "meta"}


@beam.ptransform_fn
def read_documents(start: Any, path: str, **config: Any) -> Any:
    documents = start | reading.ReadDocuments(path, **config)
    return documents | beam.Map(_as_row).with_output_types(schemas.row_type(_DOCUMENT))


def _as_row(document: Any) -> beam.Row:
    return beam.Row(**{name: getattr(document, name) for name in _DOCUMENT})


@beam.ptransform_fn
def tag_titles(rows: Any, error_handling: dict[str, str] | None = None, **config: Any) -> Any:
    return _scored(rows, scoring.TagTitles(schema=True, **config), error_handling)


@beam.ptransform_fn
def write_headlines(rows: Any, error_handling: dict[str, str] | None = None, **config: Any) -> Any:
    return _scored(rows, scoring.WriteHeadlines(schema=True, **config), error_handling)


def _scored(rows: Any, transform: Any, error_handling: dict[str, str] | None) -> Any:
    if not error_handling:
        return rows | transform
    good, failures = rows | transform.with_exception_handling()
    return {
        "good": good,
        error_handling["output"]: failures | map_errors_to_standard_format(rows.element_type),
    }


@beam.ptransform_fn
def count_documents(rows: Any, **config: Any) -> Any:
    return rows | batches.CountDocuments(**config) | beam.Select(version=lambda number: int(number))


@beam.ptransform_fn
def train_model(rows: Any, **config: Any) -> Any:
    return rows | batches.TrainModel(**config) | beam.Select(version=lambda number: int(number))
