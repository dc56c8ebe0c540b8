"""One record a line: a title in a catalogue, otherwise a text. A record's position is its line number."""

import itertools
import re
from collections.abc import Iterator

from titlecore.formats import field_names
from titlecore.formats.input_file import InputFile
from titlecore.formats.lines import Abridged, line_blocks
from titlecore.records import Document

# Words that head a column, and are not themselves the names of well-known works.
_HEADING = re.compile("titles?|booktitle|name|标题|標題|书名|書名|题名|題名|片名|歌名")


def numbered_lines(infile: InputFile) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, numbered from 1. Undecodable bytes are lone surrogates."""
    for number, line in enumerate(itertools.chain.from_iterable(line_blocks(infile)), 1):
        if type(line) is Abridged or len(line.encode("utf-8", "surrogatepass")) > infile.limit:
            infile.reject_too_large(number, line)
        elif line:
            yield number, line


def read(infile: InputFile) -> Iterator[Document]:
    first = True
    for number, line in numbered_lines(infile):
        if not (title := line.strip().strip("\ufeff\x1a\u200b").strip()):
            continue
        with infile.rejecting(number, line):
            if infile.role != "catalogue":
                yield infile.document(number, None, line)
            elif first and _HEADING.fullmatch(field_names.plain(title)):
                infile.skip("header")
            else:
                yield infile.document(number, _bare(title), "")
        first = False


def _bare(title: str) -> str:
    inner = title[1:-1]
    return inner.strip() if inner and title[0] + title[-1] == "《》" and "》" not in inner else title
