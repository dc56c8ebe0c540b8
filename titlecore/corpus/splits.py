"""Parts the inputs into splits: the units that are shuffled, worked on and committed."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from titlecore import pickling
from titlecore.errors import UsageError
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.formats.reading import Piece
from titlecore.storage import FileInfo, FileSystem

LARGEST_SPLIT = 48 << 20
_SMALLEST_SPLIT = 1 << 20
_FILES_KEPT_APART = 64  # Up to so many files each get their own split, and so their own part.
_FILES_IN_A_SPLIT = 1000
_FILE_WEIGHT = 4096
_PACKED_SLICES_A_SLOT = 8
_CHECKED_FILES = 5
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tgz")


@pickling.by_fields
@dataclass(frozen=True, slots=True)
class Slice:
    """Bytes `start` to `end` of a file that had this `size` and `stamp`; at most `limit` documents.

    `before` has the counters of the records at the file's start that were read when it was shorter, and are
    now passed over. `reading` is the key under which an output folder's ledger knows the slice.
    """

    path: str
    size: int
    stamp: str
    start: int
    end: int
    role: str = "text"
    limit: int | None = None
    before: dict[str, int] | None = field(default=None, hash=False)
    reading: str = ""

    @classmethod
    def whole(cls, file: FileInfo, role: str = "text") -> Slice:
        return cls(file.path, file.size, file.stamp, 0, file.size, role)

    @property
    def file(self) -> FileInfo:
        return FileInfo(self.path, self.size, self.stamp)

    @property
    def piece(self) -> Piece:
        return Piece(self.path, self.start, None if self.end >= self.size else self.end)

    def overlaps(self, other: Slice) -> bool:
        """For slices of one file. Those of an empty file overlap too."""
        return self.start == other.start or max(self.start, other.start) < min(self.end, other.end)

    @property
    def weight(self) -> int:
        """About how much work it is, in bytes of plain text."""
        return (self.end - self.start) * (3 if self.path.endswith(_COMPRESSED) else 1) + _FILE_WEIGHT


@dataclass(frozen=True)
class Split:
    name: str
    slices: tuple[Slice, ...]

    @property
    def weight(self) -> int:
        return sum(each.weight for each in self.slices)


def check_inputs(slices: Sequence[Slice], named: set[str], options: ReadOptions, files: FileSystem) -> None:
    """Raises `UsageError` before launch if a file named by itself, or a folder's first few, need a flag.

    One odd file in a folder is no wrong call: it goes to the rejects.
    """
    others = [each for each in slices if each.path not in named][:_CHECKED_FILES]
    for each in [each for each in slices if each.path in named][:200]:
        reading.check(each.path, options, role=each.role, files=files)
    problems = []
    for each in others:
        try:
            reading.check(each.path, options, role=each.role, files=files)
        except UsageError as problem:
            problems.append(problem)
    if others and len(problems) == len(others):
        raise problems[0]


def limited(slices: Iterable[Slice], limit: int, options: ReadOptions, files: FileSystem) -> list[Slice]:
    """The slices that hold the first `limit` documents of text. Catalogues and labels stay whole."""
    kept = []
    for each in slices:
        if each.role != "text":
            kept.append(each)
        elif limit:
            count = sum(1 for _ in itertools.islice(reading.read(each.piece, options, files=files), limit))
            limit -= count
            kept.append(each if limit else replace(each, limit=count))
    return kept


def uncovered(wanted: Iterable[Slice], done: Iterable[Slice]) -> list[Slice]:
    """The ranges of `wanted` that no slice of `done` has read."""
    ranges = defaultdict(list)
    for each in done:
        ranges[each.role, each.reading or each.path].append((each.start, each.end))
    left = []
    for each in wanted:
        if not (read := ranges.get((each.role, each.reading or each.path))):
            left.append(each)
            continue
        position = each.start
        for start, end in [*sorted(read), (each.end, each.end)]:
            if position < (stop := min(start, each.end)):
                left.append(replace(each, start=position, end=stop))
            position = max(position, end)
    return left


def plan(
    slices: Sequence[Slice],
    options: ReadOptions,
    files: FileSystem,
    slots: int,
    split_bytes: int | None = None,
    *,
    may_cut: bool = True,
    is_crowded: bool = False,
) -> tuple[list[tuple[Slice, ...]], list[str]]:
    """Groups of slices of about equal weight, in input order; and the large files that could not be cut.

    A job that `is_crowded` has many more files than these, so even a few small ones share a split.
    """
    total = sum(each.weight for each in slices)
    rounds = max(math.ceil(total / slots / LARGEST_SPLIT), 1)
    size = split_bytes or max(math.ceil(total / slots / rounds), _SMALLEST_SPLIT)
    groups: list[list[Slice]] = []
    uncut = []
    room = 0
    for whole in slices:
        pieces = [whole]
        length = whole.end - whole.start
        if may_cut and whole.weight - _FILE_WEIGHT > size and whole.limit is None and whole.before is None:
            if reading.is_splittable(whole.path, options, role=whole.role, files=files):
                pieces = list(_cut(whole, math.ceil(length / size)))
            elif whole.role == "text" and reading.is_packed_lines(whole.path, options, files=files):
                # Each worker unpacks all that precedes its slices, which many files would make a waste.
                count = min(math.ceil((whole.weight - _FILE_WEIGHT) / size), _PACKED_SLICES_A_SLOT * slots)
                pieces = list(_cut(whole, count)) if 2 * whole.weight > total / slots else pieces
            elif slots > 1 and whole.weight > max(total / slots, LARGEST_SPLIT):
                uncut.append(whole.path)
        for each in pieces:
            alone = (len(slices) <= _FILES_KEPT_APART and not is_crowded) or len(pieces) > 1
            if alone or each.weight > room or len(groups[-1]) >= _FILES_IN_A_SPLIT:
                groups.append([])
                room = 0 if alone else size
            groups[-1].append(each)
            room -= each.weight
    return [tuple(group) for group in groups], uncut


def _cut(whole: Slice, count: int) -> Iterator[Slice]:
    length = whole.end - whole.start
    for i in range(count):
        yield replace(
            whole, start=whole.start + length * i // count, end=whole.start + length * (i + 1) // count
        )
