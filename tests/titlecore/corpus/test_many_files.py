"""Long listings, and accounts that are kept wave by wave."""

from collections import Counter

from titlecore.corpus.accounts import Account
from titlecore.corpus.listing import list_inputs, without, witnesses
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.file_info import PackedFiles
from titlecore.storage import LOCAL


def test_a_packed_listing_is_the_plain_one(tmp_path, monkeypatch):
    for name in ("a/1", "a/2", "a/.hidden", "a/3.tmp", "a-b/1", "a/_SUCCESS", "b/\udcff", "b/5"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("書")
    (tmp_path / "b/link").symlink_to(tmp_path / "a/1")
    (tmp_path / "c").symlink_to(tmp_path / "b")
    inputs = [str(tmp_path / name) for name in ("c/5", "a*", "b")]
    plain = list_inputs(inputs, LOCAL)
    assert [file.path for file in plain] == [
        str(tmp_path / name) for name in ("c/5", "a-b/1", "a/1", "a/2", "b/\udcff")
    ]
    monkeypatch.setattr("titlecore.file_info._FILES_IN_A_CHUNK", 2)
    packed = list_inputs(inputs, LOCAL)
    assert isinstance(packed, PackedFiles) and list(packed) == plain
    assert (packed[-1], packed[1:4]) == (plain[-1], plain[1:4])
    assert list(without(packed, [plain[2].path], [])) == plain[:2] + plain[3:]


def test_witnesses_stand_for_each_name_and_each_output():
    paths = ["/a-b/1", "/a/1", "/a/2", "/b/x.csv", "/b/y.txt", "/o/part-00001-0123abcd.avro"]
    assert sorted(witnesses(paths, ["/a", "/b/*.txt", "/empty"])) == ["/a/1", "/b/y.txt", paths[-1]]


def test_an_account_is_the_same_however_its_files_come():
    def receipt(number, documents, rejected):
        counters = Counter({"documents": documents, "rejected: bad JSON": rejected})
        return Receipt(Slice(f"/{number:02d}", 1, "", 0, 1), counters=+counters)

    receipts = [receipt(i, 0, 1 if i % 2 else 2 + (i == 6)) for i in range(26)]
    whole, pieces = Account(receipts), Account()
    for start in range(0, 26, 4):
        pieces.add(receipts[start : start + 4])
    assert pieces.counters == whole.counters and pieces.warnings == whole.warnings
    assert whole.warnings[-1] == "the same goes for 4 more files"
    assert "/06 has the most" in pieces.too_many_rejects(0.5, "o")
