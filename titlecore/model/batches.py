"""Counts a batch of documents that a program hands over.

The batch is written to scratch files, since both passes read it. From there on it is counted as files are, so
the model is the one that the command makes of the same documents.
"""

import contextlib
import hashlib
import os
import re
import uuid
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from titlecore.corpus import accounts
from titlecore.corpus.content import Content, add_digests
from titlecore.corpus.plain_reading import list_checked
from titlecore.corpus.splits import Slice
from titlecore.errors import TitlecoreError, UsageError
from titlecore.formats.options import ReadOptions, label_list
from titlecore.given import Path, as_document, as_options, as_tuple, refuse_table
from titlecore.model import drafts, first_pass, passes, second_pass, tasks
from titlecore.model.changes import Addition, Request
from titlecore.model.settings import Settings
from titlecore.model.state import BATCH
from titlecore.model.store import Store, Version
from titlecore.model.update import Update, begin
from titlecore.records import Document
from titlecore.storage import FileInfo, absolute, join
from titlecore.tagging.options import CountOptions, TuneOptions
from titlecore.works import catalogue_files

Paths = Path | Iterable[Path]

_READING = {
    "format": "jsonl",
    "encoding": "utf-8",
    "title_field": "title",
    "text_field": "text",
    "max_record_bytes": 1 << 31,  # The program has held each document in memory, so none is too large.
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_SLOTS = 16  # A pipeline does not say how many workers it has.


class Spooled(NamedTuple):
    """A scratch file. The digests of a batch's files add up to the same, however it was parted or ordered."""

    file: FileInfo
    digest: str


class Spool:
    def __init__(self, store: Store) -> None:
        self._files, self._path = store.files, join(store.scratch, f"batch-{uuid.uuid4().hex}.jsonl")
        self._exits = contextlib.ExitStack()
        self._stream = self._exits.enter_context(store.files.create(self._path, sync=False))
        self._digest = 0

    def add(self, document: Document) -> None:
        record = {"title": document.title, "text": document.text, "language": document.language}
        try:
            line = orjson.dumps(record)
        except TypeError:  # Half of a surrogate pair, which UTF-8 cannot hold.
            line = orjson.dumps({k: v and _SURROGATE.sub("\ufffd", v) for k, v in record.items()})
        self._stream.write(line + b"\n")
        self._digest += int.from_bytes(hashlib.blake2b(line, digest_size=16).digest())

    def close(self) -> Spooled:
        self._exits.close()
        if not (file := self._files.info(self._path)):
            raise TitlecoreError(f"{self._path} is gone: another job is updating the same model")
        return Spooled(file, f"{self._digest:x}")


class Order:
    """What is to be done with a batch, checked before any document is seen."""

    def __init__(
        self,
        store: Store,
        source: str,
        catalogues: Paths = (),
        labelled: Paths = (),
        *,
        catalogue_field: str | None = None,
        catalogue_encoding: str | None = None,
        labelled_field: str | None = None,
        title_labels: str | Sequence[str] = (),
        dictionary: Path | None = None,
        max_reject_share: float = 0.05,
        **counting: Any,
    ) -> None:
        if not isinstance(source, str) or not source:
            raise UsageError(f"source must be a name for this batch of documents, not {source!r}")
        as_options(
            CountOptions,
            counting,
            also=["catalogues", "labelled", "title_labels", "dictionary", "max_reject_share"],
        )
        self.store, self._source = store, source
        catalogues = as_tuple(catalogues)
        names = {"catalogue": catalogue_files.paths(catalogues), "labelled": as_tuple(labelled)}
        named = {role: [absolute(os.fspath(each)) for each in paths] for role, paths in names.items()}
        flags: dict[str, dict[str, Any]] = {
            "catalogue": {"title_field": catalogue_field, "encoding": catalogue_encoding},
            "labelled": {
                "text_field": labelled_field,
                "title_labels": list(label_list(title_labels)) or None,
            },
        }
        reading: dict[str, dict[str, Any]] = {}
        listed = {}
        for role, paths in named.items():
            reading[role] = {name: value for name, value in flags[role].items() if value is not None}
            slices = list_checked(paths, ReadOptions(**reading[role]), store.files, role)
            listed[role] = [each.file for each in slices]
        kinds = catalogue_files.kinds_by_path(catalogues, listed["catalogue"])
        self._request = Request(named, listed, reading, kinds=kinds)
        self._settings = Settings(
            dictionary=absolute(os.fspath(dictionary)) if dictionary else None,
            counting=counting,
            max_reject_share=max_reject_share,
            slots=_SLOTS,
        )

    def begin(self, spooled: Sequence[Spooled]) -> Update:
        size, digest = sum(each.file.size for each in spooled), add_digests(each.digest for each in spooled)
        name, slices = FileInfo(self._source, size, digest), [Slice.whole(each.file) for each in spooled]
        content = Content(size, digest, format=BATCH)
        batch = Addition(Slice.whole(name), content, [name], _READING, spooled=slices)
        update = begin(self.store, replace(self._request, batch=batch), self._settings)
        for each in update.changes.additions:
            each.read_whole()  # Reading only a file's new end may call for one more pass.
        return update


def counted(update: Update, outputs: Iterable[passes.Output]) -> Update:
    """The update after its first pass, unless too much was lost in it."""
    update = first_pass.finish(update, outputs)
    for line in accounts.labels_left(update.receipts):
        warnings.warn(line, stacklevel=2)
    by_role = {role: accounts.Account(each) for role, each in first_pass.by_role(update.receipts).items()}
    if failure := first_pass.refusal(update, by_role, update.state.documents_by_role):
        raise TitlecoreError(f"{failure}. The model is unchanged")
    return update


def train(
    order: Order, documents: Iterable[Any], text_field: str, keep: int, starter: bool, tuning: TuneOptions
) -> Version:
    """What the transform `TrainModel` does, in this process."""
    if isinstance(documents, str | os.PathLike):
        raise UsageError(f"expected documents, not a path; pass titlecore.read({os.fspath(documents)!r})")
    if isinstance(documents, Mapping):
        raise UsageError("expected several documents, not one dict")
    refuse_table(documents)
    drafts.checked_keep(keep)
    tuning = drafts.checked_tuning(tuning, starter)
    with order.store.updating():
        spool = Spool(order.store)
        for each in documents:
            spool.add(as_document(each, text_field))
        update = order.begin([spool.close()])
        update = counted(update, passes.run_here(first_pass.plan(update).tasks))
        search = second_pass.aim(update, drafts.run_round(update.draft(), tasks.CANDIDATES))
        update = second_pass.finish(search, passes.run_here(second_pass.plan(search).tasks))
        return drafts.publish(drafts.fit(drafts.derive(update.draft()), starter, tuning), keep)
