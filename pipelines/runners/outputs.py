"""Beam gives a launcher no elements back, so a pipeline's last step leaves them in one file."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from typing import Any

import apache_beam as beam

from titlecore.storage import FileSystem


def save(outputs: beam.PCollection, path: str, files: FileSystem) -> None:
    """Adds that step. It writes the file even for no elements, and a retry replaces the whole of it."""

    def write(_: bytes, elements: Iterable[Any]) -> None:
        with files.create(path, sync=False) as stream:
            pickle.dump(list(elements), stream)

    once = outputs.pipeline | "Once" >> beam.Impulse()
    once | "Save outputs" >> beam.Map(write, beam.pvalue.AsIter(outputs))


def take(path: str, files: FileSystem) -> list[Any]:
    with files.open(path) as stream:
        elements = pickle.load(stream)
    files.delete(path)
    return elements
