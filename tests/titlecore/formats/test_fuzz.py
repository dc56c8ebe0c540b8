"""Damaged copies of every format. TITLECORE_FUZZ sets the number of copies, for a longer run."""

import gzip
import json
import os
import random

import orjson
import pytest

from titlecore.formats import reading

ROUNDS = int(os.environ.get("TITLECORE_FUZZ", 40))
ROWS = [{"id": str(n), "title": "春日列车", "text": "导演说，《灯塔》下周上映。"} for n in range(3)]
INSERTS = [
    *(each.encode() for each in '"<>&{}[],\n\r\0\\\x1d\x1e\x1f\x1b'),
    b"\xff",
    b"\\ud800",
    b"&#xD800;",
    b"<!--",
    b"9999",
]
TEXTS = {
    "json": json.dumps({"data": ROWS}, indent=1),
    "csv": 'Export\nid,title,text\n1,春日列车,"导演说，\n""好"""\n2,灯塔,下周上映\n',
    "bio": "看 O\n春 B-book\n日 I-book\n\n灯 S-movie\n。 O\n",
    "md": "---\ntitle: 春日列车\ntags: [a, b]\n---\n# 灯塔\n\n导演说**好**。<br>\n\n<div>下周</div>\n",
    "txt": "导演说，《春日列车》下周上映。观众可以提前\n" * 4,
    "html": "<html><head><title>灯塔</title></head><body><p>导演说，<b>好</b>\n。</p></body></html>",
    "sgml": '<DOC id="1"><HEADLINE>灯塔</HEADLINE><TEXT><P>导演&amp;说</P></TEXT></DOC>\n' * 2,
    "reuters": '<REUTERS NEWID="1"><TOPICS><D>a</D></TOPICS><TEXT>'
    "<TITLE>A</TITLE><BODY>b</BODY></TEXT></REUTERS>",
    "xml": "<a>"
    + '<b id="1"><title>灯塔</title><body><![CDATA[导演]]></body><c><d>1</d></c></b>' * 2
    + "</a>",
    "rss": "<rss><channel><item><title>灯塔</title>"
    "<description>&lt;p>导演</description></item></channel></rss>",
    "wiki": "<mediawiki><page><title>灯塔</title><revision>"
    "<text>[[a|b]]{{lang|c}}</text></revision></page></mediawiki>",
    "marcxml": '<c><record><datafield tag="245">'
    '<subfield code="a">灯塔 /</subfield></datafield></record></c>',
    "studio": '[{"data": {"text": "看灯塔"}, '
    '"annotations": [{"result": [{"value": {"start": 1, "end": 3}}]}]}]',
}
BINARIES = {
    "jsonl": lambda make: make.jsonl(ROWS),
    "gz": lambda make: gzip.compress(make.jsonl(ROWS), mtime=0),
    "avro": lambda make: make.avro(ROWS, sync_interval=1),
    "parquet": lambda make: make.parquet(ROWS),
    "xlsx": lambda make: make.xlsx({"S": [["title"], ["灯塔"]]}),
    "zip": lambda make: make.zip({"a.jsonl": make.jsonl(ROWS), "b.txt": b"text"}),
    "tar": lambda make: make.tar({"a.jsonl": make.jsonl(ROWS)})[:2048],
    "mrc": lambda make: (
        make.marc([("200", "$a海边的灯塔")], "gbk") + make.marc([("245", b"\x1fa\xe2e\x1b$1!0!\x1b(B")])
    ),
    "warc": lambda make: make.warc("response", "导演说好".encode(), "200 OK\r\nContent-Type: text/plain") * 2,
}
# Their libraries raise errors of any type. In our own parsers, an unforeseen error is a bug.
THIRD_PARTY = {"avro", "parquet", "xlsx"}


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 4)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        choices = [rng.randbytes(1), rng.choice(INSERTS), b"", data[other : other + 30]]
        data[at : at + rng.choice([0, 1, 1, 8])] = rng.choice(choices)
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.2 else data)


@pytest.mark.parametrize("kind", [*TEXTS, *BINARIES])
def test_damage_is_accounted_for(load, make, monkeypatch, kind):
    unforeseen = []
    blame = reading._as_fault
    monkeypatch.setattr(reading, "_as_fault", lambda error: unforeseen.append(error) or blame(error))
    sample = TEXTS[kind].encode() if kind in TEXTS else BINARIES[kind](make)
    clean = load(sample, f"a.{kind}")
    assert clean.documents and not clean.rejects
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        data = (
            TEXTS[kind].encode(rng.choice(["utf-8", "utf-8", "gbk", "utf-16"])) if kind in TEXTS else sample
        )
        result = load(damaged(data, rng), f"a.{kind}", role=rng.choice(["text", *reading.ROLES]))
        if unforeseen and kind not in THIRD_PARTY:
            raise unforeseen[0]
        orjson.dumps([result.documents, [(each.position, each.detail) for each in result.rejects]])
        assert result.documents or result.rejects or result.log.skipped, seed
        for document in result.documents:
            assert isinstance(document.text, str) and isinstance(document.title, str | None), seed
            assert document.id and isinstance(document.id, str), seed
