"""A compressed file of lines gives the same records, rejects and identity however it is cut."""

import bz2
import gzip
import lzma
import random
from dataclasses import replace

import orjson
import pytest

from titlecore.corpus import splits, unpacking
from titlecore.corpus.content import Content, measure
from titlecore.corpus.outcome import content_read
from titlecore.corpus.split_reader import UNPACKED, SplitReader
from titlecore.corpus.splits import Slice
from titlecore.errors import TitlecoreError
from titlecore.formats.options import ReadOptions
from titlecore.storage import LOCAL

OPTIONS = ReadOptions(max_record_bytes=90_000)


def lines():
    """Without ids, so that each document's is its offset. Two lines outgrow a slice, and one the limit."""
    chance = random.Random(1)
    sizes = [*[200] * 500, 40_000, *[200] * 300, 100_000, *[200] * 500]
    found = [orjson.dumps({"text": chance.randbytes(size).hex()}) for size in sizes]
    found[700] = b'{"text": "cut'
    return b"\xef\xbb\xbf" + b"\r\n".join(found)


def spoiled(data):
    return data[: len(data) // 2] + b"\xff" * 5000 + data[len(data) // 2 :]


PACKINGS = {
    "gzip": gzip.compress,
    "members": lambda data: b"".join(
        gzip.compress(data[i : i + 70_001]) for i in range(0, len(data), 70_001)
    ),
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lzma.compress,
    "cut short": lambda data: gzip.compress(data)[:250_000],
    "spoiled": lambda data: spoiled(gzip.compress(data)),
}


def planned(path, slots=3, split_bytes=60_000):
    groups, _ = splits.plan([Slice.whole(LOCAL.info(str(path)))], OPTIONS, LOCAL, slots, split_bytes)
    return [each for group in groups for each in group]


def read(slices):
    """The documents and rejects in the file's order, whatever that of the reading, and the receipts."""
    found = {}
    with SplitReader(OPTIONS, LOCAL, None) as reader:
        for part in slices:
            reader.on_reject = (rejects := []).append
            found[part.start] = [each for batch, _ in reader.batches(part) for each in batch], rejects
    documents, rejects = zip(*(found[start] for start in sorted(found)), strict=True)
    return sum(documents, []), [(each.position, each.reason) for each in sum(rejects, [])], reader.receipts


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("seed", [None, 1])
def test_slices_in_any_order_give_what_the_whole_does(tmp_path, packing, seed):
    (path := tmp_path / "a.jsonl.gz").write_bytes(PACKINGS[packing](lines()))
    file, slices = LOCAL.info(str(path)), planned(path)
    if seed:
        random.Random(seed).shuffle(slices)
    (*expected, _), (*found, receipts) = read([Slice.whole(file)]), read(slices)
    assert len(slices) > 10 and sum(each.counters["documents"] > 0 for each in receipts) > 3
    assert found == expected and len(found[0]) > 400 and found[1]
    assert content_read(Content(file.size), receipts) == Content(*measure(file, LOCAL)[:2], format="jsonl")


@pytest.fixture
def packed(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(lines()))
    return path


def test_a_process_unpacks_the_file_once_for_slices_in_order(packed, monkeypatch):
    begun, real = [], unpacking.decompressed
    monkeypatch.setattr(unpacking, "decompressed", lambda *given: begun.append(1) or real(*given))
    read(planned(packed)[1::2])
    assert len(begun) == 1


def test_slices_that_do_not_fit_together_are_an_error(packed):
    *_, receipts = read(planned(packed))
    receipts[2].counters[UNPACKED] -= 400
    with pytest.raises(TitlecoreError, match="a.jsonl.gz do not fit together"):
        content_read(Content(0), receipts)


def test_only_a_file_that_is_much_of_the_work_and_holds_json_lines_is_cut(packed, tmp_path):
    assert len(planned(packed, slots=1, split_bytes=1000)) == 8
    whole = Slice.whole(LOCAL.info(str(packed)))
    assert len(splits.plan([whole] * 9, OPTIONS, LOCAL, 2, 60_000)[0]) == 9
    assert len(splits.plan([replace(whole, role="labelled")], OPTIONS, LOCAL, 2, 60_000)[0]) == 1
    (table := tmp_path / "a.csv.gz").write_bytes(
        gzip.compress(b"id,text\n1," + lines()[20:].replace(b'"', b""))
    )
    assert len(planned(table)) == 1
