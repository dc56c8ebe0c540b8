"""The public transforms. Documents flow through them one by one, so they suit streams and windows too."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam

from titlecore.corpus import splits
from titlecore.corpus.accounts import counters
from titlecore.corpus.listing import list_inputs
from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice
from titlecore.errors import TitlecoreError
from titlecore.formats.languages import language_code
from titlecore.formats.options import ReadOptions
from titlecore.headlining.options import HeadlineOptions
from titlecore.model.loaded import Scorers, as_document, tag_options
from titlecore.model.store import Store, Version
from titlecore.records import Document, Row, batched
from titlecore.results.rows import RowMaker
from titlecore.storage import FileSystem, absolute, join
from transforms.filesystem import BeamFileSystem
from transforms.models import mapped

Path = str | os.PathLike[str]


class ReadDocuments(beam.PTransform):
    """Reads files, folders and patterns in any supported format, as `titlecore.Document`s.

    Bad records go to `rejects-*.jsonl` in the folder `rejects`. Without one, a bad record fails the pipeline.
    Other keywords are the read flags of the commands, such as `text_field`.
    """

    def __init__(self, *inputs: Path, rejects: Path | None = None, **options: Any) -> None:
        super().__init__()
        self._inputs = [os.fspath(each) for each in inputs]
        self._rejects = None if rejects is None else absolute(os.fspath(rejects))
        self._options = ReadOptions(**options)

    def expand(self, start: Any) -> Any:
        files = BeamFileSystem(start.pipeline.options)
        slices = [Slice.whole(file) for file in list_inputs(self._inputs, files)]
        splits.check_inputs(slices, set(map(absolute, self._inputs)), self._options, files)
        groups, _ = splits.plan(slices, self._options, files, 1, split_bytes=16 << 20)
        return (
            start
            | "Plan" >> beam.Create(list(enumerate(groups)))
            | "Read" >> beam.FlatMap(_read, self._options, files, self._rejects).with_output_types(Document)
        )


def _read(split: Any, options: ReadOptions, files: FileSystem, rejects: str | None) -> Iterator[Document]:
    number, slices = split
    with SplitReader(options, files, rejects and join(rejects, f"rejects-{number:05d}.jsonl")) as reader:
        for part in slices:
            for batch in reader.batches(part, digest=False):
                yield from batch
            if reader.receipts[-1].rejected and not rejects:
                reasons = counters(reader.receipts[-1:])["rejected_by_reason"]
                raise TitlecoreError(f"{part.path} has bad records {reasons}; pass rejects=FOLDER to go on")


def _as_document(element: Document | Mapping[str, Any] | str) -> Document:
    if isinstance(element, Document):
        return element
    if not isinstance(element, Mapping):
        return as_document(element)
    if "text" not in element and "title" not in element:
        raise TitlecoreError(f"a document needs a 'text' or a 'title'; this one has {list(element)}")
    document = as_document(element.get("text") or "")
    document.id = "" if element.get("id") is None else str(element["id"])
    document.title, document.source = element.get("title"), str(element.get("source") or "")
    document.language = language_code(element["language"]) if element.get("language") else None
    document.meta = {**element, **(element.get("meta") or {})}
    return document


def _rows(
    elements: list[Any], maker: RowMaker, store: Store | None, version: Version | None
) -> Iterator[Row]:
    for documents in batched(map(_as_document, elements)):
        yield from maker.rows(documents, mapped(store, version), Counter())


class _Score(beam.PTransform):
    def __init__(self, model: Path | None, version: int | None, maker: RowMaker) -> None:
        super().__init__()
        self._model, self._version, self._maker = model, version, maker

    def expand(self, documents: Any) -> Any:
        files = BeamFileSystem(documents.pipeline.options)
        store = None if self._model is None else Store(self._model, files)
        scorers = Scorers.open(store, self._version)
        self._maker.check(scorers)
        return (
            documents
            # Batches end with their bundle and keep their window, so nothing waits on a quiet stream.
            | "Batch" >> beam.BatchElements(min_batch_size=500, max_batch_size=500)
            | "Score" >> beam.FlatMap(_rows, self._maker, store, scorers.version).with_output_types(Row)
        )


class TagTitles(_Score):
    """`Document`s, dicts with a `text`, or strings → one row each, as `titlecore tag` writes it.

    Without a `model` folder it uses the starter model. The version is fixed when the pipeline is built.
    Other keywords are those of `titlecore.Model.tag`.
    """

    def __init__(
        self,
        model: Path | None = None,
        *,
        version: int | None = None,
        keep_fields: Sequence[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(model, version, RowMaker("tag", tag_options(options), tuple(keep_fields)))


class WriteHeadlines(_Score):
    """As `TagTitles`, for the rows of `titlecore headline`."""

    def __init__(
        self,
        model: Path | None = None,
        *,
        version: int | None = None,
        keep_fields: Sequence[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(model, version, RowMaker("headline", HeadlineOptions(**options), tuple(keep_fields)))
