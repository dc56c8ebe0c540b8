"""Tables as plain data, which all printed results share, and their form on a terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any


def table(name: str, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, Any]:
    return {"name": name, "title": title, "columns": list(columns), "rows": [list(row) for row in rows]}


def printable(text: str) -> str:
    """Control characters as escapes, so that a user's text cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(each)[1:-1] if unicodedata.category(each) in ("Cc", "Cs") else each for each in text)


def cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 1e6 else f"{value:.2e}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


def _width(text: str) -> int:
    marks = sum(unicodedata.category(each) in ("Mn", "Me", "Cf") for each in text)
    return len(text) - marks + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def render(shown: dict[str, Any], most_rows: int = 60) -> str:
    rows = shown["rows"][:most_rows]
    lines = [shown["columns"], *([cell(value) for value in row] for row in rows)]
    columns = []
    for i, texts in enumerate(zip(*lines, strict=True)):
        width = max(map(_width, texts))
        numeric = not any(isinstance(row[i], str) for row in rows)
        pads = [" " * (width - _width(text)) for text in texts]
        columns.append([pad + text if numeric else text + pad for text, pad in zip(texts, pads, strict=True)])
    body = ["  " + "  ".join(line).rstrip() for line in zip(*columns, strict=True)] if rows else ["  none"]
    if more := len(shown["rows"]) - len(rows):
        body.append(f"  and {more:,} more; --json has them all")
    return "\n".join([printable(shown["title"]), *body])


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (", ..." if len(names) > 4 else "")
