"""Records that are read as columns come out as they would one by one."""

import io

import fastavro
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titlecore.formats.avro_columns import StringRecord
from titlecore.formats.fields import Fields
from titlecore.records import Document, Documents

INGESTED = {"id": "a", "title": None, "text": "文", "language": "zh", "source": "s", "meta": {"k": [1]}}
USUAL = {"id": "a", "title": "題", "text": "文", "lang": "zh-Hant", "url": "u"}
ODD_VALUES = [None, "", " ", "Klingon", 7, 2**70, 1.0, True, ["a", "b"], {"text": "內"}, {}]
STRINGS = {"type": "map", "values": "string"}
AVRO_TYPES = {"title": ["null", "string"], "lang": ["string", "null"], "meta": STRINGS}


def both_ways(load, monkeypatch, content, name):
    at_once, real = [], Fields.documents
    with monkeypatch.context() as patch:
        patch.setattr(Fields, "documents", lambda *given: at_once.append(real(*given)) or at_once[-1])
        found = load(content, name)
        patch.setattr(Fields, "documents", lambda *_: None)
        expected = load(content, name)
    assert (found.documents, found.rejects, found.log.fields) == (
        expected.documents,
        expected.rejects,
        expected.log.fields,
    )
    return any(at_once)


@pytest.mark.parametrize("usual", [USUAL, INGESTED, {"text": "文"}, {"id": 5, "content": "文", "n": 1.5}])
def test_json_lines_with_any_value_in_any_field(load, make, monkeypatch, usual):
    assert both_ways(load, monkeypatch, make.jsonl([usual] * 3), "a.jsonl")
    for odd in ({**usual, key: value} for key in usual for value in ODD_VALUES):
        content = make.jsonl([usual, usual]) + make.jsonl([odd]).replace(b'"%d"' % 2**70, b"%d" % 2**70)
        both_ways(load, monkeypatch, content, "a.jsonl")
    assert not both_ways(load, monkeypatch, make.jsonl([usual, {"body": "文", "x": 1}]), "a.jsonl")


def avro_schema(names):
    fields = [{"name": name, "type": AVRO_TYPES.get(name, "string")} for name in names]
    return {"type": "record", "name": "Row", "fields": fields}


@pytest.mark.parametrize("usual", [USUAL, INGESTED | {"meta": {"k": "[1]"}}])
@pytest.mark.parametrize("odd", [{}, {"id": ""}, {"title": ""}, {"text": "a\0b"}, {"meta": {"k": "{"}}])
def test_avro_and_parquet(load, make, monkeypatch, usual, odd):
    rows, stream = [usual, {key: odd.get(key, value) for key, value in usual.items()}], io.BytesIO()
    own = {"titlecore.format": "2", "titlecore.meta": "json"}
    fastavro.writer(stream, avro_schema(usual), rows, metadata=own)
    assert both_ways(load, monkeypatch, stream.getvalue(), "a.avro") or odd
    assert both_ways(load, monkeypatch, make.parquet(rows), "a.parquet") or odd or "meta" in usual


text = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=80)
record = st.fixed_dictionaries(
    {"id": text, "title": st.none() | text, "meta": st.dictionaries(text, text), "lang": st.none() | text}
)


@pytest.mark.kernels
@settings(deadline=None, max_examples=150)
@given(st.lists(record, min_size=1, max_size=4), st.integers(0, 400), st.binary(max_size=2))
def test_an_avro_block_is_read_as_fastavro_reads_it_or_not_at_all(rows, at, damage):
    schema, stream = avro_schema(["id", "title", "meta", "lang"]), io.BytesIO()
    for row in rows:
        fastavro.schemaless_writer(stream, schema, row)
    block, reader = stream.getvalue(), StringRecord.of(schema)
    assert reader.columns(len(rows), block) == {name: [row[name] for row in rows] for name in reader.names}
    stream = io.BytesIO(block := block[:at] + damage + block[at + 1 :])
    if columns := reader.columns(len(rows), block):
        rows = [fastavro.schemaless_reader(stream, schema) for _ in rows]
        assert columns == {name: [row[name] for row in rows] for name in reader.names} and not stream.read()


def test_documents_as_columns_behave_as_a_list():
    given = [Document(str(i), "題" * i or None, "文" * i, "zh", "s", {"n": i}) for i in range(4)]
    columns = Documents.joined([given[:1], Documents.of(given[1:]), []])
    assert (list(columns), columns[-1], list(columns[1:3])) == (given, given[-1], given[1:3])
    for positions in ([], [2], [3, 0]):
        assert list(columns.take(positions)) == [given[i] for i in positions]
    assert (
        list(columns.replaced({1: given[3]})) == [given[0], given[3], *given[2:]] and list(columns) == given
    )


def test_a_huge_number_beside_a_long_id_keeps_its_digits(load):
    [document] = load(b'{"id": "%d", "text": "abc", "n": %d}\n' % (10**18, 10**30 + 1), "a.jsonl").documents
    assert document.meta == {"n": str(10**30 + 1)}
