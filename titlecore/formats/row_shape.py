"""Judges whether a line could start a row of a table, by the table's first sound rows."""

import re

from titlecore.formats import field_names

_MIN_EXAMPLES, _MAX_EXAMPLES = 5, 50
_MAX_STEP = 50
_is_key = re.compile(r"[!-~]{1,200}").fullmatch  # ASCII without spaces, as prose seldom is.


class Shape:
    """A row's key is its first cell. A table is numbered if its keys rise in small steps."""

    def __init__(self, header: list[str], count: int, separator: str, id_field: str | None) -> None:
        ids = [field_names.find(header, id_field)] if id_field else field_names.candidates(header, "id")
        self.header = header
        self.count = self._fewest = count
        self.separator = separator
        self.has_keys = self._has_ids = count > 1 and bool(header) and header[0] in ids
        self.is_numbered = False
        self.is_settled = False  # There are enough examples to say of a line that it is no row.
        mark = re.escape(separator)
        self.opens_cell = re.compile(rf'(?:^|{mark}) *"').search
        self.quoted_cell = re.compile(rf'(?<![^{mark}\n ])"(?:[^"]++|"")*+"(?![^{mark}\n])')
        self._open_end = re.compile(rf'(?:^(?!"(?:{mark}|$))|{mark}) *"(?:[^"]++|"")*+$')
        self._later_open_end = re.compile(rf'{mark} *"(?:[^"]++|"")++\Z')
        self._closing = re.compile(rf'" *(?:{mark}|$)')
        self._keys: list[str] = []
        self._steps: list[int] = []

    def learn(self, cells: list[str]) -> None:
        keys = self._keys
        if cells == self.header:  # The rows above it were captions.
            self._keys, self._steps, self._fewest, self.has_keys = [], [], self.count, self._has_ids
        elif len(keys) < _MAX_EXAMPLES and self.count > 1 and any(cells):
            keys.append(cells[0].strip(' "'))
            self._steps += [_step(*keys[-2:])] if len(keys) > 1 else []
            self._fewest = min(self._fewest, max(len(cells), 2))
            self.is_settled = len(keys) >= _MIN_EXAMPLES
            is_counter = self.is_settled and all(key[-1:].isdigit() for key in keys)
            self.has_keys = (self._has_ids or is_counter) and all(map(_is_key, keys))
            self.is_numbered = (
                self.has_keys and self.is_settled and self._steps.count(0) <= len(self._steps) / 5
            )

    def key(self, line: str) -> str:
        key, separator, _ = line.partition(self.separator)
        return key.strip(' "') if separator else ""

    def keys_after(self, key: str) -> set[str]:
        """The keys that the next row could have, going by the gaps seen so far."""
        steps = range(1, max([1, *self._steps]) + 1)
        return {after for step in steps if (after := successor(key, step))}

    def is_header(self, line: str) -> bool:
        return line.replace('"', "").split(self.separator) == self.header

    def is_full(self, line: str) -> bool:
        return line.count(self.separator) >= self.count - 1

    def lacks_key(self, line: str) -> bool:
        key = line.partition(self.separator)[0].strip(' "')
        return self.has_keys and bool(key) and not _is_key(key)

    def may_start_row(self, line: str) -> bool:
        """It needs enough cells, unless it leaves a quoted one open, after which more may follow."""
        has_cells = line.count(self.separator) >= self._fewest - 1
        return (has_cells or bool(self._open_end.search(line))) and not self.lacks_key(line)

    def closes_cell(self, line: str) -> bool:
        """Whether the line ends a quoted cell that it did not start."""
        return '"' in line and bool(self._closing.search(self.quoted_cell.sub("", line)))

    def has_strays(self, lines: str) -> bool:
        """Whether any quote is left besides those of quoted cells, of which the last may be open."""
        return '"' in self._later_open_end.sub("", self.quoted_cell.sub("", lines))


def _step(key: str, after: str) -> int:
    """By how much the number in a key rose; 0 if it did not, or by too much to tell anything."""
    return next((step for step in range(1, _MAX_STEP + 1) if successor(key, step) == after), 0)


def successor(key: str, step: int = 1) -> str | None:
    """`8` for `7`, and `doc-010` for `doc-009`."""
    stem = key.rstrip("0123456789")
    digits = key[len(stem) :]
    return stem + str(int(digits) + step).zfill(len(digits)) if 0 < len(digits) < 40 else None
