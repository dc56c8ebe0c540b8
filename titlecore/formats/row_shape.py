"""Judges whether a line could start a row of a table, by the sound rows before it."""

from __future__ import annotations

import enum
import re

from titlecore.formats import field_names
from titlecore.formats.table import width

_MIN_EXAMPLES, _MAX_EXAMPLES = 5, 50
_MAX_MISSES = 8
_MAX_STEP = 50
is_key = re.compile(r"[!-~]{1,200}").fullmatch  # ASCII without spaces, as prose seldom is.


class Likeness(enum.Enum):
    """How well a line would do as the start of a row."""

    NONE = "it has too few cells, or no key where every row has one"
    POSSIBLE = "it has the form of a row"
    NEXT = "its key is the next in the numbering, or it is the header"


class Shape:
    """What a table's first sound rows have in common. A row's key is its first cell.

    Any other cell may stand on a later line of its row, and so shows nothing about where a row starts.
    """

    def __init__(self, header: list[str], count: int, id_field: str | None) -> None:
        self.header = header
        ids = [field_names.find(header, id_field)] if id_field else field_names.candidates(header, "id")
        self._is_id = bool(header) and header[0] in ids
        self._count = self._fewest = count
        self._keys: list[str] = []
        self._is_first_one_line = count > 1  # No example has a line break in its first cell.
        self._steps: list[int] = []
        self._misses = 0
        self.is_learning = True
        self.is_settled = False  # There are enough examples to say of a line that it is no row.
        self.has_keys = self.is_numbered = False

    def learn(self, cells: list[str]) -> None:
        if cells == self.header:
            self._keys, self._steps, self._fewest = [], [], self._count  # The rows above it were captions.
        elif width(cells):
            self._keys.append(self.key(cells))
            self._is_first_one_line &= "\n" not in cells[0]
            self._fewest = min(self._fewest, max(len(cells), 2))
        keys = self._keys
        self.is_learning = len(keys) < _MAX_EXAMPLES
        self.has_keys = len(keys) >= (1 if self._is_id else _MIN_EXAMPLES) and all(
            is_key(key) and (self._is_id or key[-1].isdigit()) for key in keys
        )
        if len(keys) > 1 and width(cells):
            self._steps.append(_step(keys[-2], keys[-1]))
        self.is_settled = len(keys) >= _MIN_EXAMPLES
        is_steady = self._steps.count(1) >= 0.8 * len(self._steps)
        self.is_numbered = self.has_keys and self.is_settled and is_steady

    def guess_from(self, cells: list[str]) -> None:
        """Where a table's first row is in doubt, its own key is the only example."""
        if not self._keys:
            self.has_keys = self._is_id and cells != self.header and bool(is_key(self.key(cells)))

    def keys_soon_after(self, key: str) -> set[str]:
        """Where the keys rise with gaps, those that such a gap could lead to."""
        is_rising = self.has_keys and self.is_settled and all(self._steps)
        steps = range(1, max(self._steps) + 1 if is_rising else 1)
        return {after for step in steps if (after := successor(key, step))}

    def note_order(self, is_kept: bool) -> None:
        """A numbering that fails several times in a row has ended."""
        self._misses = 0 if is_kept else self._misses + 1
        if self._misses > _MAX_MISSES:
            self.is_numbered = False

    def key(self, cells: list[str]) -> str:
        return cells[0].strip(' "') if self._count > 1 and cells else ""

    def likeness(self, cells: list[str], expected: set[str], *, is_open: bool) -> Likeness:
        """If `is_open`, the last cell goes on in later lines, and more cells may follow it."""
        key = self.key(cells)
        if (len(cells) > 1 and key in expected) or cells == self.header:
            return Likeness.NEXT
        if self.has_keys and key and not is_key(key):
            return Likeness.NONE
        if is_open and len(cells) == 1 and self._is_first_one_line and self.is_settled:
            return Likeness.NONE
        return Likeness.POSSIBLE if is_open or len(cells) >= self._fewest else Likeness.NONE


def _step(key: str, after: str) -> int:
    """By how much the number in a key rose; 0 if it did not, or by too much to tell anything."""
    return next((step for step in range(1, _MAX_STEP + 1) if successor(key, step) == after), 0)


def successor(key: str, step: int = 1) -> str | None:
    """`8` for `7`, and `doc-010` for `doc-009`."""
    stem = key.rstrip("0123456789")
    digits = key[len(stem) :]
    return stem + str(int(digits) + step).zfill(len(digits)) if 0 < len(digits) < 40 else None
