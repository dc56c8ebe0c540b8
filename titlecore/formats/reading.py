"""Reads any supported file, or a byte range of one, as documents."""

import contextlib
import functools
import importlib
import itertools
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

from titlecore.errors import TitlecoreError, UsageError
from titlecore.formats import detection, field_names, json_lines, record_kinds
from titlecore.formats.compression import Allowance, compression_of, decompressed
from titlecore.formats.faults import (
    BadFile,
    BadHeader,
    ExpandsTooMuch,
    Fault,
    NeedsOption,
    OutsideError,
    Truncated,
    blame,
    described,
)
from titlecore.formats.input_file import InputFile, ReadLog, printable
from titlecore.formats.options import FORMATS, ReadOptions
from titlecore.formats.streams import StoredFile, Stream, blocks
from titlecore.records import Document, Documents, Reject
from titlecore.storage import LOCAL, FileSystem

__all__ = ["Piece", "ReadLog", "check", "is_packed_lines", "is_splittable", "read", "read_in_bulk"]

ROLES = ("text", "catalogue", "labelled")
MAX_LAYERS = 6
_DEFAULTS = ReadOptions()
_CHECKED_RECORDS = 100
_FORMATS_WITH_FIELDS = ("jsonl", "json", "arrow", "avro", "parquet", "csv", "tsv", "xlsx", "xml", "sgml")
_WRONG_CALL = {"ambiguous table", "missing column", "newer format", "no records found"}


@dataclass(frozen=True)
class Piece:
    """A byte range of the stored file; `end` None is its end.

    A record belongs to the piece in which it starts, so any cut gives each record once. A file that
    cannot be split belongs whole to the piece that holds its first byte.

    For a file that `is_packed_lines`, `lines` takes the start and the end, and gives the offset and the
    bytes of the whole lines that are the piece's.
    """

    path: str
    start: int = 0
    end: int | None = None
    lines: Callable[[int, int | None], tuple[int, Iterator[bytes]]] | None = None


def read(
    piece: Piece | str,
    options: ReadOptions = _DEFAULTS,
    log: ReadLog | None = None,
    *,
    role: str = "text",
    files: FileSystem = LOCAL,
) -> Generator[Document, None, None]:
    """The piece's documents. When they end, every other record of the piece is counted in `log`.

    A `MemoryError` passes, as does any error of the storage, of its stream or of `log.on_reject`. Whatever
    else stops the piece short of its end, and is no known damage, is a `TitlecoreError` that names the file.

    With the role `catalogue`, a record needs a title and a plain file is one title a line.
    With `labelled`, it needs spans, which are checked and put in `meta` as `Document` describes.
    """
    piece = piece if isinstance(piece, Piece) else Piece(str(piece))
    log = log or ReadLog()
    with contextlib.closing(_read(piece, options, log, role, files)) as documents:
        if role == "catalogue":
            again = functools.partial(_read, Piece(piece.path), options, ReadLog(), role, files)
            yield from record_kinds.settled(
                documents, getattr(options, "kind", None), again, log.unknown_kinds
            )
        else:
            yield from documents


def _read(
    piece: Piece, options: ReadOptions, log: ReadLog, role: str, files: FileSystem
) -> Generator[Document, None, None]:
    with contextlib.closing(read_in_bulk(piece, options, log, role, files)) as found:
        for each in found:
            if isinstance(each, Document):
                yield each
            else:
                yield from each


def read_in_bulk(
    piece: Piece, options: ReadOptions, log: ReadLog, role: str, files: FileSystem
) -> Generator[Document | Documents, None, None]:
    """As `read`, but for a catalogue's kinds. Sound records of one layout may come several at a time."""
    with _opened(piece.path, options, log, role, files) as infile:
        if infile.stream.head and piece.end is not None and piece.end <= piece.start:
            return
        if piece.lines:
            offset, chunks = piece.lines(piece.start, piece.end)
            stream = Stream.within(_unpacked(infile).stream, offset, chunks)
            infile = replace(infile, stream=stream, options=replace(options, format="jsonl"))
        elif (piece.start or piece.end is not None) and _splittable(infile):
            infile.start, infile.end = piece.start, piece.end
        elif piece.start:
            return
        yield from _documents(infile, 0)


def is_splittable(
    path: str, options: ReadOptions = _DEFAULTS, *, role: str = "text", files: FileSystem = LOCAL
) -> bool:
    """True for uncompressed JSON Lines in UTF-8, Avro and Parquet. Reads only the file's head."""
    with _opened(path, options, ReadLog(), role, files) as infile:
        return _splittable(infile)


def is_packed_lines(path: str, options: ReadOptions = _DEFAULTS, *, files: FileSystem = LOCAL) -> bool:
    """True for JSON Lines in UTF-8 that have been compressed once. Reads only the file's head."""
    with _opened(path, options, ReadLog(), "text", files) as infile:
        inner = compression_of(infile.stream.head) and _unpacked(infile)
        return bool(inner and _splittable(inner) and detection.detect(inner) == "jsonl")


def check(
    path: str, options: ReadOptions = _DEFAULTS, *, role: str = "text", files: FileSystem = LOCAL
) -> None:
    """Raises `UsageError` if the first records show that the file needs a flag. Damage is left to `read`."""
    rejects: list[Reject] = []

    class Enough(BaseException):
        pass

    def collect(reject: Reject) -> None:
        rejects.append(reject)
        if len(rejects) >= 10 * _CHECKED_RECORDS:
            raise Enough

    log = ReadLog(collect)
    documents: list[Document] = []
    reader = read(path, options, log, role=role, files=files)
    with contextlib.closing(reader), contextlib.suppress(Enough):
        for document in itertools.islice(reader, _CHECKED_RECORDS):
            documents.append(document)
            if log.format not in _FORMATS_WITH_FIELDS:
                break
    if problem := _problem(documents, rejects, log, options, role):
        raise UsageError(f"{printable(path)}: {problem}")


def _problem(
    documents: list[Document], rejects: list[Reject], log: ReadLog, options: ReadOptions, role: str
) -> str | None:
    if not documents:
        wrong = {*_WRONG_CALL, "no text field", "no title", "no labels", "text is not a string"}
        return next((f"{each.reason}: {each.detail}" for each in rejects if each.reason in wrong), None)
    if log.format not in _FORMATS_WITH_FIELDS:
        return None
    others = dict.fromkeys(key for document in documents for key in document.meta or ())
    found = f"the fields are {field_names.listing([*log.fields.values(), *others])}"
    for part, name in field_names.named(options).items():
        if part not in log.fields and (role != "catalogue" or part == "title"):
            return f"no early record has the field {name!r} that --{part}-field names; {found}"
    summary = log.fields.get("text", "")
    if role == "text" and not options.text_field and field_names.is_summary(summary.rpartition(".")[2]):
        longer = Counter(key for each in documents for key in _longer_prose(each.meta or {}, each.text))
        for key, count in longer.most_common(1):
            if 2 * count > len(documents):
                return (
                    f"{summary!r} would be read as the text, but {key!r} holds longer prose; "
                    "pass --text-field with the one to read"
                )
    if role == "text" and "text" not in log.fields and not options.title_field:
        for key in others:
            values = [(document.meta or {}).get(key) for document in documents]
            if field_names.mostly_prose(values):
                return (
                    f"no text field: {found}; pass --text-field {key!r} if that is the text, "
                    f"or --title-field {log.fields.get('title', 'title')!r} to read the titles alone"
                )
    return None


def _longer_prose(fields: dict[str, Any], summary: str) -> Iterator[str]:
    """The dotted paths of the fields that are more likely the text than `summary` is."""
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _longer_prose(value, summary))
            continue
        text = " ".join(field_names.texts(value))
        if len(text) > 1.5 * len(summary.strip()) and field_names.mostly_prose([text]):
            yield key


@contextlib.contextmanager
def _opened(
    path: str, options: ReadOptions, log: ReadLog, role: str, files: FileSystem
) -> Iterator[InputFile]:
    if role not in ROLES:
        raise UsageError(f"unknown role {role!r}; the roles are {', '.join(ROLES)}")
    name = printable(str(path))
    with files.open(path) as file:
        try:
            try:
                stored = StoredFile(file)
                allowance = Allowance(stored.size, options.max_record_bytes)
                yield InputFile(Stream.of(stored), name, options, log, role, allowance)
            except Exception as error:
                blame(error)
                raise TitlecoreError(f"{name} could not be read to its end: {described(error)}") from error
            if stored.failure:
                raise stored.failure
        except OutsideError as failure:
            failure.error.add_note(f"while reading {name}")
            raise failure.error from None


def _unpacked(infile: InputFile) -> InputFile:
    kind = str(compression_of(infile.stream.head))
    return replace(infile, stream=Stream(decompressed(infile.stream, kind, infile.allowance)))


def _splittable(infile: InputFile) -> bool:
    head = infile.stream.head
    if not head or compression_of(head) or detection.binary_format(head) in ("zip", "tar"):
        return False
    try:
        name = detection.detect(infile)
    except Fault:
        return False
    return name in ("avro", "parquet") or (name == "jsonl" and json_lines.is_plain(infile))


def _documents(infile: InputFile, layers: int) -> Iterator[Document | Documents]:
    """Reads one file or member, and turns the fault that stops it into one reject."""
    try:
        while compression_of(infile.stream.head):
            layers, infile = _deeper(layers), _unpacked(infile)
        if infile.log.watch and not infile.stream.stored and not infile.is_member:
            infile = replace(infile, stream=Stream(infile.log.watch(blocks(infile.stream))))
        container = detection.binary_format(infile.stream.head)
        if container in ("zip", "tar"):
            from titlecore.formats import archives

            yield from archives.read(infile, container, functools.partial(_documents, layers=_deeper(layers)))
        elif infile.stream.is_short and not infile.stream.head.removeprefix(b"\xef\xbb\xbf").strip():
            if not infile.stream.fault:
                infile.skip("empty file")
        else:
            infile.format = detection.detect(infile)
            infile.log.format = infile.log.format or infile.format
            yield from importlib.import_module(f"titlecore.formats.{FORMATS[infile.format]}").read(infile)
        if infile.stream.fault:
            raise infile.stream.fault
    except Fault as error:
        fault = error
        if (infile.start or infile.end is not None) and not isinstance(fault, BadHeader):
            raise  # The rest of this piece is unread, and no other piece knows it.
        if not isinstance(fault, NeedsOption) or infile.stream.is_short:
            fault = infile.stream.fault or fault
        if isinstance(fault, ExpandsTooMuch) and infile.is_member:
            raise fault from None
        if isinstance(fault, Truncated | ExpandsTooMuch) or fault.reason == "truncated file":
            infile.log.truncated = True
        if not infile.start:
            infile.reject("file", fault, b"" if isinstance(fault, Truncated) else infile.stream.head[:256])


def _deeper(layers: int) -> int:
    if layers >= MAX_LAYERS:
        raise BadFile("nested too deeply", f"over {MAX_LAYERS} layers of archives and compression")
    return layers + 1
