"""One split's counts in one layer: `NAME.npy` with the rows, then `NAME.json` to say whose they are."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from titlecore.corpus.split_reader import Receipt
from titlecore.counts.runs import Run
from titlecore.errors import ModelError
from titlecore.model.state import Entry
from titlecore.storage import FileSystem, join, to_json

Span = tuple[str, int, int]  # A statistic or a sample's group, and the start and stop of its rows.


class Listing(NamedTuple):
    """What the launcher keeps of a pack. Its spans would be most of the memory that a small file costs.

    `checksums` and `signatures` are those of its files, and of its samples' if it has any.
    """

    name: str
    receipts: list[Receipt]
    checksums: dict[str, str]
    signatures: dict[str, str]


@dataclass(frozen=True)
class Pack:
    """`spans[i]` belongs to `receipts[i]`. Where there are several, `total` holds their sum, which saves
    merging.

    `recipe` stands for all that the counts depend on but the files: an interrupted job's packs serve the next
    job with the same recipe.
    """

    name: str
    recipe: str
    receipts: list[Receipt]
    spans: list[list[Span]]
    total: list[Span] | None
    checksum: str

    @classmethod
    def read(cls, folder: str, name: str, files: FileSystem) -> Pack:
        path = join(folder, f"{name}.json")
        try:
            stored: dict[str, Any] = files.read_json(path)
            return cls(**{**stored, "receipts": [Receipt.from_json(each) for each in stored["receipts"]]})
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged or missing: {error}") from error

    def write(self, folder: str, files: FileSystem) -> None:
        with files.create(join(folder, f"{self.name}.json")) as stream:
            stream.write(to_json(self))

    @property
    def checksums(self) -> dict[str, str]:
        index = hashlib.sha256(to_json(self)).hexdigest()
        return {f"{self.name}.npy": self.checksum, f"{self.name}.json": index}

    def runs(self, folder: str, positions: Iterable[int], sign: int = 1) -> Iterator[tuple[str, Run]]:
        chosen = [self.spans[i] for i in positions]
        for spans in [self.total] if self.total is not None and len(chosen) == len(self.spans) else chosen:
            for name, start, stop in spans:
                yield name, Run(join(folder, f"{self.name}.npy"), start, stop, sign)


def runs_of(
    entries: Iterable[Entry], folder: str, files: FileSystem, sign: int = 1
) -> Iterator[tuple[str, Run]]:
    positions = defaultdict(list)
    for name, position in sorted(entries):
        positions[name].append(position)
    for name, found in positions.items():
        yield from Pack.read(folder, name, files).runs(folder, found, sign)
