"""What one version has counted: its sources, where their raw counts lie, and their sums."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from titlecore.counts.summing import Shard

# The layers of a source's counts. Each is stored in packs of its own.
COUNTS, SAMPLES, SECOND = "counts", "samples", "second"

Entry = tuple[str, int]  # A pack's name, and the position of one slice in it.


@dataclass(frozen=True, slots=True)
class Source:
    """One input file. Files of the same `identity` share their entries, and are counted once.

    `reading` holds the read options that were set. `candidates` names the list that the second pass looked
    for. A file read only in part has a `digest` that nothing matches, so that the next run reads it again.
    """

    role: str
    path: str
    size: int
    stamp: str
    digest: str
    reading: dict[str, Any]
    documents: int
    characters: int
    rejected: int
    entries: dict[str, list[Entry]]
    candidates: str | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Source:
        """Names that many sources have are held once."""
        stored["role"] = sys.intern(stored["role"])
        stored["candidates"] = stored["candidates"] and sys.intern(stored["candidates"])
        stored["entries"] = {
            layer: [(sys.intern(pack), position) for pack, position in found]
            for layer, found in stored["entries"].items()
        }
        return cls(**stored)

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.role, self.digest, repr(sorted(self.reading.items()))


@dataclass(frozen=True)
class State:
    """`totals` holds each statistic's shards in the order of their keys. `checksums` covers the packs."""

    sources: list[Source] = field(default_factory=list)
    totals: dict[str, list[Shard]] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, str]:
        """The checksum of every data file that this state needs."""
        return self.checksums | {
            each.file: each.checksum for shards in self.totals.values() for each in shards
        }

    def checksums_of(self, entries: Iterable[Entry]) -> dict[str, str]:
        """Of the packs that hold `entries`."""
        names = sorted({f"{pack}.{extension}" for pack, _ in entries for extension in ("json", "npy")})
        return {name: self.checksums[name] for name in names}

    @property
    def fingerprints(self) -> dict[str, str]:
        """Equal for equal counts, however they were split, sharded or updated."""
        return {
            name: f"{sum(shard.fingerprint for shard in shards) % 2**64:016x}"
            for name, shards in sorted(self.totals.items())
        }


def distinct(sources: Iterable[Source]) -> list[Source]:
    return list({source.identity: source for source in sources}.values())


def entries(sources: Iterable[Source], *layers: str) -> set[Entry]:
    return {entry for source in sources for layer in layers for entry in source.entries.get(layer, ())}
