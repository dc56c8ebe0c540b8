"""Reads the slices of one split as batches, and accounts for every record in them."""

from __future__ import annotations

import base64
import contextlib
import functools
import itertools
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import orjson

from titlecore.corpus.digests import range_digest
from titlecore.corpus.splits import Slice
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Reject, Row, weighed_batches, weight
from titlecore.storage import FileSystem, is_url, to_json

_RECORD_CAP = 4096


@dataclass(slots=True)
class Receipt:
    """What came of one slice. `digest` is None if it was not read to its end, or changed meanwhile.

    `counters` always has `documents` and `characters`; a job adds its own. A name such as `rejected: bad
    JSON` counts by reason.
    """

    slice: Slice
    digest: str | None = None
    counters: Counter[str] = field(default_factory=Counter)
    format: str | None = None
    encoding: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    truncated: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Receipt:
        """What many receipts have alike is held once, so `fields` must not be changed."""
        shared = {name: stored[name] and sys.intern(stored[name]) for name in ("format", "encoding")}
        shared["fields"] = _shared_fields(tuple(stored["fields"].items()))
        shared["slice"] = Slice(**{**stored["slice"], "role": sys.intern(stored["slice"]["role"])})
        return cls(**{**stored, **shared, "counters": Counter(stored["counters"])})

    @property
    def rejected(self) -> int:
        return sum(by_reason(self.counters, "rejected").values())


@functools.lru_cache(64)
def _shared_fields(items: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return dict(items)


def by_reason(counters: Counter[str], kind: str) -> dict[str, int]:
    prefix = f"{kind}: "
    return {name.removeprefix(prefix): n for name, n in counters.most_common() if name.startswith(prefix)}


def reject_row(reject: Reject) -> Row:
    """The record stands as text where it is UTF-8, and otherwise also as base64, so that no byte is lost."""
    record = reject.record[:_RECORD_CAP]
    row = {"file": reject.file, "position": reject.position, "reason": reject.reason, "detail": reject.detail}
    row = {name: value.encode(errors="backslashreplace").decode() for name, value in row.items()}
    row["record"] = record.decode(errors="replace")
    if row["record"].encode() != record:
        row["record_base64"] = base64.b64encode(record).decode()
    return row


def _weigh(document: Document) -> int:
    """The title and the other fields fill memory too, and may far outweigh the text."""
    size = weight(document) + len(document.title or "")
    return size + len(to_json(document.meta)) // 8 if document.meta else size


class _Watched(FileSystem):
    """Keeps hold of the stream that a reader opens, to see how far it has come."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self.stream: BinaryIO | None = None

    def open(self, path: str) -> BinaryIO:
        self.stream = self._files.open(path)
        return self.stream


class SplitReader:
    """A context manager. The rejects file appears when it ends well, and only if there were any.

    While it reads, it notes its progress in the file `progress` for the launcher to show.
    """

    def __init__(
        self, options: ReadOptions, files: FileSystem, rejects: str | None, progress: str | None = None
    ) -> None:
        self.receipts: list[Receipt] = []
        self._options = options
        self._files = files
        self._rejects_path = rejects
        self._rejects: BinaryIO | None = None
        self._progress = progress
        self._noted = time.monotonic()
        self._exits = contextlib.ExitStack()

    def __enter__(self) -> SplitReader:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exits.__exit__(*failure)
        if not failure[0]:
            self._note_progress(0)

    def batches(self, part: Slice, *, digest: bool = True) -> Iterator[tuple[list[Document], int]]:
        """Each batch, with its weight.

        The slice's receipt is the last of `receipts` from the first batch on, and is complete after the last.
        """
        receipt = Receipt(part, counters=Counter(documents=0, characters=0))
        self.receipts.append(receipt)
        log, watched = reading.ReadLog(self._reject), _Watched(self._files)
        receipt.fields = log.fields
        documents = reading.read(part.piece, self._options, log, role=part.role, files=watched)
        if part.limit is not None:
            documents = itertools.islice(documents, part.limit)
        for batch, size in weighed_batches(documents, _weigh):
            receipt.counters["documents"] += len(batch)
            receipt.counters["characters"] += sum([len(document.text) for document in batch])
            yield batch, size
            if time.monotonic() - self._noted > (10 if is_url(self._progress or "") else 0.5):
                stream = watched.stream
                position = stream.tell() if stream and not stream.closed else part.end
                self._note_progress(
                    max(part.end - max(position, part.start), 0) / max(part.end - part.start, 1)
                )
        for kind, counted in (("rejected", log.rejected), ("skipped", log.skipped)):
            receipt.counters.update({f"{kind}: {reason}": n for reason, n in counted.items()})
        receipt.format, receipt.encoding = log.format, log.encoding
        receipt.truncated = log.truncated
        if digest and part.limit is None:
            found = range_digest(part.path, part.start, part.end, self._files)
            now = self._files.info(part.path)
            receipt.digest = found if now and (now.size, now.stamp) == (part.size, part.stamp) else None

    def _reject(self, reject: Reject) -> None:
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
