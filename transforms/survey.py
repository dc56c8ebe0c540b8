"""The stage that takes a first look at each of very many unknown files."""

import apache_beam as beam

from titlecore.corpus.survey import look
from titlecore.kernels.jit import Array
from titlecore.storage import FileSystem


@beam.ptransform_fn
def SurveyFiles(stretches: beam.PCollection, *, missing_heads: Array, files: FileSystem) -> beam.PCollection:
    """`Stretch`es of a listing → what was `Seen` in each."""
    return stretches | "Look" >> beam.Map(lambda stretch: look(stretch, missing_heads, files))
