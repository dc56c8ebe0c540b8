"""Any Beam runner, through Beam's public API alone."""

import contextlib
import gc
import pickle
import shutil
import threading
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions
from apache_beam.runners import PipelineState

from pipelines.runners import failures
from titlecore.errors import TitlecoreError, UsageError
from titlecore.storage import FileSystem, absolute, join

Build = Callable[[Any], Any]  # Attaches steps to the PCollection that it is given.
_CANCEL_SECONDS = 5
_MANY_BYTES = 1 << 20


class StockEngine:
    """`runner` is Beam's name for it, such as `DataflowRunner`. Making an engine checks Beam's `flags`."""

    def __init__(self, runner: str, flags: Sequence[str]) -> None:
        self._beam_runner, self._beam_options = runner, PipelineOptions(list(flags))
        named = self._beam_options.view_as(GoogleCloudOptions)  # Every runner's `job_name` is in this group.
        self._name = named.job_name = f"{named.job_name or 'titlecore'}-{uuid.uuid4().hex[:12]}"
        try:
            shutil.rmtree(beam.Pipeline(runner, self._beam_options).local_tempdir)
        except ValueError as error:
            raise UsageError(f"Beam options: {str(error).splitlines()[-1]}") from None

    def start(self, items: int) -> None:
        """A stock runner starts its own workers."""

    def collect(
        self, items: Sequence[Any], weights: Sequence[int], build: Build, folder: str, files: FileSystem
    ) -> list[Any]:
        """Beam gives a launcher no elements back, so a last step leaves those of `build` in one file."""
        path = join(absolute(folder), f"{uuid.uuid4().hex}.out")

        def save(_: bytes, elements: Iterable[bytes]) -> None:
            with files.create(path, sync=False) as stream:
                pickle.dump(list(elements), stream)

        def build_and_save(each: Any) -> None:
            pickled = build(each) | "Pickle" >> beam.Map(_pickled)
            outputs = beam.pvalue.AsIter(pickled)  # As a side input, it is saved even if it is empty.
            each.pipeline | "Once" >> beam.Impulse() | "Save outputs" >> beam.Map(save, outputs)

        self.run(items, weights, build_and_save)
        with files.open(path) as stream:
            pickles = pickle.load(stream)
        # A finished pipeline is full of cycles, which hold its elements. Looking for them takes time.
        if sum(map(len, pickles)) > _MANY_BYTES:
            gc.collect()
        outputs = [pickle.loads(each) for each in pickles]
        files.delete(path)
        return outputs

    def run(self, items: Sequence[Any], weights: Sequence[int], build: Build) -> None:
        pipeline = beam.Pipeline(self._beam_runner, self._beam_options)
        # Flink and Spark deal a reshuffle out in turn, so sorted items give slots about equal weights.
        order = sorted(range(len(items)), key=lambda position: -weights[position])
        build(
            pipeline
            | "Plan" >> beam.Create([pickle.dumps(items[each]) for each in order], reshuffle=False)
            | "Deal" >> beam.Reshuffle()
            | "Items" >> beam.Map(lambda item: pickle.loads(item)).with_output_types(Any)
        )
        job = pipeline.run()
        try:
            self._wait(job)
        except BaseException:
            _cancel(job)
            raise

    def _wait(self, job: Any) -> None:
        try:
            job.wait_until_finish()
        except Exception as error:  # Each runner has a class of its own.
            raise failures.from_report(str(error)) from None
        if job.state != PipelineState.DONE:
            raise TitlecoreError(f"the job ended in state {job.state}")

    def close(self) -> None:
        pass


def _pickled(element: Any) -> bytes:
    """A runner may decode and keep a whole side input, which takes far less memory as bytes."""
    return pickle.dumps(element)


def _cancel(job: Any) -> None:
    """The request has no time limit of its own, and fails if the job has already ended."""

    def ask() -> None:
        with contextlib.suppress(Exception):
            job.cancel()

    request = threading.Thread(target=ask, daemon=True)
    request.start()
    request.join(_CANCEL_SECONDS)
