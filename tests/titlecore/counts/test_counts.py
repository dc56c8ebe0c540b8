import functools
import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.memory_totals import MemoryTotals
from titlecore.counts import runs, sample, summing
from titlecore.counts.runs import Run, create_runs, cut_into_shards, merge_runs
from titlecore.counts.sample_runs import merge_samples, write_merged, write_sample
from titlecore.counts.tally import Tally
from titlecore.errors import ModelError
from titlecore.records import Document
from titlecore.storage import LOCAL
from titlecore.text.codes import encode
from titlecore.text.keys import string_keys


def random_pairs(chance, count):
    """Few keys, one of them with very many subs."""
    keys = [0, 1, 2**64 - 1, *(random.Random(i).getrandbits(64) for i in range(400))]
    return [
        (keys[5], chance.getrandbits(11))
        if chance.random() < 0.3
        else (chance.choice(keys), chance.choice([0, 1, 2**63]))
        for _ in range(count)
    ]


def counted(pairs):
    tally = Tally()
    tally.add("x", *np.array(pairs, np.uint64).reshape(-1, 2).T, owners=np.zeros(len(pairs), int))
    return MemoryTotals(tally).read("x").rows


def plain(pairs):
    return [[key, sub, count] for (key, sub), count in sorted(Counter(pairs).items())]


def stored(folder, parts):
    with create_runs(str(folder / "parts.npy"), LOCAL) as writer:
        return [writer.write([counted(pairs)]) for pairs in parts]


@pytest.mark.parametrize("count", [0, 1, 50, 20_000])
def test_a_tally_equals_a_counter(count):
    pairs = random_pairs(random.Random(count), count)
    assert counted(pairs).tolist() == plain(pairs)


@pytest.mark.parametrize("seed", range(5))
def test_streamed_sums_are_exact_and_keep_each_key_whole(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(runs, "_ROWS_IN_MEMORY", 1)
    chance = random.Random(seed)
    parts = [random_pairs(chance, chance.choice([0, 10, 5000])) for _ in range(6)] + [
        random_pairs(chance, 5000)
    ]
    found = stored(tmp_path, parts)
    chunks = list(merge_runs([*found, found[0]._replace(sign=-1)], LOCAL))
    assert len(chunks) > 1
    assert np.concatenate(chunks).tolist() == plain(sum(parts[1:], []))
    assert all(before[-1, 0] < after[0, 0] for before, after in zip(chunks, chunks[1:], strict=False))


@pytest.mark.parametrize("shards", [1, 2, 7])
def test_shards_part_a_run_by_key(tmp_path, shards):
    [run] = stored(tmp_path, [[(random.Random(i).getrandbits(64), 0) for i in range(20_000)]])
    everything = np.load(run.path)
    parts = list(cut_into_shards(run, shards, LOCAL))
    assert sum(part.stop - part.start for _, part in parts) == 20_000
    for shard, part in parts:
        assert {key * shards >> 64 for key in everything[part.start : part.stop, 0].tolist()} == {shard}


@pytest.mark.parametrize("seed", range(3))
def test_the_combiner_gives_one_answer_in_any_merge_order(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(summing, "FAN_IN", 3)
    chance = random.Random(seed)
    parts = [random_pairs(chance, 300) for _ in range(20)]
    found = stored(tmp_path, parts)
    combiner = summing.RunSum(str(tmp_path), str(tmp_path / "scratch"), LOCAL)

    def singles():
        return [
            combiner.add_input(combiner.create_accumulator(), run) for run in chance.sample(found, len(found))
        ]

    tree = singles()
    while len(tree) > 1:
        tree.append(combiner.merge_accumulators([tree.pop(chance.randrange(len(tree))) for _ in range(2)]))
    orders = [
        functools.reduce(combiner.add_input, found, []),
        combiner.merge_accumulators(singles()),
        tree[0],
    ]
    shards = [combiner.extract_output(each) for each in orders]
    assert len({(shard.checksum, shard.fingerprint) for shard in shards}) == 1
    assert np.load(tmp_path / shards[0].file).tolist() == plain(sum(parts, []))
    assert combiner.extract_output(found[1:]).fingerprint != shards[0].fingerprint


def test_a_run_cut_short_is_refused_by_name(tmp_path):
    [run] = stored(tmp_path, [[(1, 1)]])
    with pytest.raises(ModelError, match="parts.npy is damaged"):
        list(merge_runs([Run(run.path, 0, 2)], LOCAL))


def test_spellings_come_back_with_their_counts():
    texts = ["a", "紅樓夢", "\0\U0010ffff", "紅樓夢", "x" * 300]
    strings, tally = encode(texts), Tally()
    tally.add_spellings("x", strings.codes, strings.starts, strings.ends, owners=np.arange(len(texts)))
    found = MemoryTotals(tally).spellings("x")
    assert dict(zip(found.strings.decode(), found.counts.tolist(), strict=True)) == Counter(texts)
    assert MemoryTotals(tally).spellings("x", string_keys(["紅樓夢", "none"])).strings.decode() == ["紅樓夢"]


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_is_the_same_however_the_documents_are_parted(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(sample, "BUDGET", 3000)
    chance = random.Random(seed)
    texts = [f"{number}" + "x" * (number * 37 % 400) for number in chance.choices(range(300), k=500)]
    expected, size = [], 0
    for _, text in sorted(set(zip(string_keys(texts).tolist(), texts, strict=True))):
        if size < 3000:
            expected.append(text)
        size += len(f'[null,"{text}",null]')

    cuts = [0, *sorted(chance.sample(range(1, 500), 6)), 500]
    found, seen = [], sample.Cutoff(3000)
    with create_runs(str(tmp_path / "samples.npy"), LOCAL) as writer:
        for start, end in zip(cuts, cuts[1:], strict=False):
            tally = Tally({"g": seen.key})
            documents = [Document("", None, each) for each in texts[start:end]]
            tally.sample("g", string_keys(texts[start:end]), documents, owners=np.arange(end - start))
            seen.show(*sample.keys_and_sizes(tally.samples["g"].records()))
            found.append(write_sample(writer, tally.samples["g"].records()))
    merged = merge_samples(chance.sample(found, len(found)), LOCAL)
    assert [sample.read_record(record).text for record in merged.values()] == expected
    with create_runs(str(tmp_path / "merged.npy"), LOCAL) as writer:
        run = write_merged(writer, found, LOCAL)
    assert merge_samples([run], LOCAL) == merged


def test_of_two_records_with_one_key_a_merged_sample_keeps_the_first_whole(tmp_path):
    with create_runs(str(tmp_path / "samples.npy"), LOCAL) as writer:
        runs = [write_sample(writer, each) for each in ({2: b"first"}, {1: b"a", 2: b"the second", 3: b"z"})]
    assert merge_samples(runs, LOCAL) == {1: b"a", 2: b"first", 3: b"z"}


def test_a_sample_that_is_cut_short_is_an_error_that_names_its_file(tmp_path):
    path = tmp_path / "samples.npy"
    with create_runs(str(path), LOCAL) as writer:
        run = write_sample(writer, {1: b"x" * 48})
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ModelError, match=r"samples\.npy is damaged"):
        merge_samples([run], LOCAL)
