"""Reads the slices of one split as batches, and accounts for every record in them."""

from __future__ import annotations

import base64
import contextlib
import functools
import itertools
import operator
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

import orjson

from titlecore.corpus.content import (
    NO_BLOCKS,
    AsListed,
    Meter,
    changed_meanwhile,
    glance,
    measure,
    range_digest,
)
from titlecore.corpus.growth import EarlierRecords
from titlecore.corpus.splits import Slice
from titlecore.corpus.unpacking import Cursor
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import (
    BATCH_CHARACTERS,
    DOCUMENT_WEIGHT,
    Document,
    Documents,
    Reject,
    Row,
    weighed_batches,
    weight,
)
from titlecore.storage import FileSystem, is_url, to_json

DUPLICATES = "skipped: duplicate"  # The counter of the documents that `--dedup` has dropped.
UNPACKED = "unpacked: bytes"  # The counter of a slice's share of a compressed file's content.
_BATCH = 2 * BATCH_CHARACTERS  # Smaller batches are slower, and larger ones only take more memory.


@dataclass(slots=True)
class Receipt:
    """What came of one slice. `digest` is its share of the content's, and None if only a part was asked for.

    `counters` always has `documents` and `characters`; a job adds its own. A name such as `rejected: bad
    JSON` counts by reason. `unpacked` is the size of a compressed file's content. `useless` counts the
    documents that were empty or could not be served. `grew` says that the file grew while it was read.
    """

    slice: Slice
    digest: str | None = None
    counters: Counter[str] = field(default_factory=Counter)
    format: str | None = None
    encoding: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    truncated: bool = False
    unpacked: int | None = None
    useless: int = 0
    grew: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Receipt:
        """What many receipts have alike is held once, so `fields` must not be changed."""
        shared = {name: stored[name] and sys.intern(stored[name]) for name in ("format", "encoding")}
        shared["fields"] = _shared_fields(tuple(stored["fields"].items()))
        texts = {name: sys.intern(stored["slice"].get(name, "")) for name in ("role", "path", "reading")}
        shared["slice"] = Slice(**{**stored["slice"], **texts})
        return cls(**{**stored, **shared, "counters": Counter(stored["counters"])})

    @property
    def is_a_range(self) -> bool:
        """Whether the slice's bytes are the content's own, and hold just the records that were taken."""
        return self.unpacked is None and self.slice.before is None

    @property
    def rejected(self) -> int:
        return sum([n for name, n in self.counters.items() if name.startswith("rejected: ")])


@functools.lru_cache(64)
def _shared_fields(items: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return dict(items)


def by_reason(counters: Counter[str], kind: str) -> dict[str, int]:
    prefix = f"{kind}: "
    return {name.removeprefix(prefix): n for name, n in counters.most_common() if name.startswith(prefix)}


def reject_row(reject: Reject) -> Row:
    """The record stands as text where it is UTF-8, and otherwise also as base64, so that no byte is lost."""
    row = {"file": reject.file, "position": reject.position, "reason": reject.reason, "detail": reject.detail}
    row = {name: value.encode(errors="backslashreplace").decode() for name, value in row.items()}
    row["record"] = reject.record.decode(errors="replace")
    if row["record"].encode() != reject.record:
        row["record_base64"] = base64.b64encode(reject.record).decode()
    return row


def weigh(document: Document) -> int:
    """The title and the other fields fill memory too, and may far outweigh the text."""
    size = weight(document) + len(document.title or "")
    return size + len(to_json(document.meta)) // 8 if document.meta else size


def _weigh_all(documents: Documents) -> int:
    size = sum(map(len, documents.texts)) + sum(map(len, filter(None, documents.titles)))
    size += len(to_json(documents.metas)) // 8 if any(documents.metas) else 0
    return size + DOCUMENT_WEIGHT * len(documents)


def _weighed(found: Iterable[Document | Documents]) -> Iterator[tuple[Any, int]]:
    """Several that came at once are halved until they are a small share of a batch."""
    for each in found:
        if isinstance(each, Document):
            yield each, weigh(each)
        elif (size := _weigh_all(each)) > _BATCH // 4 and len(each) > 1:
            yield from _weighed([each[: len(each) // 2], each[len(each) // 2 :]])
        else:
            yield each, size


def _batches(found: Iterable[Document | Documents]) -> Iterator[tuple[Documents, int]]:
    for weighed, size in weighed_batches(_weighed(found), operator.itemgetter(1), _BATCH):
        parts: list[Any] = []
        for kind, alike in itertools.groupby(map(operator.itemgetter(0), weighed), type):
            own = list(alike)
            parts += [own] if kind is Document else own
        yield Documents.joined(parts), size


class SplitReader(contextlib.AbstractContextManager["SplitReader"]):
    """A context manager. The rejects file appears when it ends well, and only if there were any.

    While it reads, it notes its progress in the file `progress` for the launcher to show.
    """

    def __init__(
        self, options: ReadOptions, files: FileSystem, rejects: str | None, progress: str | None = None
    ) -> None:
        self.receipts: list[Receipt] = []
        self.on_reject: Callable[[Reject], None] | None = None
        self._options = options
        self._files = files
        self._rejects_path = rejects
        self._rejects: BinaryIO | None = None
        self._progress = progress
        self._noted = time.monotonic()
        self._exits = contextlib.ExitStack()
        self._meter = Meter()

    def __exit__(self, *failure: Any) -> None:
        self._exits.__exit__(*failure)
        if not failure[0]:
            self._note_progress(0)

    def batches(self, part: Slice, *, digest: bool = True) -> Iterator[tuple[Documents, int]]:
        """Each batch, with its weight.

        The slice's receipt is the last of `receipts` from the first batch on, and is complete after the last.
        """
        receipt = Receipt(part, counters=Counter(documents=0, characters=0))
        self.receipts.append(receipt)
        view, is_hashed = AsListed(part.file, self._files), digest and part.limit is None
        is_cut = part.piece != reading.Piece(part.path)
        # Decompressing is dear, so such content is hashed as it is read. Other bytes are hashed beforehand.
        is_packed = (is_hashed or is_cut) and glance(part.file, view).is_compressed
        if is_hashed and not is_packed:
            receipt.digest = range_digest(part.file, part.start, part.end, view)
        if is_packed and is_cut:
            yield from self._unpacking(receipt, view)
        else:
            yield from self._accounted(receipt, *self._documents(receipt, view, is_packed), view)
        if is_packed and part.end == part.size:
            receipt.unpacked, receipt.digest, _ = self._meter.result or measure(part.file, view)
        self._check_unchanged(receipt)

    def _unpacking(self, receipt: Receipt, view: AsListed) -> Iterator[tuple[Documents, int]]:
        """Of a compressed file's slices, the last has the size and the digest of the whole content."""
        part, log = receipt.slice, reading.ReadLog(self._reject)
        with Cursor.before(part, self._files, self._options.max_record_bytes) as cursor:
            piece = replace(part.piece, lines=cursor.lines)
            documents = reading.read_in_bulk(piece, self._options, log, part.role, view)
            yield from self._accounted(receipt, log, documents, cursor.view)
            receipt.unpacked, receipt.digest, self._meter = 0, NO_BLOCKS, cursor.meter
            receipt.counters[UNPACKED] = cursor.offset - cursor.first

    def _accounted(
        self,
        receipt: Receipt,
        log: reading.ReadLog,
        documents: Iterator[Document | Documents],
        view: AsListed,
    ) -> Iterator[tuple[Documents, int]]:
        part, receipt.fields = receipt.slice, log.fields
        for batch, size in _batches(itertools.islice(documents, part.limit)):
            texts = batch.texts
            receipt.counters["documents"] += len(batch)
            receipt.counters["characters"] += sum(map(len, texts))
            if not all(texts) or any(map(str.isspace, texts)):
                receipt.useless += sum(map(self.is_empty, batch))
            yield batch, size
            if time.monotonic() - self._noted > (10 if is_url(self._progress or "") else 0.5):
                left = max(part.end - max(view.position, part.start), 0)
                self._note_progress(left / max(part.end - part.start, 1))
        skipped = log.skipped - Counter(by_reason(Counter(receipt.slice.before), "skipped"))
        receipt.counters.update({f"skipped: {reason}": n for reason, n in skipped.items()})
        receipt.counters.update({f"unknown kind: {value}": n for value, n in log.unknown_kinds.items()})
        receipt.counters.update(log.labels - Counter(receipt.slice.before))
        receipt.format, receipt.encoding = log.format, log.encoding
        receipt.truncated = log.truncated

    def is_empty(self, document: Document) -> bool:
        """Whether it lacks a text. Its title will do in a catalogue, or where only titles were asked for."""
        if document.text and not document.text.isspace():
            return False
        titles_alone = self._options.title_field and not self._options.text_field
        return not (document.title and (titles_alone or self.receipts[-1].slice.role == "catalogue"))

    def _documents(
        self, receipt: Receipt, view: FileSystem, is_packed: bool
    ) -> tuple[reading.ReadLog, Iterator[Document | Documents]]:
        """Those after the slice's `before`. If the file now begins with other records, it is read whole."""

        def read(on_reject: Callable[[Reject], None]) -> tuple[reading.ReadLog, Iterator[Any]]:
            log, part = reading.ReadLog(on_reject), receipt.slice
            self._meter = Meter()
            log.watch = self._meter.watch if is_packed else None
            if part.role == "text" and part.limit is None and not part.before:
                return log, reading.read_in_bulk(part.piece, self._options, log, part.role, view)
            return log, reading.read(part.piece, self._options, log, role=part.role, files=view)

        if receipt.slice.before:
            earlier = EarlierRecords(receipt.slice.before, self._reject)
            log, documents = read(earlier.on_reject)
            if (rest := earlier.passed_over(documents)) is not None:
                return log, rest
            receipt.slice = replace(receipt.slice, before=None)
        return read(self._reject)

    def _check_unchanged(self, receipt: Receipt) -> None:
        """A file may grow while it is read. Any other change fails the job, before the split is committed."""
        part, now = receipt.slice, self._files.info(receipt.slice.path)
        if now == part.file:
            return
        is_hashed = receipt.digest not in (None, NO_BLOCKS)
        if not now or now.size <= part.size or (is_hashed and receipt.digest != self._digest(receipt)):
            raise changed_meanwhile(part.path)
        receipt.grew = True

    def _digest(self, receipt: Receipt) -> str:
        part = receipt.slice
        if receipt.unpacked is None:
            return range_digest(part.file, part.start, part.end, self._files)
        return measure(part.file, self._files).digest

    def _reject(self, reject: Reject) -> None:
        self.receipts[-1].counters[f"rejected: {reject.reason}"] += 1
        if self.on_reject:
            self.on_reject(reject)
        if self._rejects_path:
            self._rejects = self._rejects or self._exits.enter_context(self._files.create(self._rejects_path))
            self._rejects.write(orjson.dumps(reject_row(reject)) + b"\n")

    def _note_progress(self, share_left: float) -> None:
        self._noted = time.monotonic()
        if self._progress and self.receipts:
            weight = (
                sum(each.slice.weight for each in self.receipts) - share_left * self.receipts[-1].slice.weight
            )
            documents = sum(each.counters["documents"] for each in self.receipts)
            self._files.write_json(self._progress, [weight, documents], sync=False)
