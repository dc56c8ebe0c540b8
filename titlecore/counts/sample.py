"""A bounded sample of documents, for fitting: those with the lowest hashes of their content.

The sample of a union is the sample of its parts' samples, so it is the same however the work is split.
Equal documents count once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from titlecore.kernels.jit import Array
from titlecore.records import Document, Documents

BUDGET = 32 << 20  # Bytes of records in one group's sample.
NO_CUTOFF = 2**64 - 1
_LONGEST_TEXT = 20_000


class Cutoff:
    """The highest key that can be in the sample of all that was shown, found without holding a record.

    `keys` and `sizes` are that sample's: the distinct lowest keys, up to and with the one that fills it.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self.keys, self.sizes = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self.key = NO_CUTOFF

    def show(self, keys: Array, sizes: Array) -> None:
        keys, sizes = np.concatenate([self.keys, keys]), np.concatenate([self.sizes, sizes])
        _, order = np.unique(keys, return_index=True)
        kept = order[np.cumsum(sizes[order]) - sizes[order] < self._budget]
        self.keys, self.sizes = keys[kept], sizes[kept]
        if self.sizes.sum() >= self._budget:
            self.key = int(self.keys[-1])


def keys_and_sizes(records: dict[int, bytes]) -> tuple[Array, Array]:
    count = len(records)
    return np.fromiter(records, np.uint64, count), np.fromiter(map(len, records.values()), np.int64, count)


def labels_of(document: Document) -> dict[str, list[Any]]:
    """`kinds` runs parallel to `titles`, also for a document from a sample that was stored without them."""
    meta = document.meta or {}
    labels = {name: meta.get(name) or [] for name in ("titles", "neutral")}
    return {**labels, "kinds": meta.get("kinds") or [""] * len(labels["titles"])}


def read_record(record: bytes) -> Document:
    title, text, meta = orjson.loads(record)
    return Document("", title, text, meta=meta)


class Sample:
    """Records by key. A record is the JSON `[title, text, labels]`, and nothing of where it came from."""

    def __init__(self, budget: int, cutoff: int = NO_CUTOFF) -> None:
        self._budget = budget
        self._records: dict[int, bytes] = {}
        self._size = 0
        self._cutoff = cutoff

    def offer(self, keys: Array, documents: Sequence[Document], *, labelled: bool = False) -> None:
        chosen = np.flatnonzero(keys <= np.uint64(self._cutoff))
        records = _records(Documents.of(documents).take(chosen.tolist()), labelled)
        self._records.update(zip(keys[chosen].tolist(), records, strict=True))
        self._size += sum(map(len, records))
        if self._size > self._budget * 1.5:
            self._trim()

    def records(self) -> dict[int, bytes]:
        """By ascending key."""
        if self._size >= self._budget:
            self._trim()
        return dict(sorted(self._records.items()))

    def _trim(self) -> None:
        kept = Cutoff(self._budget)
        kept.show(*keys_and_sizes(self._records))
        keys = kept.keys.tolist()
        self._records = dict(zip(keys, map(self._records.__getitem__, keys), strict=True))
        self._size, self._cutoff = int(kept.sizes.sum()), min(self._cutoff, kept.key)


def _records(documents: Documents, labelled: bool) -> list[bytes]:
    texts = documents.texts if labelled else [text[:_LONGEST_TEXT] for text in documents.texts]
    labels = map(labels_of, documents) if labelled else [None] * len(texts)
    # orjson's bytes keep the spare room of their buffer, several times a short record.
    return [
        bytes(memoryview(orjson.dumps(each))) for each in zip(documents.titles, texts, labels, strict=True)
    ]
