"""`--text`, and standard input to standard output: rows at once, without Beam."""

import codecs
import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO

from pipelines.console import Console
from pipelines.options import ScoringJob
from titlecore.corpus.accounts import over_limit
from titlecore.errors import TitlecoreError, UsageError
from titlecore.formats import decoding, reading
from titlecore.formats.options import ReadOptions
from titlecore.given import in_language
from titlecore.model.loaded import Scorers
from titlecore.records import Document, Reject, batched
from titlecore.results.rows import RowMaker
from titlecore.storage import FileSystem, to_json

STANDARD_INPUT = "-"


def is_asked_for(options: ScoringJob) -> bool:
    piped = not options.inputs and not options.output and sys.stdin is not None and not sys.stdin.isatty()
    if options.text is None and STANDARD_INPUT not in options.inputs and not piped:
        return False
    if len(options.inputs) > (options.text is None) or options.output not in (None, STANDARD_INPUT):
        raise UsageError(
            "--text and standard input answer on standard output, and take no other input and no -o"
        )
    return True


def checked_text(text: str) -> str:
    try:
        text.encode()
    except UnicodeError:
        raise UsageError("the text is not valid UTF-8") from None
    return text


def answer(options: ScoringJob, maker: RowMaker, scorers: Scorers) -> None:
    maker.check(scorers)
    counters: Counter[str] = Counter()
    console = Console()

    def reject(record: Reject) -> None:
        counters["rejected"] += 1
        console.warn(f"standard input, {record.position}: {record.reason}: {record.detail}")

    if options.text is not None:
        document = in_language(checked_text(options.text), options.reading.language)
        document.id, document.source = "1", "--text"
        batches = iter([[document]])
    else:
        batches = _standard_input(options.reading, reject)
    for documents in batches:
        documents = documents[: (options.job.limit or sys.maxsize) - counters["documents"]]
        counters["documents"] += len(documents)
        sys.stdout.write("".join(to_json(row).decode() + "\n" for row in maker.rows(documents, scorers)))
        sys.stdout.flush()
        if counters["documents"] == options.job.limit:
            break
    if over_limit(counters["rejected"], counters["documents"], options.job.max_reject_share):
        raise TitlecoreError(f"{counters['rejected']:,} records of standard input were rejected")


class _Memory(FileSystem):
    def __init__(self, data: bytes) -> None:
        self._data = data

    def open(self, path: str) -> BinaryIO:
        return io.BytesIO(self._data)


def _standard_input(options: ReadOptions, reject: Callable[[Reject], None]) -> Iterator[list[Document]]:
    """JSON Lines, or else a document a line, answered as they arrive. Any other `--format` is read whole."""
    if options.format not in (None, "jsonl"):
        whole = _Memory(sys.stdin.buffer.read())
        yield from batched(reading.read(STANDARD_INPUT, options, reading.ReadLog(reject), files=whole))
        return
    is_json: bool | None = options.format == "jsonl" or None
    offset = 0
    for block in _whole_lines():
        if is_json is None and (start := block.removeprefix(codecs.BOM_UTF8).lstrip()):
            is_json = start.startswith(b"{")
        documents = _json_lines if is_json else _plain_lines
        yield list(documents(block, offset, options, reject))
        offset += len(block)


def _whole_lines() -> Iterator[bytes]:
    held: list[bytes] = []
    while data := os.read(sys.stdin.fileno(), 1 << 20):
        lines, newline, rest = data.rpartition(b"\n")
        if newline:
            yield b"".join([*held, lines, newline])
            held = []
        held.append(rest)
    yield b"".join(held)


def _json_lines(
    block: bytes, offset: int, options: ReadOptions, reject: Callable[[Reject], None]
) -> Iterator[Document]:
    def shifted(position: str) -> str:
        return str(int(position) + offset) if position.isdecimal() else position

    log = reading.ReadLog(lambda record: reject(replace(record, position=shifted(record.position))))
    for document in reading.read(STANDARD_INPUT, replace(options, format="jsonl"), log, files=_Memory(block)):
        if document.id.startswith(prefix := f"{STANDARD_INPUT}#"):
            document.id = prefix + shifted(document.id.removeprefix(prefix))
        yield document


def _plain_lines(
    block: bytes, offset: int, options: ReadOptions, reject: Callable[[Reject], None]
) -> Iterator[Document]:
    encoding = decoding.choose(block, options.encoding)
    if "16" in encoding or b"\0" in block:
        raise UsageError(
            "standard input is not lines of text in a known encoding; pass --encoding or --format"
        )
    for line in block.splitlines(keepends=True):
        text = decoding.decode(line.rstrip(b"\r\n"), encoding).removeprefix("\ufeff")
        if decoding.UNDECODED.search(text):
            reject(Reject(STANDARD_INPUT, str(offset), "undecodable bytes", f"not {encoding}"))
        elif text.strip():
            yield replace(
                in_language(text, options.language), id=f"{STANDARD_INPUT}#{offset}", source=STANDARD_INPUT
            )
        offset += len(line)
