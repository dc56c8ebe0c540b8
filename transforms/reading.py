"""Reads files in any supported format as a PCollection of documents."""

import copy
import os
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, Self

import apache_beam as beam

from titlecore.corpus import splits
from titlecore.corpus.listing import list_inputs
from titlecore.corpus.plain_reading import list_checked, read
from titlecore.corpus.split_reader import SplitReader, reject_row
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.given import Path, as_options
from titlecore.records import Document, Reject, Row
from titlecore.storage import UNFINISHED_PREFIX, FileSystem, absolute, join
from transforms.filesystem import BeamFileSystem
from transforms.schemas import Handled

_SPLIT_BYTES = 16 << 20
_REJECTS = "rejects"
_REMEDY = "pass rejects=FOLDER, or call with_exception_handling(), to go on"


class _Read(beam.PTransform):
    def __init__(self, rejects: Path | None, options: dict[str, Any]) -> None:
        super().__init__()
        self._folder = None if rejects is None else absolute(os.fspath(rejects))
        self._options = as_options(ReadOptions, options, also=["rejects"])
        self._gives_rejects = False

    def with_exception_handling(self) -> Self:
        """The same transform with two outputs: the documents, and a dict for each bad record."""
        handled = copy.copy(self)
        handled._gives_rejects = True
        return handled

    def default_type_hints(self) -> Any:
        return beam.typehints.decorators.IOTypeHints.empty()  # Beam would hold the rejects to them too.

    def _read(self, planned: beam.PCollection, files: FileSystem) -> Any:
        reader = _ReadSplit(self._options, files, self._folder, self._gives_rejects)
        step = beam.ParDo(reader).with_output_types(Document)
        if not self._gives_rejects:
            return planned | "Read" >> step
        outputs = planned | "Read" >> step.with_outputs(_REJECTS, main="documents")
        outputs[_REJECTS].element_type = Row
        return Handled(outputs.documents, outputs[_REJECTS])


class ReadDocuments(_Read):
    """Reads files, folders and patterns in any supported format, as `titlecore.Document`s.

    A bad record fails the pipeline, unless it can go to `rejects-*.jsonl` in the folder `rejects`, or to the
    second output of `with_exception_handling`. Other keywords are the read flags of the commands, such as
    `text_field`.
    """

    def __init__(self, *inputs: Path, rejects: Path | None = None, **options: Any) -> None:
        super().__init__(rejects, options)
        self._inputs = inputs

    def expand(self, start: beam.pvalue.PBegin) -> beam.PCollection[Document]:
        files = BeamFileSystem(start.pipeline.options)
        planned = _splits(list_checked(self._inputs, self._options, files), self._options, files)
        return self._read(start | "Plan" >> beam.Create(planned).with_output_types(Any), files)


class ReadAllDocuments(_Read):
    """As `ReadDocuments`, for a PCollection of paths or of Beam's `FileMetadata`, which may be a stream.

    Each document has the timestamp and the window of its path.
    """

    def __init__(self, *, rejects: Path | None = None, **options: Any) -> None:
        super().__init__(rejects, options)

    def expand(self, paths: beam.PCollection[Any]) -> beam.PCollection[Document]:
        files = BeamFileSystem(paths.pipeline.options)
        planned = paths | "Plan" >> beam.FlatMap(_plan, self._options, files, self._gives_rejects)
        return self._read(planned | "Spread" >> beam.Reshuffle(), files)


def _plan(path: Any, options: ReadOptions, files: FileSystem, gives_rejects: bool) -> Iterator[Any]:
    name = os.fspath(getattr(path, "path", path))
    try:
        yield from _splits([Slice.whole(file) for file in list_inputs([name], files)], options, files)
    except UsageError as error:
        if not gives_rejects:
            raise
        yield Reject(name, "", "cannot be listed", str(error))


def _splits(slices: Sequence[Slice], options: ReadOptions, files: FileSystem) -> list[Any]:
    return splits.plan(slices, options, files, 1, _SPLIT_BYTES)[0]


class _ReadSplit(beam.DoFn):
    def __init__(self, options: ReadOptions, files: FileSystem, folder: str | None, gives_rejects: bool):
        self._options, self._files, self._folder, self._gives_rejects = options, files, folder, gives_rejects

    def process(self, split: Any) -> Iterator[Any]:
        if isinstance(split, Reject):
            yield beam.pvalue.TaggedOutput(_REJECTS, reject_row(split))
            return
        files, folder = self._files, self._folder
        written = folder and join(folder, UNFINISHED_PREFIX + uuid.uuid4().hex)
        remedy = None if folder or self._gives_rejects else _REMEDY
        with SplitReader(self._options, files, written) as reader:
            for each in read(reader, split, remedy):
                if isinstance(each, Document):
                    yield each
                elif self._gives_rejects:
                    yield beam.pvalue.TaggedOutput(_REJECTS, reject_row(each))
        if folder and written and files.info(written):
            # Named by its content, so that a retry replaces the file, and other rejects never do.
            files.move(written, join(folder, f"rejects-{files.checksum(written)[:16]}.jsonl"))
        for receipt in reader.receipts:
            for counter, count in receipt.counters.items():
                beam.metrics.Metrics.counter("titlecore", counter.partition(":")[0]).inc(count)
