"""The public transforms. Documents flow through them one by one, so they suit streams and windows too."""

from __future__ import annotations

import contextlib
import hashlib
import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from titlecore.corpus import splits
from titlecore.corpus.accounts import counters
from titlecore.corpus.listing import list_inputs
from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice
from titlecore.errors import TitlecoreError, UsageError
from titlecore.formats.languages import language_code
from titlecore.formats.options import ReadOptions
from titlecore.headlining.options import HeadlineOptions
from titlecore.model.loaded import Scorers, as_document, tag_options
from titlecore.model.store import Store, Version
from titlecore.records import BATCH_CHARACTERS, Document, Row, weight
from titlecore.results.rows import RowMaker
from titlecore.storage import FileSystem, absolute, join, to_json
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
    # Named by what is read, so that a retry replaces the file, and another transform's split does not.
    read = to_json([options, [(each.path, each.start) for each in slices]])
    name = f"rejects-{number:05d}-{hashlib.sha256(read).hexdigest()[:16]}.jsonl"
    with SplitReader(options, files, rejects and join(rejects, name)) as reader:
        for part in slices:
            for batch, _ in reader.batches(part, digest=False):
                yield from batch
            if reader.receipts[-1].rejected and not rejects:
                reasons = counters(reader.receipts[-1:])["rejected_by_reason"]
                raise TitlecoreError(f"{part.path} has bad records {reasons}; pass rejects=FOLDER to go on")


def _as_document(element: Any) -> Document:
    if isinstance(element, Document):
        return element
    if hasattr(element, "_asdict"):  # A row of a Beam schema.
        element = element._asdict()
    if not isinstance(element, Mapping):
        return as_document(element)
    if "text" not in element:
        raise UsageError(f"a document needs a field 'text'; this one has {list(element)}")
    document = as_document(element["text"] or "")
    title, language, meta = element.get("title"), element.get("language"), element.get("meta")
    document.id = "" if element.get("id") is None else str(element["id"])
    document.title = title if isinstance(title, str) else None
    document.language = language_code(language) if isinstance(language, str) else None
    document.source = str(element.get("source") or "")
    document.meta = {**element, **(meta if isinstance(meta, Mapping) else {})}
    return document


class _ScoreBatches(beam.DoFn):
    """A batch ends with its bundle, so nothing waits on a quiet stream.

    Beam's `BatchElements` would lose each element's timestamp.
    """

    def __init__(self, maker: RowMaker, store: Store | None, version: Version | None) -> None:
        self._maker, self._store, self._version = maker, store, version

    def setup(self) -> None:
        self._exits = contextlib.ExitStack()
        if self._store and self._version:
            self._exits.enter_context(self._store.using(self._version.number))

    def teardown(self) -> None:
        self._exits.close()

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._characters = 0

    def process(
        self,
        element: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        document = _as_document(element)
        self._held.append(WindowedValue(document, timestamp, (window,), pane))
        self._characters += weight(document)
        if self._characters >= BATCH_CHARACTERS:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        held = self._held
        self.start_bundle()
        if held:
            rows = self._maker.rows([each.value for each in held], mapped(self._store, self._version))
            yield from (each.with_value(row) for each, row in zip(held, rows, strict=True))


class _Score(beam.PTransform):
    def __init__(self, model: Path | None, version: int | None, maker: RowMaker) -> None:
        super().__init__()
        self._model, self._version, self._maker = model, version, maker

    def expand(self, documents: Any) -> Any:
        files = BeamFileSystem(documents.pipeline.options)
        store = None if self._model is None else Store(self._model, files)
        # The version is held for as long as the pipeline exists, and by each worker once it has started.
        exits = contextlib.ExitStack()
        weakref.finalize(documents.pipeline, exits.close)
        scorers = exits.enter_context(Scorers.using(store, self._version))
        self._maker.check(scorers)
        return documents | "Score" >> beam.ParDo(
            _ScoreBatches(self._maker, store, scorers.version)
        ).with_output_types(Row)


def _names(fields: Sequence[str]) -> tuple[str, ...]:
    return (fields,) if isinstance(fields, str) else tuple(fields)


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
        super().__init__(model, version, RowMaker("tag", tag_options(options), _names(keep_fields)))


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
        super().__init__(
            model, version, RowMaker("headline", HeadlineOptions(**options), _names(keep_fields))
        )
