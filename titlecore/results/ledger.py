"""An output folder's ledger: the contents that have been read, and the parts that hold their rows.

An entry is one content. Its rows come from one or more readings: the first of the whole file, and one more
each time it grew. Every receipt in a part has the key of its reading, so a row counts for exactly as long as
some entry has that key.
"""

from __future__ import annotations

import contextlib
import hashlib
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from titlecore.corpus.content import Content
from titlecore.corpus.identity import Known
from titlecore.corpus.split_reader import DUPLICATES, Receipt
from titlecore.corpus.splits import Slice
from titlecore.results.folder import FORMAT_VERSION, DamagedState, OutputFolder, newer_format
from titlecore.storage import from_json, to_json

# What may be wrong with a part's rows. Altered ones can all still be read.
ALTERED, UNREADABLE, MISSING = "altered", "unreadable", "missing"
_BY_GRAVITY = (None, ALTERED, UNREADABLE, MISSING)
MODEL = "model"  # Among a part's checksums, that of the model which scored it.
_FORMAT_WITH_GROUPS = 3  # Only a ledger that has groups needs a reader that knows them.
_HELD_BYTES = 16 << 20
_COPIES = ("ledger.jsonl", "ledger-copy.jsonl")


@dataclass(slots=True)
class Group:
    """What the ledger keeps of the entries and receipts that a part has put away, one of each for a file.

    `home` is where the folder stood when their paths were listed, and `first` is the least of those. The rest
    are sums, and the paths of the first few files that are `truncated`.
    """

    checksum: str
    home: str | None
    first: str
    counters: dict[str, int]
    files: int
    gone: int
    copies: int
    truncated: list[str]

    @property
    def aliases(self) -> tuple[str, str]:
        """In the ledger's lists, these stand for its keys that were `unjudged` and `failed` back then."""
        return f"{self.checksum}:0", f"{self.checksum}:1"


@dataclass(slots=True)
class Part:
    """A split's rows: those of each receipt in turn, as in its rejects file.

    `checksums` and `signatures` are by kind of file, as in `OutputFolder.part`. With `--dedup`, `spare`
    counts for each receipt the dropped rows that are kept aside, in case their first copy should go.

    A part with a `group` has only the receipts that are not in that. It must be opened before it is revised,
    or its rows are told apart.
    """

    name: str
    receipts: list[Receipt]
    model_version: int | None = None
    method: str | None = None
    checksums: dict[str, str] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    spare: list[int] = field(default_factory=list)
    damage: str | None = None
    is_reported: bool = False
    group: Group | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Part:
        group = Group(**stored["group"]) if stored.get("group") else None
        return cls(**{**stored, "receipts": list(map(Receipt.from_json, stored["receipts"])), "group": group})

    def to_json(self) -> dict[str, Any]:
        return {
            each.name: getattr(self, each.name) for each in fields(self) if self.group or each.name != "group"
        }

    @classmethod
    def committed(cls, manifest: str, folder: OutputFolder) -> Part | None:
        """None if the manifest is missing or damaged. The split is then simply done again."""
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            stored = folder.files.read_json(manifest)
            if stored["sha256"] == _digest(stored["part"]):
                return cls.from_json(stored["part"])
        return None

    def commit(self, manifest: str, folder: OutputFolder) -> None:
        """A worker does this last. The launcher then enters the part in the ledger."""
        folder.files.write_json(manifest, {"sha256": _digest(self), "part": self})

    def seal(self, kind: str, checksum: str, folder: OutputFolder) -> None:
        """Notes what one of its files holds."""
        file = folder.files.info(folder.part(self.name, kind))
        self.checksums[kind], self.signatures[kind] = checksum, file.signature if file else ""

    @property
    def documents(self) -> int:
        hidden = self.group.counters["documents"] if self.group else 0
        return hidden + sum(each.counters["documents"] for each in self.receipts)

    def spare_rows(self, position: int) -> int:
        return self.spare[position] if self.spare else 0

    def is_sound(self, position: int) -> bool:
        """Whether all that came of one receipt's slice is still as it was written."""
        return not self.damage and self.spare_rows(position) == self.receipts[position].counters[DUPLICATES]


def _digest(part: Any) -> str:
    return hashlib.sha256(to_json(part)).hexdigest()


@dataclass(slots=True)
class Reading:
    """Of equal documents, that of the lowest `rank` is the first. A later reading took over at byte `cut`.

    One that `is_open` ended in a line which was still being written.
    """

    key: str
    rank: int
    cut: int | None = None
    is_open: bool = False


@dataclass(eq=False, slots=True)
class Entry(Known):
    """`is_gone` says that the last job found none of its files."""

    readings: list[Reading]
    is_gone: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Entry:
        """Paths and keys are held once for an entry and its receipts."""
        return cls(
            Content(**stored["content"]),
            {sys.intern(path): signature for path, signature in stored["names"].items()},
            [Reading(**{**each, "key": sys.intern(each["key"])}) for each in stored["readings"]],
            stored["is_gone"],
        )

    @property
    def id(self) -> str:
        return self.readings[-1].key


@dataclass(slots=True)
class Update:
    """Once all of `slice` has been read, `entry` takes the place of the entries that `replaces` names."""

    slice: Slice
    entry: Entry
    replaces: list[str]
    is_repair: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Update:
        return cls(**{**stored, "slice": Slice(**stored["slice"]), "entry": Entry.from_json(stored["entry"])})


@dataclass
class Ledger:
    """`job` is all that the rows depend on but the inputs, and `home` is where the folder last stood.

    Five lists hold names of parts. Workers may be writing those that are `planned`. The `published` ones are
    as the last job left them. Others have taken the place of the `retired` ones, which are deleted unless
    they are also in `aside`. The `discarded` ones go too, but a job that has read them keeps its rows.

    `unjudged` has the keys of the readings that no job has yet passed or failed, `failed` those that last
    failed one, and `losses` what the user has yet to be told.
    """

    job: dict[str, Any]
    home: str | None = None
    entries: list[Entry] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    planned: list[str] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    discarded: list[str] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    def file_name(self, part: Part) -> str:
        return f"part-{part.name}.{self.job.get('output format', 'jsonl')}"

    @property
    def present(self) -> list[Part]:
        return [part for part in self.parts if part.damage != MISSING]

    @property
    def groups(self) -> list[Group]:
        return [part.group for part in self.present if part.group]

    @property
    def readings(self) -> dict[str, Reading]:
        return {each.key: each for entry in self.entries for each in entry.readings}

    def receipts(self, *, sound: bool | None = None) -> defaultdict[str, list[Receipt]]:
        """By the key of their reading: all, or only those that are or are not `sound`.

        Of a slice that has been read more than once, there is only the receipt whose rows are best kept. Of
        sound ones, that is the latest, since a slice is read again only to replace it.
        """
        found: defaultdict[str, list[Receipt]] = defaultdict(list)
        latest, unsound = {}, []
        for part in self.parts:
            for position, receipt in enumerate(part.receipts):
                if not part.is_sound(position):
                    unsound.append((_BY_GRAVITY.index(part.damage), receipt))
                else:
                    latest[receipt.slice.reading, receipt.slice.start] = receipt
        for receipt in latest.values():
            found[receipt.slice.reading].append(receipt)
        lost: defaultdict[str, list[Receipt]] = defaultdict(list)
        for _, receipt in sorted(unsound, key=lambda each: each[0]) if not sound else ():
            key = receipt.slice.reading
            if not any(receipt.slice.overlaps(other.slice) for other in found[key]):
                found[key].append(receipt)
                lost[key].append(receipt)
        return lost if sound is False else found

    def reserve(self, number: int) -> str:
        """A name for a new part. The ledger must be saved before that is written."""
        self.planned.append(name := OutputFolder.new_name(number))
        return name


_LISTS: dict[str, Any] = {"entries": Entry, "updates": Update, "parts": Part}


def save(ledger: Ledger, folder: OutputFolder) -> None:
    """Writes it twice, so that either copy mends the other. A copy that is up to date is left alone."""
    with tempfile.SpooledTemporaryFile(_HELD_BYTES) as spool:
        hashed = hashlib.sha256()
        for line in _lines(ledger):
            hashed.update(line)
            spool.write(line)
        spool.write(seal := _seal(hashed))
        hashed.update(seal)
        for path in map(folder.state, _COPIES):
            if not folder.files.info(path) or folder.files.checksum(path) != hashed.hexdigest():
                spool.seek(0)
                with folder.files.create(path) as stream:
                    shutil.copyfileobj(spool, stream, 1 << 20)


def _lines(ledger: Ledger) -> Iterator[bytes]:
    """The short fields, and then a line for each item of the long ones, which may have millions."""
    short = {name: value for name, value in vars(ledger).items() if name not in _LISTS}
    if any(part.group for part in ledger.parts):
        short["job"] = ledger.job | {"format_version": _FORMAT_WITH_GROUPS}
    yield to_json(short) + b"\n"
    for name in _LISTS:
        items = map(Part.to_json, ledger.parts) if name == "parts" else getattr(ledger, name)
        yield from (to_json([name, item]) + b"\n" for item in items)


def _seal(hashed: Any) -> bytes:
    """The last line, with the checksum of all before it."""
    return b'["sha256","%s"]\n' % hashed.hexdigest().encode()


def load(folder: OutputFolder) -> Ledger | None:
    """None if the folder has none. Raises `DamagedState` if it has no sound copy."""
    paths = [path for path in map(folder.state, _COPIES) if folder.files.info(path)]
    for path in paths:
        with (
            folder.files.open(path) as lines,
            contextlib.suppress(ValueError, LookupError, TypeError, AttributeError),
        ):
            hashed = hashlib.sha256(first := lines.readline())
            if (stored := from_json(first))["job"]["format_version"] > _FORMAT_WITH_GROUPS:
                raise newer_format(path)
            stored["job"]["format_version"] = FORMAT_VERSION
            ledger = Ledger(**stored)
            for line in lines:
                if line.startswith(b'["sha256"') and line == _seal(hashed):
                    return ledger
                hashed.update(line)
                name, item = from_json(line)
                getattr(ledger, name).append(_LISTS[name].from_json(item))
    if paths:
        raise DamagedState(f"{paths[0]} is damaged, and so is its copy")
    return None
