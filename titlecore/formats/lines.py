"""The lines of a text, which can be looked ahead through without limit and in bounded memory."""

from __future__ import annotations

import io
import itertools
import pickle
import re
import tempfile
from collections import deque
from collections.abc import Iterator

from titlecore.formats.faults import BadFile
from titlecore.formats.streams import BLOCK_BYTES

_BLOCKS_IN_MEMORY = 16
_KEPT = 1 << 12
_UNQUOTED_RUN = re.compile(r'([^"]{64})[^"]+([^"]{64})')


class Abridged(str):
    """Stands for a line that is too long to hold. It opens and closes quoted cells as that line does."""


class Lines:
    """`now` holds the next lines, less their ends. `number` is that of the last line taken, from 1.

    A fault of the text is kept in `fault`, and the lines end before it.
    """

    def __init__(self, text: Iterator[str], longest: int) -> None:
        self.now: deque[str] = deque()
        self.number = 0
        self.fault: BadFile | None = None
        self._fresh = self._blocks(text, max(longest, 4 * _KEPT))
        self._waiting: deque[int] = deque()  # Where in `_spill` the blocks lie that were seen ahead.
        self._spill = tempfile.SpooledTemporaryFile(_BLOCKS_IN_MEMORY * BLOCK_BYTES)  # noqa: SIM115
        self.close = self._spill.close

    def refill(self) -> bool:
        """Makes `now` hold a line. False at the end."""
        if not self.now:
            self.now.extend(self._loaded(self._waiting.popleft()) if self._waiting else next(self._fresh, ()))
            if not self._waiting:
                self._spill.truncate(0)
        return bool(self.now)

    def take(self) -> str:
        self.refill()
        self.number += 1
        return self.now.popleft()

    def ahead(self) -> Iterator[str]:
        """The lines not yet taken. It must not be used after the next `take` or `refill`."""
        yield from self.now
        for index in itertools.count():
            if index < len(self._waiting):
                yield from self._loaded(self._waiting[index])
            elif block := next(self._fresh, None):
                self._waiting.append(self._spill.seek(0, io.SEEK_END))
                pickle.dump(block, self._spill)
                yield from block
            else:
                return

    def _loaded(self, offset: int) -> list[str]:
        self._spill.seek(offset)
        return list(pickle.load(self._spill))

    def _blocks(self, text: Iterator[str], longest: int) -> Iterator[list[str]]:
        """Lists of whole lines, none of them empty lists."""
        parts: list[str] = []  # Of the line that is not yet whole.
        size, kind = 0, str
        try:
            for block in text:
                *lines, rest = block.split("\n")
                if lines:
                    lines[0] = kind("".join([*parts, lines[0]]))
                    parts, size, kind = [], 0, str
                    yield lines
                parts.append(rest)
                size += len(rest)
                if size > (longest if kind is str else 4 * _KEPT):
                    parts = [_abridged("".join(parts))]
                    size, kind = len(parts[0]), Abridged
        except BadFile as fault:
            self.fault = fault
            return
        if (last := "".join(parts)).strip("\x1a"):
            yield [kind(last)]


def _abridged(line: str) -> str:
    """Drops doubled quotes and long stretches of text, and then, if need be, an even number of quotes."""
    line = line.replace('""', "")
    line = _UNQUOTED_RUN.sub(r"\1\2", line)
    if len(line) > 2 * _KEPT:
        line = line[:_KEPT] + '"' * (line.count('"', _KEPT, -_KEPT) % 2) + line[-_KEPT:]
    return line
