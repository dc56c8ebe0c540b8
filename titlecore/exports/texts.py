"""A tag job's spans with the texts that they point into."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from titlecore.corpus.digests import range_digest
from titlecore.corpus.split_reader import Receipt
from titlecore.errors import TitlecoreError
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.records import Document, Row
from titlecore.results.job_output import JobOutput
from titlecore.results.parts import read_part
from titlecore.storage import FileSystem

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
        left_out[f"spans in the documents' {other}s, which --field {other} exports"] += len(
            row["titles"]
        ) - len(titles)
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
    extension = options["output_format"]
    receipts = {folder.part(each.name, extension): each.receipts for each in folder.finished(extension)}
    for part in output.parts:
        if part not in receipts:
            raise TitlecoreError(f"{part} has no texts, and {folder.state('')} lacks their places. {_REMEDY}")
        documents = (each for receipt in receipts[part] for each in _documents(receipt, how, folder.files))
        for row, document in itertools.zip_longest(read_part(part, folder.files), documents):
            if not row or not document or row["id"] != document.id:
                raise TitlecoreError(f"the rows of {part} no longer match its input's documents. {_REMEDY}")
            yield {**row, "title": document.title, "text": document.text}


def _documents(receipt: Receipt, options: ReadOptions, files: FileSystem) -> Iterator[Document]:
    part = receipt.slice
    if not (found := files.info(part.path)):
        raise TitlecoreError(f"the tags have no texts, and their input {part.path} is gone. {_REMEDY}")
    touched = (found.size, found.stamp) != (part.size, part.stamp)
    if touched and receipt.digest and range_digest(part.path, part.start, part.end, files) != receipt.digest:
        raise TitlecoreError(
            f"the tags have no texts, and {part.path} has changed since it was tagged. {_REMEDY}"
        )
    return itertools.islice(reading.read(part.piece, options, files=files), receipt.counters["documents"])
