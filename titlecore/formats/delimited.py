"""CSV and TSV, with any usual separator. A row's position is the number of its first line."""

import contextlib
import csv
import re
import statistics
from collections.abc import Iterator

from titlecore.formats import field_names, table
from titlecore.formats.input_file import InputFile
from titlecore.formats.lines import Lines
from titlecore.formats.quoting import Rows
from titlecore.formats.row_shape import Shape
from titlecore.records import Document

SEPARATORS = ",\t;|\x01，；"
_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?', re.IGNORECASE)  # Excel's own first line.


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    """The first rows. Where a quote is wrong, its line is split at every separator, and hides no others."""
    rows: list[list[str]] = []
    at = 0
    while at < len(lines) and len(rows) < table.EARLY_ROWS:
        reader = csv.reader(lines[at:], delimiter=separator, skipinitialspace=True, strict=True)
        try:
            rows.append(next(reader))
            at += reader.line_num
        except csv.Error:
            if rows and reader.line_num > 1 and table.find_header(rows, {}) is not None:
                break  # The next lines may be the inside of a cell.
            rows.append([cell.strip('" \r\n') for cell in lines[at].split(separator)])
            at += 1
    return [row for row in rows if table.width(row)]


def _fit(lines: list[str], separator: str, named: dict[str, str]) -> tuple[int, bool, float]:
    """The strength of the header that a separator gives, whether it splits rows, and how evenly."""
    rows = _sample(lines, separator)
    if not rows:
        return 0, False, 0.0
    at = table.find_header(rows, named)
    header = rows[at] if at is not None and len(rows[at]) > 1 else []
    count = len(header) or statistics.mode(map(len, rows))
    evenness = sum(len(row) == count for row in rows) / len(rows)
    if header:
        return table.header_strength(header, named), True, evenness
    return 0, count > 1 and separator.isascii(), evenness + 0.1 * (separator in "\t\x01")


def looks_like_table(lines: list[str], infile: InputFile) -> bool:
    """Without a table's suffix, a file needs a header, columns named by number, or tabs on every line."""
    named = field_names.named(infile.options)
    by_number = any(name.isdecimal() for name in named.values())
    for separator in SEPARATORS:
        if any(separator in line for line in lines[:10]):
            strength, splits, evenness = _fit(lines, separator, named)
            if separator in "，；":  # These stand in all Chinese prose.
                strength = strength if strength > 1 and evenness > 0.9 else 0
            tabbed = separator == "\t" and infile.role == "catalogue" and evenness > 1
            if (strength and (evenness > 0.5 or strength > 1)) or (splits and (by_number or tabbed)):
                return True
    return False


def read(infile: InputFile) -> Iterator[Document]:
    csv.field_size_limit((1 << 31) - 1)  # `Rows` bounds a row itself, and has to find a large one's end.
    named = field_names.named(infile.options)
    head = re.findall(r"[^\r\n]+(?:\r?\n|\r)?", infile.head_text)[:500]
    lines = Lines(infile)
    if stated := _STATED.fullmatch(head[0] if head else ""):
        separator = stated[1]
        next(lines, None)
    else:
        order = sorted(SEPARATORS, key=lambda each: each != ("\t" if infile.format == "tsv" else ","))
        fits = {each: _fit(head, each, named) for each in order}
        separator = max(order, key=lambda each: fits[each] if fits[each][1] else (0, False, 0.0))
    rows = _sample(head, separator)
    at = table.find_header(rows, named)
    header = rows[at] if at is not None else []
    count = len(header) or statistics.mode(map(len, rows or [[]]))
    full = [line for line in head[:10] if line.count(separator) >= count - 1][:2]
    has_spaces = all(line.count(separator + " ") >= count - 1 for line in full)
    spaced = has_spaces and separator != "\t" and count > 1
    shape = Shape(header, count, separator, infile.options.id_field)
    with contextlib.closing(lines):
        yield from table.documents(Rows(lines, shape, infile, spaced=spaced), infile, separator)
