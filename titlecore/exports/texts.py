"""A tag job's spans with the texts that they point into."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from titlecore.corpus.content import holds
from titlecore.corpus.split_reader import Receipt
from titlecore.errors import TitlecoreError
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Row
from titlecore.results import opening
from titlecore.results.job_output import JobOutput
from titlecore.results.ledger import Entry, Ledger
from titlecore.results.parts import read_part
from titlecore.storage import FileInfo, FileSystem, join

_REMEDY = "Run `titlecore tag` again with --with-text --overwrite, which keeps each text in its row"


class Tagged(NamedTuple):
    """One field of a document, and the titles in it."""

    id: str
    source: str
    text: str
    titles: list[Row]


def tagged_texts(output: JobOutput, field: str, left_out: Counter[str]) -> Iterator[Tagged]:
    """Counts in `left_out` what it passes over, by a phrase that can follow a number."""
    options = output.run["options"]
    kept = options["with_text"] or field in options["keep_fields"]
    other = "title" if field == "text" else "text"
    for row in output.rows() if kept else _with_texts(output):
        text, titles = row[field] or "", [title for title in row["titles"] if title["field"] == field]
        for title in titles:
            if text[title["start"] : title["end"]] != title["text"]:
                raise TitlecoreError(
                    f"{row['source']}, document {row['id']}: {title['text']!r} is no longer at "
                    f"[{title['start']}, {title['end']}] of its {field}. {_REMEDY}"
                )
        elsewhere = len(row["titles"]) - len(titles)
        left_out[f"spans in the documents' {other}s, which --field {other} exports"] += elsewhere
        if not text.strip():
            left_out[f"documents without a {field}"] += 1
        elif row.get("reason"):  # It was not tagged, which is not to say that it has no titles.
            left_out["documents that the model could not serve"] += 1
        else:
            yield Tagged(row["id"], row["source"], text, titles)


def _with_texts(output: JobOutput) -> Iterator[Row]:
    """Reads the very slices that each part was made from, so ids need not be unique and nothing is held."""
    folder, options = output.folder, output.run["options"]
    how = ReadOptions(
        **{each.name: options.get(each.name, each.default) for each in dataclasses.fields(ReadOptions)}
    )
    book = opening.read_ledger(folder) or Ledger({})
    parts = {join(folder.path, book.file_name(each)): each for each in book.parts}
    inputs = _Inputs(book, how, folder.files)
    for path in output.parts:
        if path not in parts:
            raise TitlecoreError(f"{path} has no texts, and {folder.state('')} lacks their places. {_REMEDY}")
        documents = (each for receipt in parts[path].receipts for each in inputs.documents(receipt))
        for row, document in itertools.zip_longest(read_part(path, folder.files), documents):
            if (
                not row
                or not document
                or _own_id(row["id"], row["source"]) != _own_id(document.id, document.source)
            ):
                raise TitlecoreError(f"the rows of {path} no longer match its input's documents. {_REMEDY}")
            yield {**row, "title": document.title, "text": document.text}


def _own_id(id: str, source: str) -> str:
    """An id that was made from a position holds the name that the file had then."""
    return id.removeprefix(source)


class _Inputs:
    """Reads a receipt's documents again, from wherever its file is now, and also if that has grown."""

    def __init__(self, book: Ledger, options: ReadOptions, files: FileSystem) -> None:
        self._options, self._files = options, files
        self._entries = {each.key: entry for entry in book.entries for each in entry.readings}
        self._checked: dict[Entry, FileInfo] = {}
        self._earlier: dict[tuple[str, int], int] = {}  # How many documents precede each slice in its file.
        receipts = book.receipts()
        for entry in book.entries:
            count = 0
            for key in (each.key for each in entry.readings):
                for receipt in sorted(receipts[key], key=lambda each: each.slice.start):
                    self._earlier[key, receipt.slice.start] = count
                    count += receipt.counters["documents"]

    def documents(self, receipt: Receipt) -> Iterator[Document]:
        part = receipt.slice
        file = self._file(self._entries.get(part.reading), part.path)
        piece, first = reading.Piece(file.path), self._earlier[part.reading, part.start]
        if receipt.is_a_range and reading.is_splittable(file.path, self._options, files=self._files):
            piece, first = reading.Piece(file.path, part.start), 0
        documents = reading.read(piece, self._options, files=self._files)
        return itertools.islice(documents, first, first + receipt.counters["documents"])

    def _file(self, entry: Entry | None, path: str) -> FileInfo:
        if entry in self._checked:
            return self._checked[entry]
        found = [file for name in (entry.names if entry else [path]) if (file := self._files.info(name))]
        if not found:
            raise TitlecoreError(f"the tags have no texts, and their input {path} is gone. {_REMEDY}")
        for file in found:
            if entry and self._begins_with(file, entry):
                return self._checked.setdefault(entry, file)
        raise TitlecoreError(
            f"the tags have no texts, and {found[0].path} has changed since it was tagged. {_REMEDY}"
        )

    def _begins_with(self, file: FileInfo, entry: Entry) -> bool:
        content = entry.content
        is_untouched = file.signature == entry.names[file.path]
        return is_untouched or content.is_partial or holds(file, content, self._files, or_more=True)
