"""Finds where each row of a CSV or TSV file ends, also where its quotes are wrong.

The `csv` module reads every row. Where a quote is stray or unclosed, the lines that follow may be rows or
the inside of a cell, and they are weighed against the sound rows before them. A line becomes a row only on
evidence. A line that may have been a row is a reject of its own, so the counts show what is at stake.
"""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from titlecore.formats.faults import BadRecord, too_large
from titlecore.formats.lines import Abridged, Lines
from titlecore.formats.row_shape import Likeness, Shape, is_key, successor
from titlecore.formats.source import Source
from titlecore.formats.table import Row, width

_MAX_ROW_LINES = 200_000
_LOOKAHEAD = 64 << 20  # Characters searched for a closing quote, once a reading without one is at hand.
_LINE_COST = 16  # What a line counts for in that search, besides its characters.
_MAX_QUOTED_ROWS = 4  # A search ends after this many rows with quotes, which will search for themselves.
_QUOTING_WEIGHT = 10  # Stray quotes turn up in quoted files far more often than doubled ones in plain files.
_LONE_QUOTE = re.compile(r'[^"\t\x01\\]"[^"\t\x01]')
_DOUBLED_QUOTE = re.compile(r'(?:^|[\t\x01])"[^"\t\x01]*+""[^"\t\x01]')
_NOT_DOUBLED = "a quoted cell holds a quote that is not doubled"
_NEVER_CLOSED = "a quote is stray, or is never closed"


@dataclass(slots=True)
class _Survey:
    """Places at which a broken row may end, each as the number of lines after its first, best first."""

    confirmed: int | None = None  # A quote closes a cell, and the numbering goes on after it.
    resumed: int | None = None  # The numbering goes on.
    closed: int | None = None  # After the last quote that closes a cell which its line did not open.
    perhaps_closed: int | None = None  # After the last quote that could do that, but has a partner.
    opened: int | None = None  # Before the first likely row that has a quoted cell of its own.
    end: int = 0  # Where the search stopped.
    first_row: int | None = None  # Before the first line that has the form of a row.
    reached_end: bool = False


class Rows:
    """The rows of `lines`, each with the number of its first line. All others are rejected in `source`."""

    def __init__(
        self, lines: Lines, separator: str, header: list[str], count: int, spaced: bool, source: Source
    ) -> None:
        self._lines = lines
        self._separator = separator
        self._count = count
        self._spaced = spaced
        self._source = source
        self._shape = Shape(header, count, source.options.id_field)
        self._last: list[str] = []  # The last row that was read.
        self._searched = 0  # The last line of a search for a closing quote that showed a row to be whole.
        self._strict = csv.reader((), delimiter=separator, strict=True, skipinitialspace=spaced).dialect
        mark = re.escape(separator)
        self._opening = re.compile(rf'(?:^|{mark}) *"')
        self._closing = re.compile(rf'" *(?:{mark}|$)')
        self._quoted = re.compile(rf'(?<![^{mark}\n ])"(?:[^"]++|"")*+"(?![^{mark}\n])')
        # Tabs are often written with no quoting at all. Above 0, the file has shown more signs of that
        # than of quoting; below 0, fewer.
        self._may_be_plain = separator in "\t\x01"
        self._plainness = self._plainness_of_head() if self._may_be_plain else 0

    def __iter__(self) -> Iterator[Row]:
        lines, separator, shape, spaced = self._lines, self._separator, self._shape, self._spaced
        while (is_read := bool(lines.now)) or lines.refill():
            if not is_read and len(lines.now) > 1 << 12 and not any(lines.now):
                lines.number += len(lines.now)
                self._source.log.skipped["empty row"] += len(lines.now)
                lines.now.clear()
                continue
            line = lines.take()
            number = lines.number
            cells: list[str] | None
            if '"' in line or type(line) is Abridged:
                if (cells := self._quoted_row(line)) is None:
                    continue
            else:
                cells = line.split(separator)
                if spaced:
                    cells = [cell.lstrip(" ") for cell in cells]
                if shape.has_keys and (rest := self._rest_of_bare_cell(cells)):
                    self._reject(line, rest, "a cell of several lines has no opening quote")
                    continue
            if line:
                self._last = cells
                if shape.is_learning:
                    shape.learn(cells)
            yield str(number), cells
        if lines.fault:
            raise lines.fault

    def _quoted_row(self, line: str) -> list[str] | None:
        """Takes the other lines of the row that starts with `line`. None if the row was rejected."""
        if not self._shape.is_settled:
            self._shape.guess_from(self._cells(line))
        if self._may_be_plain and self._is_plain_row(line):
            return line.split(self._separator)
        cells, more, is_large = self._strictly(line)
        if cells is None or (more and not is_large and len(cells) > self._count < width(cells)):
            return self._broken_row(line)
        if more and type(line) is not Abridged and self._holds_rows(line, cells, more):
            if self._seems_plain or len(cells) != self._count:
                return self._broken_row(line)
            self._reject(line, more, "two quotes enclose lines that are numbered as rows")
            return None
        is_usual = self._shape.is_settled and len(cells) >= self._count and self._goes_on(cells, more)
        if not is_usual and (rest := self._rest_of_cell(cells, more)):
            self._reject(line, more + rest, _NOT_DOUBLED, in_doubt=not self._shape.is_settled)
        elif is_large:
            self._reject(line, more, BadRecord(*too_large(self._source.limit)), in_doubt=False)
        else:
            self._plainness -= more > 0
            for _ in range(more):
                self._lines.take()
            return cells
        return None

    def _strictly(self, line: str) -> tuple[list[str] | None, int, bool]:
        """The cells (None if the quoting is wrong), the further lines used, and whether the row is too large.

        Past the limit, `csv` is given only the quotes that matter, which is enough to find the row's end.
        """
        more, is_large = 0, type(line) is Abridged
        limit = self._source.limit
        if line.count('"') % 2 == 0:  # The row most likely has one line, which needs no looking ahead.
            try:
                return next(csv.reader((line,), self._strict), []), 0, is_large
            except csv.Error:
                pass

        def feed() -> Iterator[str]:
            nonlocal more, is_large
            yield line + "\n"
            size, since = len(line), 0
            for following in self._lines.ahead():
                more += 1
                size += len(following) + 1
                is_large = is_large or size > limit or more >= _MAX_ROW_LINES or type(following) is Abridged
                if not is_large:
                    yield following + "\n"
                elif '"' in following.replace('""', ""):
                    since += len(following)
                    if since > max(2 * limit, _LOOKAHEAD):
                        return
                    yield following + "\n"

        try:
            cells = next(csv.reader(feed(), self._strict))
        except csv.Error:
            return None, 0, False
        return cells, more, is_large

    @property
    def _seems_plain(self) -> bool:
        return self._may_be_plain and self._plainness >= (1 if self._count == 1 else 0)

    def _plainness_of_head(self) -> int:
        lines = self._source.head_text.splitlines()
        early = [line for line in lines[:50] if self._separator in line]
        quoted = [bool(self._quoted.search(line)) for line in early]
        # Some writers quote the header, or every text, though nothing in them needs it.
        is_habit = (self._shape.header and quoted[:1] == [True]) or (len(quoted) > 2 and all(quoted[1:]))
        return sum(_plainness(line) for line in lines if '"' in line) - _QUOTING_WEIGHT * bool(is_habit)

    def _is_plain_row(self, line: str) -> bool:
        """Whether the quotes of a line of tabs are mere characters, as far as it and the next line show."""
        if self._plainness < -100 * _QUOTING_WEIGHT or type(line) is Abridged:
            return False
        self._plainness += _plainness(line)
        cells = line.split(self._separator)
        if self._plainness < 0 or len(cells) > self._count:
            return False
        opened = [cell for cell in cells if cell.startswith('"')]
        if all(cell.endswith('"') and cell.count('"') == 2 for cell in opened):
            # Writers that quote only where they must also quote commas (Excel) and empty strings.
            is_plain = self._plainness > 0 or not any("," in cell or cell == '""' for cell in opened)
            return is_plain and (not opened or self._goes_on(cells, 0) or not self._rest_of_cell(cells, 0))
        return self._plainness > 0 and len(cells) == self._count > 1 and self._goes_on(cells, 0)

    def _likeness(self, line: str, expected: set[str]) -> Likeness:
        if '"' not in line:
            return self._shape.likeness(line.split(self._separator), expected, is_open=False)
        return self._shape.likeness(self._cells(line), expected, is_open=self._leaves_open(line))

    def _cells(self, line: str) -> list[str]:
        """The cells of one line alone, whatever its quotes."""
        cells = line.split(self._separator)
        if len(cells) == self._count:
            return cells
        return next(csv.reader((line,), self._strict, strict=False), [])

    def _leaves_open(self, line: str) -> bool:
        """Whether the line starts a quoted cell that it does not end."""
        if line.count('"') % 2 == 0 or line == '"' or line.startswith('"' + self._separator):
            return False
        return bool(self._opening.search(line)) and (
            next(csv.reader((line + "\n",), self._strict, strict=False))[-1].endswith("\n")
        )

    def _expected(self, cells: list[str]) -> set[str]:
        """The keys that could follow a row. A broken row may lie outside the numbering."""
        rows = (cells, self._last) if self._shape.is_numbered else (cells,)
        keys = [self._shape.key(row) for row in rows]
        return {after for key in keys if (after := successor(key))} - {keys[0]}

    def _line_after(self, passed: int) -> str | None:
        """The first line that is not empty, after `passed` lines."""
        now = self._lines.now
        if passed < len(now) and now[passed]:
            return now[passed]
        return next(filter(None, itertools.islice(self._lines.ahead(), passed, None)), None)

    def _goes_on(self, cells: list[str], passed: int) -> bool:
        """Whether the file ends after `passed` lines, or has there the row that should follow `cells`."""
        if (line := self._line_after(passed)) is None:
            return True
        shape, separator = self._shape, self._separator
        if not shape.has_keys and line.count(separator) >= self._count - 1:
            return True
        if not shape.is_numbered:
            return self._likeness(line, set()) is not Likeness.NONE
        is_kept = line.partition(separator)[0].strip(' "') == successor(shape.key(cells))
        is_kept = is_kept or self._likeness(line, self._expected(cells)) is Likeness.NEXT
        shape.note_order(is_kept)
        return is_kept

    def _is_next(self, passed: int, cells: list[str]) -> bool:
        line = self._line_after(passed)
        return line is not None and self._likeness(line, self._expected(cells)) is Likeness.NEXT

    def _holds_rows(self, line: str, cells: list[str], more: int) -> bool:
        """Whether a row that is rightly quoted over `more` further lines is rather two stray quotes."""
        if not self._seems_plain and (self._line_after(0) or "").count(self._separator) < self._count - 1:
            return False
        first = self._cells(line)
        is_next = self._is_next(0, first)
        if not (is_next or self._seems_plain) or self._is_next(more, first):
            return False
        balance, last = 0, line
        for last in filter(None, itertools.islice(self._lines.ahead(), more)):
            is_full = last.count(self._separator) >= self._count - 1
            balance += 1 if is_full and self._likeness(last, set()) is not Likeness.NONE else -1
        if balance <= 0:
            return False
        if self._seems_plain:
            is_last = self._shape.is_numbered and self._line_after(more) is None
            is_in_order = self._plainness > 0 or not is_last
            return is_next or (is_in_order and line.count(self._separator) == self._count - 1)
        if line.startswith('"') and not last.startswith('"'):  # Its writer quotes keys, and this is none.
            return False
        return len(cells) != self._count or self._is_next(more, self._cells(last))

    def _rest_of_bare_cell(self, cells: list[str]) -> int:
        """As `_rest_of_cell`, after a row without quotes."""
        after = self._line_after(0) if cells[0] else None
        if after is None or is_key(after.partition(self._separator)[0]) or not is_key(cells[0]):
            return 0
        return self._rest_of_cell(cells, 0, by_numbering=False)

    def _rest_of_cell(self, cells: list[str], more: int, *, by_numbering: bool = True) -> int:
        """Where a stray quote has closed a cell early, the number of lines that are left of it; else 0.

        Those lines are no rows, or break the numbering, and they leave a quote over.
        """
        shape, expected = self._shape, self._expected(cells)
        if self._last and all(
            shape.likeness(row, set(), is_open=False) is Likeness.NONE for row in (cells, self._last)
        ):
            return 0  # The rows have changed their form.
        by_numbering = by_numbering and (shape.is_numbered or (shape.has_keys and not shape.is_settled))
        passed: list[str] = []  # Only their quotes matter.
        size = quoted_rows = foreign = 0  # The first `foreign` lines lack the form of a row.
        for line in itertools.islice(self._lines.ahead(), more, None):
            likeness = self._likeness(line, expected) if line else Likeness.NONE
            if likeness is Likeness.NEXT:
                foreign = len(passed)
                break
            # The cell's last line has the form of a row if other cells follow on it.
            is_end = (
                (foreign or len(cells) < self._count) and line.count('"') % 2 and not self._leaves_open(line)
            )
            if (likeness is Likeness.NONE or is_end) and foreign == len(passed):
                foreign += 1
            elif not by_numbering:
                break
            passed.append(line if '"' in line else "")
            size += len(passed[-1] if foreign == len(passed) else line) + _LINE_COST
            quoted_rows += likeness is Likeness.POSSIBLE and '"' in line
            if size > _LOOKAHEAD or quoted_rows > _MAX_QUOTED_ROWS:
                break
        while foreign and not self._closing.search(passed[foreign - 1]):
            foreign -= 1
        before, quote, _ = self._quoted.sub("", "\n".join(passed[:foreign])).partition('"')
        if not quote:
            return 0
        is_opening = before.rstrip(" ")[-1:] in ("", "\n", self._separator) and self._is_sound(more, foreign)
        return 0 if is_opening else foreign

    def _is_sound(self, passed: int, count: int) -> bool:
        """Whether `csv` finds no fault in the rows that start in `count` lines, after `passed` lines."""
        following = itertools.islice(self._lines.ahead(), passed, passed + _MAX_ROW_LINES)
        reader = csv.reader((line + "\n" for line in following), self._strict)
        try:
            return any(reader.line_num >= count for _ in reader)
        except csv.Error:
            return False

    def _broken_row(self, line: str) -> list[str] | None:
        """The line's own cells, if it is a row by itself. Otherwise it is rejected, with all that is its."""
        first = self._cells(line)
        cells = None if type(line) is Abridged else self._loosely(line)
        if self._count == 1 and self._source.role == "catalogue":  # A title has only one line.
            if not cells:
                self._reject(line, 0, _NEVER_CLOSED)
            return cells
        goes_on = self._goes_on(first, 0)
        if cells and self._lines.number < self._searched:
            after = self._line_after(0) or line
            if goes_on or (not self._leaves_open(line) and self._may_be_row(after)):
                return cells
        found = self._survey(first, is_row=bool(cells))
        if found.confirmed is not None:
            self._reject(line, found.confirmed, _NOT_DOUBLED, in_doubt=False)
            return None
        if cells and self._stands_alone(line, found, goes_on=goes_on):
            self._searched = self._lines.number + found.end
            return cells
        places = (found.resumed, found.closed, found.perhaps_closed, found.opened)
        end = next((place for place in places if place is not None), None)
        if end is None and cells and not self._leaves_open(line):
            end = found.first_row
        if end is None and found.reached_end:
            self._source.log.truncated = True
            self._reject(
                line, found.end, "the file is cut short in a quoted cell, or a quote is never closed"
            )
        else:
            is_closed = end is not None and end in (found.closed, found.perhaps_closed)
            self._reject(
                line, found.end if end is None else end, _NOT_DOUBLED if is_closed else _NEVER_CLOSED
            )
        return None

    def _stands_alone(self, line: str, found: _Survey, *, goes_on: bool) -> bool:
        """Whether a line that has all the cells of a row, if its quotes are text, is the whole row."""
        if goes_on:
            return found.closed is None or found.resumed is not None or self._seems_plain
        if found.resumed is not None and (found.closed or found.perhaps_closed):
            return False
        if self._seems_plain and self._plainness > 0:
            return found.closed is None or self._line_after(0) == self._line_after(found.first_row or 0)
        return found.closed is None and found.first_row == 0 and not self._leaves_open(line)

    def _survey(self, first: list[str], *, is_row: bool) -> _Survey:
        """Looks for the end of a broken row. If `is_row`, its first line could be the whole of it."""
        found = _Survey()
        expected, is_numbered = self._expected(first), self._shape.is_numbered
        expected |= self._shape.keys_soon_after(self._shape.key(first))
        reach, quoted_rows = _LOOKAHEAD, 0
        previous = ""  # The last line that is not empty.
        previous_at = -1
        for at, line in enumerate(self._lines.ahead()):
            is_awaited = found.first_row is None or (is_numbered and found.resumed is None)
            if not is_awaited and (is_row or found.closed or (found.resumed, found.opened) != (None, None)):
                reach -= len(line) + _LINE_COST
                if reach < 0:
                    return found
            found.end = at + 1
            if not line.strip():
                continue
            if is_awaited or '"' in line or '"' in previous:
                likeness = self._likeness(line, expected)
                if likeness is Likeness.NEXT:
                    closers = (found.closed, found.perhaps_closed if found.resumed is None else None)
                    if previous_at + 1 in closers:
                        found.confirmed = at
                        return found
                    # The lines of a cell may have a numbering of their own, which passes the table's.
                    before, key = (self._shape.key(self._cells(each)) for each in (previous, line))
                    if is_awaited and (found.first_row is None or key != successor(before)):
                        found.resumed = at
                if likeness is not Likeness.NONE and found.first_row is None:
                    found.first_row = at
                opens = likeness is not Likeness.NONE and bool(self._opening.search(line))
                if opens and found.opened is None:
                    found.opened = at
                quoted_rows += opens
                if is_row and quoted_rows > _MAX_QUOTED_ROWS and not is_awaited:
                    return found
                if opens and self._leaves_open(line):
                    if found.resumed is not None or not is_numbered or quoted_rows > _MAX_QUOTED_ROWS:
                        return found
                elif self._closing.search(line):
                    if line.count('"') % 2 or likeness is Likeness.NONE:
                        found.closed, reach = at + 1, _LOOKAHEAD
                    elif '"' in self._quoted.sub("", line):
                        found.perhaps_closed = at + 1
            previous, previous_at = line, at
        found.reached_end = True
        return found

    def _reject(self, line: str, more: int, fault: BadRecord | str, *, in_doubt: bool = True) -> None:
        """Rejects the row of `line` and `more` further lines; if `in_doubt`, also each that may be a row."""
        number = self._lines.number
        fault = BadRecord("bad quoting", fault) if isinstance(fault, str) else fault
        if more:
            fault.detail += f"; lines {number} to {number + more} are not read"
        self._source.reject(number, fault, line)
        doubt = BadRecord("bad quoting", f"it is a row, or part of the broken cell on line {number}")
        for _ in range(more):
            line = self._lines.take()
            if in_doubt and line.strip() and self._may_be_row(line):
                self._source.reject(self._lines.number, doubt, line)

    def _may_be_row(self, line: str) -> bool:
        if not self._shape.is_settled and line.count(self._separator) >= self._count - 1:
            return True
        return self._likeness(line, set()) is not Likeness.NONE

    def _loosely(self, line: str) -> list[str] | None:
        """The line's cells, where it gives the right number with its stray quotes taken as text."""
        if self._seems_plain and line.count(self._separator) == self._count - 1:
            return line.split(self._separator)
        if len(line) > 1 << 16 or line.count(self._separator) > 500:
            return None
        mark = re.escape(self._separator)
        end = rf" *(?:{mark}|$)"
        # A cell is in quotes, perhaps with spaces after it, or else bare. Inside quotes, \" is tried, then ".
        for is_last, inside in enumerate((r'[^"\\]|\\.|""', rf'[^"]|""|"(?!{end})')):
            found = re.findall(rf'(?:^|{mark})(?: *"((?:{inside})*+)"(?={end}) *|([^{mark}]*))', line)
            unclosed = any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found)
            inner_quotes = not is_last and any(bare[:1] == '"' == bare[-1:] for _, bare in found)
            if len(found) == self._count and not inner_quotes and not unclosed:
                return [bare or quoted.replace('""', '"').replace('\\"', '"') for quoted, bare in found]
        return None


def _plainness(line: str) -> int:
    """A writer that quotes cells leaves no lone quote inside one, and one that does not doubles none."""
    if _DOUBLED_QUOTE.search(line):
        return -_QUOTING_WEIGHT
    return 1 if _LONE_QUOTE.search(line) else 0
