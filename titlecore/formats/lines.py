"""The lines of a text, which can be looked ahead through without limit and in bounded memory."""

import io
import pickle
import re
import tempfile
from collections import deque
from collections.abc import Iterator

from titlecore.formats.input_file import InputFile
from titlecore.formats.streams import BLOCK_BYTES, until_fault

_BLOCKS_IN_MEMORY = 16
_KEPT = 1 << 12
_UNQUOTED_RUN = re.compile(r'([^"]{64})[^"]+([^"]{64})')


class Abridged(str):
    """Stands for a line that is too long to hold. It opens and closes quoted cells as that line does."""


def line_blocks(infile: InputFile) -> Iterator[list[str]]:
    """The file's lines, less their ends, in lists that are never empty."""
    parts: list[str] = []  # Of the line that is not yet whole.
    size, kind = 0, str
    for block in infile.text():
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = kind("".join([*parts, lines[0]]))
            parts, size, kind = [], 0, str
            yield lines
        parts.append(rest)
        size += len(rest)
        if size > 4 * _KEPT and (size > infile.limit or kind is Abridged):
            parts = [_abridged("".join(parts))]
            size, kind = len(parts[0]), Abridged
    if (last := "".join(parts)).strip("\x1a"):
        yield [kind(last)]


class Lines(Iterator[str]):
    """A file's lines, up to its end or its fault.

    `now` holds the next few. `number` is that of the last line taken, from 1.
    """

    def __init__(self, infile: InputFile) -> None:
        self.now: deque[str] = deque()
        self.number = 0
        self._fresh = until_fault(line_blocks(infile))
        self._waiting: deque[int] = deque()  # Where in `_spill` the blocks lie that were seen ahead.
        self._spill = tempfile.SpooledTemporaryFile(_BLOCKS_IN_MEMORY * BLOCK_BYTES)  # noqa: SIM115
        self.close = self._spill.close

    def __next__(self) -> str:
        if not self.now:
            self.now.extend(self._loaded(self._waiting.popleft()) if self._waiting else next(self._fresh))
            if not self._waiting:
                self._spill.truncate(0)
        self.number += 1
        return self.now.popleft()

    def ahead(self) -> Iterator[str]:
        """The lines not yet taken. It must not be used after another line is taken, or another look ahead."""
        yield from self.now
        for offset in self._waiting:
            yield from self._loaded(offset)
        for block in self._fresh:
            self._waiting.append(self._spill.seek(0, io.SEEK_END))
            pickle.dump(block, self._spill)
            yield from block

    def _loaded(self, offset: int) -> list[str]:
        self._spill.seek(offset)
        return list(pickle.load(self._spill))


def _abridged(line: str) -> str:
    """Drops doubled quotes and long stretches of text, and then, if need be, an even number of quotes."""
    line = line.replace('""', "")
    line = _UNQUOTED_RUN.sub(r"\1\2", line)
    if len(line) > 2 * _KEPT:
        line = line[:_KEPT] + '"' * (line.count('"', _KEPT, -_KEPT) % 2) + line[-_KEPT:]
    return line
