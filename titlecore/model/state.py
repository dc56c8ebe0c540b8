"""What one version has counted: its sources, where their raw counts lie, and their sums."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from titlecore import pickling
from titlecore.corpus.content import Content
from titlecore.corpus.groups import file_names
from titlecore.counts.summing import Shard
from titlecore.storage import FileInfo

# The layers of a source's counts. Each is stored in packs of its own.
COUNTS, SAMPLES, SECOND = "counts", "samples", "second"

MIXED = "mixed"  # The `candidates` of a source that was searched in parts, for different lists.
BATCH = "documents"  # The `format` of a source that a program handed over, and that no file holds.

# Raised whenever the first pass counts or samples something new. `--full` then counts older sources again.
EDITION = 4

Entry = tuple[str, int]  # A pack's name, and the position of one slice in it.


@pickling.by_fields
@dataclass(frozen=True, slots=True)
class Source:
    """One input file, or one batch of documents under its name.

    Sources of the same `identity` share their entries, and are counted once.

    `reading` holds the read options that were set, and the kind that a whole catalogue was given.
    `candidates` names the list that the second pass looked for.
    `digest`, `head` and `format` are those of its `content`, and `unpacked` is the size of that where it
    is not the file's. A file that was read only in part has no `stamp`, so that the next run reads it again.
    `edition` is the `EDITION` that counted its oldest records.
    """

    role: str
    path: str
    size: int
    stamp: str = field(compare=False)
    digest: str
    reading: dict[str, Any]
    documents: int
    characters: int
    rejected: int
    entries: dict[str, list[Entry]]
    candidates: str | None = None
    unpacked: int | None = None
    head: str | None = field(default=None, compare=False)
    format: str | None = field(default=None, compare=False)
    edition: int = EDITION

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Source:
        """Names that many sources have are held once."""
        stored["role"] = sys.intern(stored["role"])
        stored["candidates"] = stored["candidates"] and sys.intern(stored["candidates"])
        stored["entries"] = {
            layer: [(sys.intern(pack), position) for pack, position in found]
            for layer, found in stored["entries"].items()
        }
        if "format" not in stored:  # As in format 1. No other file is taken to continue a lone text.
            stored["format"] = "text" if stored["documents"] == 1 and ".json" not in stored["path"] else None
        stored["format"] = stored["format"] and sys.intern(stored["format"])
        return cls(**{"edition": 1, **stored})

    @property
    def file(self) -> FileInfo:
        return FileInfo(self.path, self.size, self.stamp)

    @property
    def content(self) -> Content:
        return Content(
            self.size if self.unpacked is None else self.unpacked, self.digest, self.head, self.format
        )

    @property
    def counters(self) -> dict[str, int]:
        return {"documents": self.documents, "characters": self.characters, "rejected": self.rejected}

    def held_by(self, file: FileInfo, content: Content) -> Source:
        """The same counts, as those of `file`."""
        if (file, content) == (self.file, self.content):
            return self
        return replace(
            self,
            path=file.path,
            size=file.size,
            stamp=file.stamp,
            digest=content.digest,
            unpacked=None if content.size == file.size else content.size,
            head=content.head,
            format=content.format,
        )

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.role, self.digest, repr(sorted(self.reading.items())) if self.reading else "[]"


@dataclass(frozen=True)
class Group:
    """What a state keeps of the sources that are put away in a group: text files with one `reading`.

    Sources of the same identity are never apart. `packs` hold all their entries. `candidates` and `editions`
    count their contents by those fields.
    """

    checksum: str
    reading: dict[str, Any]
    documents: int
    packs: list[str]
    candidates: dict[str, int]
    editions: dict[str, int]


@dataclass(frozen=True)
class State:
    """`totals` holds each statistic's shards in the order of their keys. `checksums` covers the packs.

    `sources` leaves out those that are in `groups`.
    """

    sources: list[Source] = field(default_factory=list)
    totals: dict[str, list[Shard]] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)

    @property
    def files(self) -> dict[str, str]:
        """The checksum of every data file that this state needs."""
        shards = {each.file: each.checksum for shards in self.totals.values() for each in shards}
        grouped = {name: each.checksum for each in self.groups for name in file_names(each.checksum)}
        return self.checksums | shards | grouped

    def checksums_of(self, entries: Iterable[Entry]) -> dict[str, str]:
        """Of the packs that hold `entries`."""
        return self._of_packs({pack for pack, _ in entries})

    def _of_packs(self, packs: set[str]) -> dict[str, str]:
        names = sorted(f"{pack}.{extension}" for pack in packs for extension in ("json", "npy"))
        return {name: self.checksums[name] for name in names}

    def tidied(self) -> State:
        """With its sources in order, and without the packs that none of them needs."""
        packs = {pack for pack, _ in entries(self.sources, COUNTS, SAMPLES, SECOND)}
        return State(
            in_order(self.sources),
            dict(sorted(self.totals.items())),
            self._of_packs(packs.union(*(group.packs for group in self.groups))),
            sorted(self.groups, key=lambda group: group.checksum),
        )

    @property
    def documents(self) -> int:
        return self.documents_by_role["text"]

    @property
    def documents_by_role(self) -> Counter[str]:
        found = Counter(text=sum(group.documents for group in self.groups))
        for source in distinct(self.sources):
            found[source.role] += source.documents
        return found

    @property
    def fingerprints(self) -> dict[str, str]:
        """Equal for equal counts, however they were split, sharded or updated."""
        return {
            name: f"{sum(shard.fingerprint for shard in shards) % 2**64:016x}"
            for name, shards in sorted(self.totals.items())
        }


def in_order(sources: Iterable[Source]) -> list[Source]:
    return sorted(sources, key=lambda source: (source.role, source.path))


def distinct(sources: Iterable[Source]) -> list[Source]:
    return list({source.identity: source for source in sources}.values())


def entries(sources: Iterable[Source], *layers: str) -> set[Entry]:
    return {entry for source in sources for layer in layers for entry in source.entries.get(layer, ())}
