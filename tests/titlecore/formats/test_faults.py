"""A fault costs one counted record, or fails the read. Errors that the content did not cause pass."""

import errno
import gzip
import io
import json
import zipfile
import zlib
from itertools import pairwise
from xml.parsers import expat

import fastavro
import lxml.etree
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from titlecore.errors import TitlecoreError
from titlecore.formats import (
    archives,
    arrow,
    avro,
    compression,
    fields,
    input_file,
    json_lines,
    markup,
    warc,
    webpage,
)
from titlecore.formats.options import ReadOptions
from titlecore.formats.reading import Piece, ReadLog, read
from titlecore.storage import FileSystem

TEXTS = [f"text{n}" for n in range(9)]
ROWS = [{"text": text} for text in TEXTS]
SYNC = bytes(range(100, 116))


def joined(template, before="", after=""):
    return (before + "".join(map(template.format, TEXTS)) + after).encode()


FILES = {
    "a.jsonl": lambda make: make.jsonl(ROWS),
    "a.jsonl.gz": lambda make: gzip.compress(make.jsonl(ROWS)),
    "a.json": lambda make: json.dumps(ROWS).encode(),
    "a.avro": lambda make: make.avro(ROWS, sync_interval=20, codec="deflate"),
    "a.parquet": lambda make: make.parquet(ROWS, row_group_size=3),
    "a.csv": lambda make: joined("{0},{0}\n", "id,text\n"),
    "a.xlsx": lambda make: make.xlsx({"S": [["text"], *([text] for text in TEXTS)]}),
    "a.bio": lambda make: joined("{} O\n\n"),
    "a.xml": lambda make: joined("<item><text>{}</text></item>", "<all>", "</all>"),
    "a.sgml": lambda make: joined("<doc><text>{}</text></doc>"),
    "a.rss": lambda make: joined(
        "<item><description>{}</description></item>", "<rss><channel>", "</channel></rss>"
    ),
    "a.wiki": lambda make: joined(
        "<page><revision><text>{}</text></revision></page>", "<mediawiki>", "</mediawiki>"
    ),
    "a.marcxml": lambda make: joined(
        '<record><datafield tag="245"><subfield code="a">T</subfield></datafield>'
        '<datafield tag="520"><subfield code="a">{}</subfield></datafield></record>',
        "<all>",
        "</all>",
    ),
    "a.mrc": lambda make: b"".join(make.marc([("245", "$aT"), ("520", f"$a{text}")]) for text in TEXTS),
    "a.warc": lambda make: b"".join(
        make.warc("resource", each.encode(), content_type="text/plain") for each in TEXTS
    ),
    "texts.zip": lambda make: make.zip({f"{text}.txt": text for text in TEXTS}),
    "pages.tar": lambda make: make.tar(
        {f"{text}.html": f"<html><p>{text}</p></html>".encode() for text in TEXTS}
    ),
}


def in_pieces(path, count, options=None):
    rejects = []
    log = ReadLog(rejects.append)
    size = path.stat().st_size
    pieces = [Piece(str(path), *each) for each in pairwise([*range(0, size, size // count + 1), size])]
    return [each for piece in pieces for each in read(piece, options or ReadOptions(), log)], rejects


@pytest.fixture
def stored(tmp_path, make):
    def stored(name, content=None):
        (tmp_path / name).write_bytes(content or FILES[name](make))
        return tmp_path / name

    return stored


def failing(error):
    def fail(*arguments, **options):
        raise error

    return fail


def fail_on_a_record(monkeypatch, error):
    def document(id, title, text, *others, real=fields.Document):
        if text == "text7":
            raise error
        return real(id, title, text, *others)

    def documents(self, columns, positions, real=fields.Fields.documents):
        return None if "text7" in columns["text"] else real(self, columns, positions)

    monkeypatch.setattr(fields.Fields, "documents", documents)
    monkeypatch.setattr(fields, "Document", document)
    monkeypatch.setattr(input_file, "Document", document)


@pytest.mark.parametrize("name", FILES)
def test_an_unforeseen_error_costs_its_record_in_any_piece(stored, monkeypatch, name):
    fail_on_a_record(monkeypatch, KeyError("out of memory"))
    documents, rejects = whole = in_pieces(stored(name), 1)
    assert [each.text for each in documents] == TEXTS[:7] + TEXTS[8:]
    assert len(rejects) == 1 and "KeyError" in rejects[0].detail
    assert in_pieces(stored(name), 25)[0] == documents
    assert [each.position for each in in_pieces(stored(name), 25)[1]] == [whole[1][0].position]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "error", [MemoryError, pa.ArrowMemoryError, ImportError, lambda: OSError(errno.EMFILE, "")]
)
def test_an_error_of_the_machine_is_no_reject(stored, monkeypatch, name, error):
    fail_on_a_record(monkeypatch, error := error())
    log = ReadLog()
    with pytest.raises(type(error)) as raised:
        list(read(str(stored(name)), log=log))
    assert not log.rejected and name in raised.value.__notes__[0]


def wrapped_memory_error():
    error = ValueError("could not read the stylesheet")
    error.__context__ = MemoryError()
    return error


@pytest.mark.parametrize(
    ("name", "owner", "function", "error"),
    [
        ("a.jsonl.gz", compression._Inflater, "decompress", MemoryError()),
        ("a.jsonl.gz", compression._Inflater, "decompress", zlib.error("Error -4 while decompressing data")),
        ("texts.zip", archives.zipfile.ZipExtFile, "read1", MemoryError()),
        ("texts.zip", archives.zipfile, "ZipFile", MemoryError()),
        ("pages.tar", archives.tarfile, "open", MemoryError()),
        ("pages.tar", webpage, "_simplify", lxml.etree.XPathEvalError("Memory allocation failed")),
        ("a.avro", compression._Inflater, "decompress", MemoryError()),
        ("a.avro", fastavro, "schemaless_reader", MemoryError()),
        ("a.parquet", pq, "ParquetFile", pa.ArrowMemoryError()),
        ("a.parquet", pq.ParquetFile, "iter_batches", pa.ArrowMemoryError()),
        ("a.parquet", pq.ParquetFile, "iter_batches", OSError("ZSTD decompression failed: Allocation error")),
        ("a.jsonl", fields.Fields, "documents", MemoryError()),
        ("a.avro", fields.Fields, "documents", MemoryError()),
        ("a.parquet", arrow, "plain_columns", pa.ArrowException("Unknown error: std::bad_alloc")),
        ("a.xlsx", openpyxl, "load_workbook", wrapped_memory_error()),
        ("a.xml", markup, "_parse", expat.ExpatError("out of memory: line 1, column 0")),
        ("a.warc", warc.ArcWarcRecordLoader, "parse_record_stream", MemoryError()),
    ],
)
def test_a_failed_allocation_in_a_library_is_a_memory_error(
    stored, monkeypatch, name, owner, function, error
):
    path, log = stored(name), ReadLog()
    monkeypatch.setattr(owner, function, failing(error))
    with pytest.raises(MemoryError):
        list(read(str(path), log=log))
    assert not log.rejected


@pytest.mark.parametrize("name", FILES)
def test_any_error_of_the_callers_stream_passes(make, name):
    """Each call to the stream fails in its turn, with a type that parsers raise too."""
    data, error = FILES[name](make), ValueError("the input has changed")

    class Failing(io.BytesIO):
        def read(self, size=-1):
            calls.append(size)
            if len(calls) == turn:
                raise error
            return super().read(size)

    class Files(FileSystem):
        def open(self, path):
            return Failing(data)

    calls, turn = [], 0
    assert len(list(read(name, files=Files()))) == len(TEXTS)
    for turn in range(1, len(calls) + 1):  # noqa: B007
        calls, log = [], ReadLog()
        with pytest.raises(ValueError) as raised:
            list(read(name, log=log, files=Files()))
        assert raised.value is error and not log.rejected


@pytest.mark.parametrize("start", [0, 40])
@pytest.mark.parametrize("error", [KeyError("bug"), avro.BadRecord("bad")])
def test_a_piece_that_stops_early_fails_by_name(stored, monkeypatch, start, error):
    monkeypatch.setattr(json_lines, "runs", failing(error))
    with pytest.raises(TitlecoreError, match="a.jsonl could not be read to its end"):
        list(read(Piece(str(stored("a.jsonl")), start, 90)))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda make: make.avro(ROWS, sync_interval=1, metadata={"titlecore.format": "99"}), "newer format"),
        (lambda make: make.avro(ROWS, sync_interval=1).replace(b'"record"', b'"recXrd"'), "damaged file"),
        (lambda make: make.avro(ROWS, sync_interval=1).replace(b'"fields"', b'"fieXds"'), "damaged file"),
        (lambda make: make.parquet(ROWS)[:-3], "truncated file"),
    ],
)
def test_a_bad_header_is_one_reject_among_all_pieces(stored, make, content, reason):
    documents, rejects = in_pieces(stored("a.dat", content(make)), 7)
    assert (documents, [each.reason for each in rejects]) == ([], [reason])


def test_older_formats_are_read(load, make, monkeypatch):
    monkeypatch.setattr(fields, "FORMAT_VERSION", 9)
    for version, reasons in (("1", []), ("9", []), ("10", ["newer format"]), ("next", ["newer format"])):
        assert load(make.avro(ROWS, metadata={"titlecore.format": version})).reasons == reasons


def test_a_flag_may_choose_the_source_of_an_ingested_document(load, make):
    record = {
        "id": "x",
        "title": None,
        "text": "看灯塔",
        "language": "zh",
        "source": "u600",
        "meta": {"a": 1},
    }
    [document] = load(make.jsonl([record]), id_field="source").documents
    assert (document.id, document.text, document.source, document.meta) == (
        "u600",
        "看灯塔",
        "u600",
        {"a": 1},
    )
    assert load(make.jsonl([record | {"meta": "words"}]), text_field="meta").texts == ["words"]


def test_an_avro_value_that_cannot_be_converted_costs_its_record(load, make):
    result = load(make.avro(ROWS).replace(b"text3", b"text\xff"))
    assert (result.texts, result.reasons) == (TEXTS[:3] + TEXTS[4:], ["bad encoding"])


def test_a_damaged_avro_block_counts_its_records_and_invents_none(load, make):
    result = load(make.avro(ROWS, {"text": "string"}).replace(b"\x0atext3", b"\x02t\x06xt3"))
    assert (result.texts, result.reasons) == ([], ["damaged block"] * 9)


def test_a_damaged_sync_marker_hides_no_block(load, make):
    *first, last, end = make.avro(ROWS, sync_interval=20).split(SYNC)
    assert load(SYNC.join(first) + bytes(16) + last + SYNC + end).texts == TEXTS


def test_a_damaged_sheet_counts_its_rows_and_spares_the_others(load, make):
    book = zipfile.ZipFile(
        io.BytesIO(make.xlsx({"A": [["text"], *([n] for n in range(9))], "B": [["text"], ["b"]]}))
    )
    members = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    result = load(make.zip(members | {sheet: members[sheet].replace(b"<v>3</v>", b"<v>x</v>")}))
    assert (result.texts, result.reasons) == (["0", "1", "2", "b"], ["damaged file"] * 6)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.json", b'text3"', b"text3"),
        ("a.json", b'text3"}', b'text3"'),
        ("a.jsonl", b'text3"}\n', b'text3"}'),
        ("a.xml", b"text3", b"<![CDATA[text3"),
        ("a.xml", b"text3", b"<!-- text3"),
        ("a.warc", b"5\r\n\r\ntext3", b"99999\r\n\r\ntext3"),
        ("a.warc", b"5\r\n\r\ntext3", b"300\r\n\r\ntext3"),
        ("a.warc", b"5\r\n\r\ntext3", b"2\r\n\r\ntext3"),
    ],
)
def test_a_broken_record_counts_those_that_it_runs_into(load, make, name, old, new):
    result = load(FILES[name](make).replace(old, new), name)
    assert result.texts[:3] == TEXTS[:3] and set(result.texts) < set(TEXTS)
    assert len(result.documents) + len(result.rejects) - len(TEXTS) in (0, result.log.truncated)


def test_records_are_counted_across_blocks(load):
    rows = [{"id": n, "text": "word " * (n % 50)} for n in range(3000)]
    unbalanced = json.dumps(rows).replace('"id": 5,', '"id": [5,')
    result = load(unbalanced, "a.json", max_record_bytes=1000)
    assert (len(result.documents), result.reasons) == (2999, ["invalid JSON"])
    items = "".join(f"<item><text><![CDATA[{row['text']}]]></text></item>" for row in rows)
    result = load(f"<all>{items}</all>".replace("<item>", "<!-- <item>", 9).replace("<!-- ", "", 8), "a.xml")
    assert (len(result.documents), len(result.rejects)) == (
        8,
        2993,
    )  # One more says that the file has no end.


def test_a_section_that_takes_a_later_ones_end_hides_no_record(load):
    items = joined("<item><text><![CDATA[{}]]></text></item>", "<all>", "</all>")
    result = load(items.replace(b"text3]]>", b"text3"))
    assert (result.texts, result.reasons) == (TEXTS[:3] + TEXTS[5:], ["invalid XML"] * 2)
    assert result.documents[3].id.endswith("#6")
