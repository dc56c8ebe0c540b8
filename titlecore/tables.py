"""Tables as plain data, which all printed results share, and their form on a terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

MOST_ROWS = 60
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def table(name: str, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, Any]:
    return {"name": name, "title": title, "columns": list(columns), "rows": [list(row) for row in rows]}


def printable(text: str) -> str:
    """Control characters as escapes, so that a user's text cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 1e6 else f"{value:.2e}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


def render(shown: dict[str, Any], most_rows: int = MOST_ROWS) -> str:
    """Plain text, as wide as it needs to be: a cut or folded cell would mislead a reader and break `grep`."""
    from rich.console import Console
    from rich.table import Table

    rows = shown["rows"][:most_rows]
    grid = Table(box=None, padding=(0, 0, 0, 2))
    for i, name in enumerate(shown["columns"]):
        grid.add_column(
            cell(name), justify="left" if any(isinstance(row[i], str) for row in rows) else "right"
        )
    for row in rows:
        grid.add_row(*map(cell, row))
    console = Console(width=sys.maxsize, height=1, markup=False, emoji=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in console.render_lines(grid, pad=False)]
    if more := len(shown["rows"]) - len(rows):
        lines.append(f"  and {more:,} more; --json has them all")
    return "\n".join([printable(shown["title"]), *(lines if rows else ["  none"])])


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (", ..." if len(names) > 4 else "")
