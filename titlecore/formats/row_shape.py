"""Judges whether a line could start a row of a table, by the sound rows before it."""

from __future__ import annotations

import enum
import itertools
import re

from titlecore.formats import field_names
from titlecore.formats.table import width

_MIN_EXAMPLES, _MAX_EXAMPLES = 5, 50
_TOKEN = re.compile(r"[!-~]{1,200}")


class Likeness(enum.Enum):
    """How well a line would do as the start of a row."""

    NONE = "it has too few cells, or no key where every row has one"
    POSSIBLE = "it has the form of a row"
    NEXT = "its key is the next in the numbering, or it is the header"


class Shape:
    """What a table's first sound rows have in common. The key is the id's column, or else the first."""

    def __init__(self, header: list[str], count: int, id_field: str | None) -> None:
        self.header = header
        ids = [field_names.find(header, id_field)] if id_field else field_names.candidates(header, "id")
        self._column = header.index(ids[0]) if ids and ids[0] else 0
        self._is_id = bool(ids and ids[0])
        self._count = self._fewest = count
        self._keys: list[str] = []
        self._is_first_one_line = count > 1  # No example has a line break in its first cell.
        self.is_learning = True
        self.has_keys = self.is_numbered = False

    def learn(self, cells: list[str]) -> None:
        if cells == self.header:
            self._keys, self._fewest = [], self._count  # The rows above it were captions.
        elif width(cells):
            self._keys.append(self.key(cells))
            self._is_first_one_line &= "\n" not in cells[0]
            self._fewest = min(self._fewest, max(len(cells), 2))
        keys = self._keys
        self.is_learning = len(keys) < _MAX_EXAMPLES
        self.has_keys = len(keys) >= _MIN_EXAMPLES and all(
            _TOKEN.fullmatch(key) and (self._is_id or key[-1].isdigit()) for key in keys
        )
        steps = sum(successor(key) == after for key, after in itertools.pairwise(keys))
        self.is_numbered = self.has_keys and steps >= 0.8 * (len(keys) - 1)

    def key(self, cells: list[str]) -> str:
        return cells[self._column].strip(' "') if self._count > 1 and self._column < len(cells) else ""

    def likeness(self, cells: list[str], expected: set[str], *, is_open: bool) -> Likeness:
        """If `is_open`, the last cell goes on in later lines, and more cells may follow it."""
        key = self.key(cells)
        if (len(cells) > 1 and key in expected) or cells == self.header:
            return Likeness.NEXT
        if self.has_keys and key and not _TOKEN.fullmatch(key):
            return Likeness.NONE
        if is_open and len(cells) == 1 and self._is_first_one_line and len(self._keys) >= _MIN_EXAMPLES:
            return Likeness.NONE
        return Likeness.POSSIBLE if is_open or len(cells) >= self._fewest else Likeness.NONE


def successor(key: str) -> str | None:
    """`8` for `7`, and `doc-010` for `doc-009`."""
    stem = key.rstrip("0123456789")
    digits = key[len(stem) :]
    return stem + str(int(digits) + 1).zfill(len(digits)) if 0 < len(digits) < 40 else None
