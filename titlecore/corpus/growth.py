"""Reading only what has been appended to a file.

Plain JSON Lines are read from the byte at which the new records start. Any other file has to be parsed from
its beginning, and the records that were read before are passed over.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from titlecore.corpus.content import RECORD_ENDS, AsListed, Content, read_content
from titlecore.corpus.splits import Slice
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Reject
from titlecore.storage import FileSystem

_LOOK_BACK = 1 << 16
_FRAMED = ("avro", "marc", "warc")  # A record of theirs that is cut short is always a reject.


def tail(
    whole: Slice, old: Content, counters: Mapping[str, int], options: ReadOptions, files: FileSystem
) -> Slice:
    """What is left to read of a file that begins with `old`, whose reading gave `counters`.

    It starts before `old.size` if the last line was still being written, and was therefore rejected. Where
    the last record itself has grown, it is the whole file.
    """
    if old.is_partial:
        return whole
    joint = read_content(whole.file, old.size - 1, 2, files)
    if old.format == "jsonl" and reading.is_splittable(whole.path, options, role=whole.role, files=files):
        if joint.startswith(b"\n"):
            return replace(whole, start=old.size)
        start = _line_start(whole, old.size, files)
        was, now = (_records(whole, start, size, options, files) for size in (old.size, whole.size))
        if was == now:
            return replace(whole, start=old.size)
        return replace(whole, start=start) if was in ((0, 0), (0, 1)) else whole
    # In UTF-16, which zeros give away, the byte of a line end may be half of any character.
    is_wide = b"\0" in read_content(whole.file, 0, _LOOK_BACK, files)
    is_at_an_end = old.format in _FRAMED or (any(byte in RECORD_ENDS for byte in joint) and not is_wide)
    return replace(whole, before=dict(counters)) if is_at_an_end else whole


def is_being_written(part: Slice, files: FileSystem) -> bool:
    """Whether `part` is the tail of a log that ends in the middle of a line."""
    return part.start > 0 and files.read_range(part.path, part.size - 1, 1) != b"\n"


def _line_start(whole: Slice, end: int, files: FileSystem) -> int:
    for stop in range(end, 0, -_LOOK_BACK):
        start = max(stop - _LOOK_BACK, 0)
        if (found := files.read_range(whole.path, start, stop - start).rfind(b"\n")) >= 0:
            return start + found + 1
    return 0


def _records(whole: Slice, start: int, size: int, options: ReadOptions, files: FileSystem) -> tuple[int, int]:
    """The documents and the rejects of the line at `start`, had the file `size` bytes."""
    log, view = reading.ReadLog(), AsListed(replace(whole.file, size=size), files)
    line = reading.Piece(whole.path, start, start + 1)
    documents = sum(1 for _ in reading.read(line, options, log, role=whole.role, files=view))
    return documents, log.rejected.total()


class EarlierRecords:
    """Passes over the records that `counters` count, and checks that the file still begins with them.

    It need not: a last cell whose quote was open, for example, is no reject any more.
    """

    def __init__(self, counters: Mapping[str, int], on_later_reject: Callable[[Reject], None]) -> None:
        self._documents, self._characters = counters["documents"], counters["characters"]
        self._rejects = sum(n for name, n in counters.items() if name.startswith("rejected"))
        self._on_later_reject = on_later_reject
        self._are_documents_passed = False

    def on_reject(self, reject: Reject) -> None:
        self._rejects -= 1
        if self._rejects < 0 and self._are_documents_passed:
            self._on_later_reject(reject)

    def passed_over(self, documents: Iterator[Document]) -> Iterator[Document] | None:
        """The later documents; None, with nothing yet reported, if the earlier records differ."""
        count = characters = 0
        for document in itertools.islice(documents, self._documents):
            count, characters = count + 1, characters + len(document.text)
        if (count, characters) != (self._documents, self._characters) or self._rejects < 0:
            return None
        self._are_documents_passed = True
        first = list(itertools.islice(documents, 1))
        return None if self._rejects > 0 else itertools.chain(first, documents)
