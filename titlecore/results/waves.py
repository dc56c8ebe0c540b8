"""Takes a ledger through the waves of a job on very many files, with few of its groups open at a time."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from titlecore.corpus import groups
from titlecore.corpus.survey import Surveyor
from titlecore.corpus.waves import Scene, Unit, Wave, Waves
from titlecore.results import grouping, resuming
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Entry, Group, Ledger, Part
from titlecore.storage import FileInfo


def are_needed(book: Ledger, listed: Sequence[FileInfo]) -> bool:
    return max(len(listed), len(book.entries)) > groups.MANY_FILES or any(part.group for part in book.parts)


class LedgerWaves:
    """A unit is a group or a loose entry, but for the first, which has the files of a stopped job's wave.

    Those come first, since the end of a wave drops the committed splits that no update has claimed.
    """

    def __init__(
        self,
        book: Ledger,
        folder: OutputFolder,
        listed: Sequence[FileInfo],
        named: Sequence[str],
        to_open: Collection[str],
        surveyor: Surveyor,
    ) -> None:
        """`to_open` has the names of the parts that must be opened, whatever has happened to their files."""
        self._book, self._folder, self._named = book, folder, named
        resuming.apply_updates(book)
        self._closed = dict(enumerate((part for part in book.parts if part.group), 1))
        self._open = {number: [entry] for number, entry in enumerate(book.entries, len(self._closed) + 1)}
        units = [
            Unit.first([each.slice.path for each in book.updates], folder.path),
            *(self._of_group(part, part.group, to_open) for part in self._closed.values() if part.group),
            *self._of_entries(),
        ]
        scene = Scene(listed, named, folder.path, folder.files, self._has_come_or_gone, surveyor)
        self._waves, self._homes = Waves(units, scene), [unit.home for unit in units]
        self._waiting, self._entries = self._waves.busy, set[Entry]()
        for number, part in self._closed.items():
            if part.group and number not in self._waiting:
                part.group.home = folder.path

    def _has_come_or_gone(self, path: str, was_gone: bool) -> bool:
        return was_gone == bool(path and self._folder.files.info(path))

    def _of_group(self, part: Part, group: Group, to_open: Collection[str]) -> Unit:
        folder = self._folder
        unit = Unit(
            grouping.read(group, folder).index,
            lambda: grouping.read(group, folder).paths,
            group.home,
            group.files,
        )
        unit.is_due = bool(part.damage) or part.name in to_open
        unit.is_first = bool(part.receipts) and group.home != folder.path  # The loose entries will open it.
        return unit

    def _of_entries(self) -> Iterator[Unit]:
        """The ledger has one home for all of them, so after a move they are relocated in the first wave."""
        book, lost, shares = self._book, self._book.receipts(sound=False), defaultdict[str, int](int)
        for part in book.parts:
            if part.group:  # An entry that has rows in the part opens its group.
                for receipt in part.receipts:
                    shares[receipt.slice.reading] += part.group.files // len(part.receipts)
        for entry in book.entries:
            unit = Unit.of(grouping.members(entry, self._folder.files), book.home)
            unit.weight += sum(shares.get(each.key, 0) for each in entry.readings)
            unit.is_due = not grouping.has_settled(entry) or any(
                lost.get(each.key) for each in entry.readings
            )
            unit.is_first = book.home != self._folder.path
            yield unit

    def __len__(self) -> int:
        return len(self._waves)

    def __iter__(self) -> Iterator[Wave]:
        return iter(self._waves)

    def open(self, wave: Wave) -> None:
        """Opens the wave's groups, and gives their entries the paths that they have after any move."""
        book, by_home = self._book, defaultdict[str | None, list[Entry]](list)
        self._waiting -= {*wave.units}
        for number in wave.units:
            part = self._closed.pop(number, None)
            own = grouping.take_out(book, part, self._folder) if part else self._open.pop(number, [])
            by_home[self._homes[number]] += own
        entries = [entry for own in by_home.values() for entry in own]
        self._open_parts_of(entries)
        listed = {file.path for file in wave.listed}
        for home, own in by_home.items():
            if home != self._folder.path:
                resuming.relocate(own, entries, listed, self._named, home, self._folder)
        book.home, self._entries = self._folder.path, set(entries)

    @contextlib.contextmanager
    def only_the_wave(self) -> Iterator[None]:
        """Hides the entries of all other units. Some of the wave's own may be dropped meanwhile."""
        book, whole = self._book, self._book.entries
        book.entries = [entry for entry in whole if entry in self._entries]
        yield
        dropped = self._entries - set(book.entries)
        book.entries = [entry for entry in whole if entry not in dropped]

    def _open_parts_of(self, entries: list[Entry]) -> None:
        """A loose entry may have some of its rows in a part that has a group."""
        keys = {each.key for entry in entries for each in entry.readings}
        numbers = {part.name: number for number, part in self._closed.items()}
        for part in self._book.parts:
            if part.group and any(each.slice.reading in keys for each in part.receipts):
                own = grouping.take_out(self._book, part, self._folder)
                if part.name in numbers:
                    del self._closed[number := numbers[part.name]]
                    self._open[number] = own

    def finished_parts(self) -> list[Part]:
        """The open parts that no later wave has a say in."""
        entries = (entry for number in self._waiting for entry in self._open.get(number, ()))
        keys = {each.key for entry in entries for each in entry.readings}
        return [
            part
            for part in self._book.parts
            if not part.group and keys.isdisjoint(each.slice.reading for each in part.receipts)
        ]

    def put_away(self) -> None:
        grouping.put_away(self._book, self.finished_parts(), self._folder)
        self._open = {number: own for number, own in self._open.items() if number in self._waiting}
