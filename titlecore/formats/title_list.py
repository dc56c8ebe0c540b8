"""One record a line: a title in a catalogue, otherwise a text. A record's position is its line number."""

from __future__ import annotations

import re
from collections.abc import Iterator

from titlecore.formats import field_names
from titlecore.formats.source import Source
from titlecore.records import Document

# Words that head a column, and are not themselves the names of well-known works.
_HEADING = re.compile("titles?|booktitle|name|标题|標題|书名|書名|题名|題名|片名|歌名")


def numbered_lines(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, numbered from 1. Undecodable bytes are lone surrogates."""
    number, expected = 0, 0
    for offset, line in source.records(source.utf8(), b"\n"):
        gap = offset - expected
        number += 1 + (gap if gap <= source.limit else 1)
        expected = offset + len(line) + 1
        yield number, line.decode("utf-8", "surrogatepass")


def read(source: Source) -> Iterator[Document]:
    first = True
    for number, line in numbered_lines(source):
        if not (title := line.strip().strip("\ufeff\x1a\u200b").strip()):
            continue
        with source.rejecting(number, line):
            if source.role != "catalogue":
                yield source.document(number, None, line)
            elif first and _HEADING.fullmatch(field_names.plain(title)):
                source.skip("header")
            else:
                yield source.document(number, _bare(title), "")
        first = False


def _bare(title: str) -> str:
    inner = title[1:-1]
    return inner.strip() if inner and title[0] + title[-1] == "《》" and "》" not in inner else title
