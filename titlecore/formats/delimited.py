"""CSV and TSV, with any usual separator. A row's position is the number of its first line."""

from __future__ import annotations

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator

from titlecore.formats import field_names, table
from titlecore.formats.faults import BadRecord, too_large
from titlecore.formats.source import Source
from titlecore.formats.streams import runs
from titlecore.records import Document

SEPARATORS = ",\t;|\x01，；"
_MAX_ROW_LINES = 200_000
_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?', re.IGNORECASE)  # Excel's own first line.


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [row for row in itertools.islice(rows, table.EARLY_ROWS) if table.width(row)]
    except csv.Error:
        return []


def _fit(lines: list[str], separator: str, named: dict[str, str]) -> tuple[int, bool, float]:
    """The strength of the header that a separator gives, whether it splits rows, and how evenly."""
    rows = _sample(lines, separator)
    if not rows:
        return 0, False, 0.0
    at = table.find_header(rows, named)
    if at is not None and len(rows[at]) > 1:
        return (
            table.header_strength(rows[at], named),
            True,
            sum(len(r) == len(rows[at]) for r in rows) / len(rows),
        )
    count, times = Counter(map(len, rows)).most_common(1)[0]
    return 0, count > 1 and separator.isascii(), times / len(rows) + 0.1 * (separator in "\t\x01")


def looks_like_table(lines: list[str], named: dict[str, str], role: str) -> bool:
    """Without a table's suffix, a file needs a header, columns named by number, or tabs on every line."""
    by_number = any(name.isdecimal() for name in named.values())
    for separator in SEPARATORS:
        if any(separator in line for line in lines[:10]):
            strength, splits, evenness = _fit(lines, separator, named)
            if separator in "，；":  # These stand in all Chinese prose.
                strength = strength if strength > 1 and evenness > 0.9 else 0
            tabbed = separator == "\t" and role == "catalogue" and evenness > 1
            if (strength and (evenness > 0.5 or strength > 1)) or (splits and (by_number or tabbed)):
                return True
    return False


def read(source: Source) -> Iterator[Document]:
    if csv.field_size_limit() < source.limit:
        csv.field_size_limit(min(source.limit, (1 << 31) - 1))
    named = field_names.named(source.options)
    head = re.findall(r"[^\r\n]+(?:\r?\n|\r)?", source.head_text)[:500]
    lines = _Lines(source)
    if stated := _STATED.fullmatch(head[0] if head else ""):
        separator = stated[1]
        next(lines)
    else:
        order = sorted(SEPARATORS, key=lambda each: each != ("\t" if source.format == "tsv" else ","))
        fits = {each: _fit(head, each, named) for each in order}
        separator = max(order, key=lambda each: fits[each] if fits[each][1] else (0, False, 0.0))
    rows = _sample(head, separator)
    at = table.find_header(rows, named)
    count = len(rows[at]) if at is not None else Counter(map(len, rows or [[]])).most_common(1)[0][0]
    full = [line for line in head[:10] if line.count(separator) >= count - 1][:2]
    spaced = (
        separator != "\t" and count > 1 and all(line.count(separator + " ") >= count - 1 for line in full)
    )
    yield from table.documents(_rows(lines, separator, count, spaced, source), source, separator)


class _Lines:
    """Numbered lines, for `csv.reader`. Those of the current row are kept, to be read again if it is bad."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._limit = source.limit
        self._number = self._passed = 0  # The last line given, and the lines too large to give since.
        self._fresh = self._split(source)
        self._again: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []
        self._size = 0

    def _split(self, source: Source) -> Iterator[tuple[int, str]]:
        number, rest = 0, b""
        for _, run in runs(source.utf8(), b"\n", source.limit, self._too_large):
            number += self._passed
            self._passed = 0
            if len(run) > 1 << 12 and not self.taken and not run.strip(b"\n"):
                number += len(run)
                source.log.skipped["empty row"] += len(run)
                continue
            *lines, rest = run.split(b"\n")
            for line in lines:
                number = self._number = number + 1
                yield number, line.decode("utf-8", "surrogatepass") + "\n"
        if rest.strip(b"\x1a"):
            yield number + 1, rest.decode("utf-8", "surrogatepass")

    def _too_large(self, offset: int, start: bytes) -> None:
        self._passed += 1
        self._source.reject_too_large(self._number + self._passed, start)

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        if self._size > self._limit or len(self.taken) > _MAX_ROW_LINES:
            raise csv.Error("field larger than the limit")
        line = self._again.popleft() if self._again else next(self._fresh)
        self.taken.append(line)
        self._size += len(line[1])
        return line[1]

    def begin_row(self) -> None:
        self.taken, self._size = [], 0

    def keep_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))


def _rows(lines: _Lines, separator: str, count: int, spaced: bool, source: Source) -> Iterator[table.Row]:
    """A row with a stray or unclosed quote costs its first line at most: the others are read again."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    while True:
        lines.begin_row()
        try:
            cells = next(reader, None)
            if cells is None:
                return
            if len(lines.taken) == 1 or table.width(cells) <= max(count, 1):
                yield str(lines.taken[0][0]), cells
                continue
            problem = "a quoted cell runs into other rows"
        except csv.Error as error:
            problem = str(error)
        number, line = lines.taken[0]
        if (cells := _loosely(lines, separator, count)) is not None:
            yield str(number), cells
        elif "larger" in problem:
            lines.keep_first()
            source.reject(number, BadRecord(*too_large(source.limit)), line)
        else:
            lines.keep_first()
            source.reject(number, BadRecord("bad quoting", problem), line)


def _loosely(lines: _Lines, separator: str, count: int) -> list[str] | None:
    """The row's first line, where it gives the right number of cells with its stray quotes taken as text."""
    line = lines.taken[0][1].removesuffix("\n")
    if len(line) > 1 << 16 or line.count(separator) > 500:
        return None
    mark = re.escape(separator)
    end = rf" *(?:{mark}|$)"
    # A cell is in quotes, perhaps with spaces after it, or else bare. Inside quotes, \" is tried, then ".
    for is_last, inside in enumerate((r'[^"\\]|\\.|""', rf'[^"]|""|"(?!{end})')):
        found = re.findall(rf'(?:^|{mark})(?: *"((?:{inside})*+)"(?={end}) *|([^{mark}]*))', line)
        unclosed = any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found)
        inner_quotes = not is_last and any(bare[:1] == '"' == bare[-1:] for _, bare in found)
        if len(found) == count and not inner_quotes and (separator == "\t" or not unclosed):
            lines.keep_first()
            return [bare or quoted.replace('""', '"').replace('\\"', '"') for quoted, bare in found]
    return None
