import itertools
import random
from dataclasses import replace

import pytest

from tests.corpora import records, write_lines
from titlecore.corpus import splits
from titlecore.corpus.content import add_digests, measure, range_digest
from titlecore.corpus.listing import covers, list_inputs
from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.storage import LOCAL


def listed(folder, *names, **more):
    found = list_inputs([str(folder / name) for name in names], LOCAL, **more)
    return [file.path.removeprefix(f"{folder}/") for file in found]


def test_files_folders_and_patterns_give_each_file_once(tmp_path):
    for name in ["[1998]a.txt", "b.txt", "d/c.txt", "d/.hidden", "d/.git/x", "d/e.txt.part", "d/out/x.txt"]:
        write_lines(tmp_path / name, [{}])
    (tmp_path / "d/loop").symlink_to(tmp_path / "d")
    assert listed(tmp_path, "[1998]a.txt") == ["[1998]a.txt"]
    assert listed(tmp_path, "d", "*.txt", "b.txt", exclude=[str(tmp_path / "d/out")]) == [
        "d/c.txt",
        "[1998]a.txt",
        "b.txt",
    ]
    assert listed(tmp_path, "d/.hidden") == ["d/.hidden"]


@pytest.mark.parametrize("name", ["out", "out/*"])
def test_of_an_output_folder_only_the_parts_are_input(tmp_path, name):
    for each in ["part-0.jsonl", "rejects-0.jsonl", "run.json", "sample.jsonl", ".titlecore/job.json"]:
        write_lines(tmp_path / "out" / each, [{}])
    assert listed(tmp_path, name) == ["out/part-0.jsonl"]


@pytest.mark.parametrize(
    ("name", "message"), [("x.txt", "no such file"), ("*.txt", "no file matches"), (".", "has no files")]
)
def test_nothing_to_read_is_an_error(tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        listed(tmp_path, name)


def test_what_a_name_covers():
    assert all(
        covers(name, "/a/b/c.txt")
        for name in ["/a", "/a/b/", "/a/*/*.txt", "/a/**/c.txt", "/a/b/c.txt", "/a/?"]
    )
    assert not any(covers(name, "/a/b/c.txt") for name in ["/a/b/c", "/a/*.txt", "/a/b/*.gz", "/a/b/c.txt/d"])


def test_a_digest_is_the_same_for_any_cut_and_sees_swapped_blocks(tmp_path):
    chance, path = random.Random(1), tmp_path / "a"
    blocks = [chance.randbytes(1 << 20) for _ in range(3)]
    path.write_bytes(b"".join(blocks) + b"end")
    file = LOCAL.info(str(path))
    cuts = [0, 5, 1 << 20, 2_500_000, file.size]
    size, whole, beginnings = measure(file, LOCAL, [*cuts[1:], file.size + 1])
    assert add_digests(range_digest(file, a, b, LOCAL) for a, b in itertools.pairwise(cuts)) == whole
    assert beginnings == {n: range_digest(replace(file, size=n), 0, n, LOCAL) for n in cuts[1:]}
    path.write_bytes(b"".join(reversed(blocks)) + b"end")
    assert size == file.size and measure(file, LOCAL).digest != whole


def test_a_plan_covers_every_byte_once_and_packs_many_small_files(tmp_path):
    paths = [write_lines(tmp_path / f"{i}.jsonl", records(200 if i == 50 else 1, i)) for i in range(100)]
    wholes = [Slice.whole(LOCAL.info(str(path))) for path in paths]
    groups, uncut = splits.plan(wholes, ReadOptions(), LOCAL, 2, split_bytes=30_000)
    planned = [each for group in groups for each in group]
    assert len(groups) < 30 and len(planned) > 100 and not uncut
    assert sum(each.end - each.start for each in planned) == sum(each.size for each in wholes)
    assert splits.uncovered(wholes, planned) == []
    assert splits.uncovered(wholes, planned[:51] + planned[52:]) == [planned[51]]


@pytest.mark.parametrize("bulk", [{"title": "長" * 30_000}, {"post": {"comments": ["word " * 10] * 5000}}])
def test_a_long_title_or_other_field_fills_a_batch_as_text_does(tmp_path, bulk):
    path = write_lines(tmp_path / "a.jsonl", [{"text": "短", **bulk}] * 30)
    with SplitReader(ReadOptions(), LOCAL, None) as reader:
        sizes = [len(batch) for batch, _ in reader.batches(Slice.whole(LOCAL.info(str(path))))]
    assert sum(sizes) == 30 and max(sizes) < 20


@pytest.mark.parametrize("name", ["in", "in/*"])
@pytest.mark.parametrize(
    ("data", "others"),
    [
        (["part-0.csv"], ["_SUCCESS", "_committed_1", "_started_1", "_temporary/0/part-0.csv", "_logs/a"]),
        (["_day=1/part.0.parquet"], ["_metadata", "_common_metadata", "_staging/part.0.parquet"]),
        (["000000_0"], ["_tmp.000001_0", "_impala_insert_staging/a", "_scratch/000002_0"]),
        (["day=1/000000_0_copy_1.gz"], ["_task_tmp.-ext-10000/000001_0", "day=1/_tmp.000001_0"]),
        (["0.part", "1.part"], ["news.csv.part"]),
        (["train/data-0.arrow"], ["dataset_dict.json", "train/dataset_info.json", "train/state.json"]),
        (["_index.md", "_posts/a.md", "state.json"], []),
    ],
)
def test_what_spark_dask_and_datasets_leave_beside_their_data(tmp_path, name, data, others):
    for each in data + others:
        write_lines(tmp_path / "in" / each, [{}])
    assert listed(tmp_path, name) == [f"in/{each}" for each in data]
