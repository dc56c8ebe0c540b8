"""Reads the rows of a CSV or TSV file with the `csv` module, and goes on after a wrong quote.

Left to itself, `csv` would then take the lines of a cell for rows, or rows for the lines of a cell. So the
broken row's end is sought here, and each line in it that may have been a row is a reject of its own.
"""

import csv
import itertools
import re
from collections.abc import Iterator

from titlecore.formats.faults import BadRecord, too_large
from titlecore.formats.input_file import InputFile
from titlecore.formats.lines import Abridged, Lines
from titlecore.formats.row_shape import Shape, successor
from titlecore.formats.table import Row, width

_MAX_ROW_LINES = 200_000
_LOOKAHEAD = 64 << 20  # Characters of likely rows through which a closing quote is sought.
_MAX_QUOTED_ROWS = 8  # A search ends after this many likely rows with quotes, which search for themselves.
_LONE_QUOTE = re.compile(r'[^"\t\x01\\]"[^"\t\x01]')
_DOUBLED_QUOTE = re.compile(r'(?:^|[\t\x01])"[^"\t\x01]*+""(?:[^"\t\x01]|"(?:$|[\t\x01]))')
_NEEDED_QUOTES = re.compile(r'(?:^|[\t\x01])"(?:[^"\t\x01,]*+,[^"\t\x01]*+)?"(?:$|[\t\x01])')
_STRAY = "a quote is stray, or is never closed"
# The cells (None if the quoting is wrong), the number of further lines, and whether the row is too large.
_Parsed = tuple[list[str] | None, int, bool]


class Rows:
    """The rows of `lines`, each with the number of its first line. All others are rejected in `infile`."""

    def __init__(self, lines: Lines, shape: Shape, infile: InputFile, *, spaced: bool) -> None:
        self._lines, self._shape, self._infile = lines, shape, infile
        reader = csv.reader((), delimiter=shape.separator, strict=True, skipinitialspace=spaced)
        self._dialect = reader.dialect
        self._last = ""  # The first line of the last row that was read.
        self._searched = 0  # The last line that was searched for the rest of a cell.
        # Tabs are often written with no quoting at all. Below 0, the file has shown more signs of quoting.
        self._plainness = self._plainness_of_head() if shape.separator in "\t\x01" else None

    def __iter__(self) -> Iterator[Row]:
        for line in self._lines:
            number = self._lines.number
            if not line:
                self._infile.skip("empty row")
            elif (cells := self._row(line)) is not None:
                self._last = line
                self._shape.learn(cells)
                yield str(number), cells

    def _row(self, line: str) -> list[str] | None:
        """Takes the other lines of the row that starts with `line`. None if the row was rejected."""
        shape = self._shape
        is_bare = '"' not in line and not self._dialect.skipinitialspace
        cells, more, is_large = self._split(line) if is_bare else self._parsed(line)
        trusts_order = shape.is_numbered
        if self._plainness is not None and '"' in line and self._is_plain(line, cells, more):
            cells, more, is_large = self._split(line)
        elif cells is None or (more and not is_large and width(cells) > shape.count):
            cells, more, trusts_order = self._with_strays_as_text(line), 0, shape.has_keys
        # Even a row without quotes may be the start of a cell, whose opening quote is lost.
        may_go_on = '"' in line or (shape.has_keys and shape.lacks_key(self._line_after(0)))
        if cells is None:
            self._reject_broken(line)
        elif more and self._encloses_rows(line, more):
            self._reject(line, more, "two quotes enclose lines that are numbered as rows")
        elif may_go_on and (rest := self._rest_of_cell(line, cells, more, trusts_order)):
            is_certain = shape.is_settled or self._is_next(more + rest, line)
            self._reject(line, more + rest, _STRAY, in_doubt=not is_certain)
        elif is_large:
            self._reject(line, more, BadRecord(*too_large(self._infile.limit)), in_doubt=False)
        else:
            for _ in range(more):
                next(self._lines)
            return cells
        return None

    def _split(self, line: str) -> _Parsed:
        return line.split(self._shape.separator), 0, type(line) is Abridged

    def _parsed(self, line: str) -> _Parsed:
        """Past the limit, `csv` gets only the lines whose quotes matter, which is enough to find the end."""
        more, is_large, limit = 0, type(line) is Abridged, self._infile.limit

        def feed() -> Iterator[str]:
            nonlocal more, is_large
            yield line + "\n"
            size = len(line)
            for following in self._lines.ahead():
                more += 1
                is_large = is_large or size > limit or more >= _MAX_ROW_LINES or type(following) is Abridged
                if not is_large or '"' in following.replace('""', ""):
                    if (size := size + len(following) + 1) > 2 * limit + _LOOKAHEAD:
                        return
                    yield following + "\n"

        try:
            return next(csv.reader(feed(), self._dialect)), more, is_large
        except csv.Error:
            return None, 0, type(line) is Abridged

    def _with_strays_as_text(self, line: str) -> list[str] | None:
        """The cells of a row of one line, if it has the right number once its stray quotes are text."""
        if len(line) > 1 << 16 or line.count(self._shape.separator) > 500:
            return None
        mark = re.escape(self._shape.separator)
        end = rf" *(?:{mark}|$)"
        # A cell is in quotes, perhaps with spaces after it, or else bare. Inside quotes, \" is tried, then ".
        for is_last, inside in enumerate((r'[^"\\]|\\.|""', rf'[^"]|""|"(?!{end})')):
            found = re.findall(rf'(?:^|{mark})(?: *"((?:{inside})*+)"(?={end}) *|([^{mark}]*))', line)
            unclosed = any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found)
            inner_quotes = not is_last and any(bare[:1] == '"' == bare[-1:] for _, bare in found)
            if len(found) == self._shape.count and not inner_quotes and not unclosed:
                return [bare or quoted.replace('""', '"').replace('\\"', '"') for quoted, bare in found]
        return None

    def _plainness_of_head(self) -> int:
        lines, shape = self._infile.head_text.splitlines(), self._shape
        quoted = [bool(shape.quoted_cell.search(line)) for line in lines[:50] if shape.separator in line]
        # Some writers quote the header, or every text, though nothing in them needs it.
        is_habit = (shape.header and quoted[:1] == [True]) or (len(quoted) > 2 and all(quoted[1:]))
        return sum(map(_plainness, lines)) - 10 * bool(is_habit)

    def _is_plain(self, line: str, cells: list[str] | None, more: int) -> bool:
        """Whether the quotes in a line of tabs are text. `cells` and `more` are what `csv` made of it."""
        shape = self._shape
        assert self._plainness is not None
        if self._plainness > -1000:  # Beyond that the matter is settled, and not worth the time.
            self._plainness += _plainness(line)
        if self._plainness < 0 or line.count(shape.separator) >= shape.count:
            return False
        if not more:
            is_needed = not self._plainness and _NEEDED_QUOTES.search(line)
            return shape.is_full(line) if cells is None else not is_needed
        inside = itertools.islice(self._lines.ahead(), more)
        rows = sum(each.count(shape.separator) == shape.count - 1 for each in inside)
        are_rows = shape.is_full(line) and rows > more / 2 and (shape.count > 1 or self._plainness > 0)
        breaks_order = shape.is_numbered and shape.key(self._line_after(0)) not in self._next_keys(line)
        is_cell = not are_rows or breaks_order or self._is_next(more, line)
        self._plainness -= is_cell
        return not is_cell

    def _line_after(self, passed: int) -> str:
        """The first line that is not empty, after `passed` lines; "" if there is none."""
        now = self._lines.now
        if passed < len(now) and now[passed]:
            return now[passed]
        return next(filter(None, itertools.islice(self._lines.ahead(), passed, None)), "")

    def _is_next(self, passed: int, line: str) -> bool:
        """Whether the key that comes after that of `line` stands after `passed` lines."""
        return self._shape.key(self._line_after(passed)) == successor(self._shape.key(line))

    def _encloses_rows(self, line: str, more: int) -> bool:
        """Whether the numbering runs through a quoted cell and on after it, as it does between two strays."""
        if not self._is_next(0, line) or self._is_next(more, line) or line.startswith('"'):
            return False
        return self._is_next(more, self._line_after(more - 1))

    def _next_keys(self, line: str) -> set[str]:
        """The keys that may follow a broken row, whose own key may be damaged too."""
        shape = self._shape
        key, usual = shape.key(line), successor(shape.key(self._last)) if shape.is_numbered else None
        return (shape.keys_after(key) | shape.keys_after(usual or "") | {usual or key}) - {key}

    def _search(self, passed: int) -> Iterator[tuple[str, bool]]:
        """The lines after `passed` lines, as far as a search goes, and whether each may start a row."""
        characters = quoted_rows = 0
        for line in itertools.islice(self._lines.ahead(), passed, None):
            yield line, (is_row := self._shape.may_start_row(line))
            if is_row:
                characters += len(line) + 16
                quoted_rows += bool(self._shape.opens_cell(line))
                if characters > _LOOKAHEAD or quoted_rows > _MAX_QUOTED_ROWS:
                    return

    def _rest_of_cell(self, line: str, cells: list[str], more: int, trusts_order: bool) -> int:
        """Where a stray quote has closed a cell early, the number of lines that are left of it; else 0.

        Those lines cannot start a row, or they break the numbering, and their quotes are not in pairs.
        """
        shape = self._shape
        breaks_order = trusts_order and shape.opens_cell(line) and not self._is_next(more, line)
        is_whole = len(cells) >= shape.count and shape.may_start_row(self._line_after(more))
        if (is_whole and not breaks_order) or self._lines.number < self._searched or cells == shape.header:
            return 0
        expected = self._next_keys(line)
        passed: list[str] = []  # Only their quotes matter.
        rest, has_rows = 0, False
        for each, is_row in self._search(more):
            if shape.key(each) in expected:
                rest = len(passed) if any(passed[-1:]) else rest
                break
            passed.append(each if '"' in each else "")
            if not has_rows and shape.closes_cell(each):
                rest = len(passed)
            if (has_rows := has_rows or is_row) and not breaks_order:
                break
        self._searched = self._lines.number + more + len(passed) - 1
        return rest if shape.has_strays("\n".join(passed[:rest])) else 0

    def _reject_broken(self, line: str) -> None:
        """Ends the row where the numbering goes on, else at a closing quote, else before a quoted row."""
        shape = self._shape
        if shape.count == 1 and self._infile.role == "catalogue":  # A title has only one line.
            return self._reject(line, 0, _STRAY)
        expected = self._next_keys(line)
        resumed = closed = opened = None
        at = -1
        for at, (each, is_row) in enumerate(self._search(0)):
            if shape.key(each) in expected or shape.is_header(each):
                if closed == at:
                    return self._reject(line, at, _STRAY, in_doubt=False)
                resumed = at if resumed is None else resumed  # Unless a closing quote shows a better place.
            if shape.closes_cell(each):
                closed = at + 1
            elif is_row and shape.opens_cell(each):
                opened = at if opened is None else opened
                if resumed is not None or not shape.is_numbered:
                    break
        if ends := [end for end in (resumed, closed, opened) if end is not None]:
            return self._reject(line, ends[0], _STRAY)
        self._infile.log.truncated |= not self._line_after(at + 1)
        return self._reject(line, at + 1, "a quote is never closed, or the file is cut short in a cell")

    def _reject(self, line: str, more: int, fault: BadRecord | str, *, in_doubt: bool = True) -> None:
        """Rejects the row of `line` and `more` further lines; if `in_doubt`, also each that may be a row."""
        number, shape = self._lines.number, self._shape
        fault = BadRecord("bad quoting", fault) if isinstance(fault, str) else fault
        if more:
            fault.detail += f"; lines {number} to {number + more} are not read"
        self._infile.reject(number, fault, line)
        doubt = BadRecord("bad quoting", f"it is a row, or part of the broken cell on line {number}")
        for _ in range(more):
            line = next(self._lines)
            is_possible = shape.may_start_row(line) or (shape.is_full(line) and not shape.is_settled)
            if in_doubt and line.strip() and is_possible:
                self._infile.reject(self._lines.number, doubt, line)


def _plainness(line: str) -> int:
    """A writer that quotes leaves no lone quote in a cell. A doubled quote is rarer, so it weighs more."""
    return -10 if _DOUBLED_QUOTE.search(line) else 1 if _LONE_QUOTE.search(line) else 0
