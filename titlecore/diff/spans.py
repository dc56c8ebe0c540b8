"""Compares the spans that two jobs found in one document."""

from collections.abc import Iterator
from typing import NamedTuple

KEPT, ADDED, REMOVED, MOVED = CHANGES = ("kept", "added", "removed", "moved")


class Span(NamedTuple):
    field: str
    start: int
    end: int
    text: str


def changes(old: list[Span], new: list[Span]) -> Iterator[tuple[str, Span | None, Span | None]]:
    """Every span once, as (change, old, new). A span has moved if one with other bounds overlaps it.

    Where a span was cut in two, the first piece has moved and the second was added. Joining is the reverse.
    """
    kept = set(old) & set(new)
    yield from ((KEPT, each, each) for each in kept)
    gone, come = (sorted(set(spans) - kept, reverse=True) for spans in (old, new))
    while gone and come:
        a, b = gone[-1], come[-1]
        overlap = a.field == b.field and a.start < b.end and b.start < a.end
        if overlap and (a.start, a.end) != (b.start, b.end):
            yield MOVED, gone.pop(), come.pop()
        elif (a.field, a.end) <= (b.field, b.end):
            yield REMOVED, gone.pop(), None
        else:
            yield ADDED, None, come.pop()
    yield from ((REMOVED, each, None) for each in gone)
    yield from ((ADDED, None, each) for each in come)
