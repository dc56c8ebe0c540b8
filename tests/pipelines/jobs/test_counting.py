import gzip

import numpy as np

from benchmarks.memory_totals import MemoryTotals
from tests.corpora import SAMPLE, counts, read_lines, records, run_json, tables, write_lines
from titlecore.counts import sample
from titlecore.counts.tally import Tally
from titlecore.formats.reading import read
from titlecore.model import counting, sample_merging, tasks
from titlecore.model.store import Store
from titlecore.model.stored_totals import StoredTotals
from titlecore.tagging.published import lexicon
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter

CATALOGUE = ("--catalogue", SAMPLE / "catalogue.txt")


def test_the_job_counts_what_one_tally_does_without_beam(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "ROWS_IN_MEMORY", 100)
    monkeypatch.setattr(sample, "BUDGET", 5000)
    monkeypatch.setattr(sample_merging, "FEWEST_IN_A_SHARE", 2)
    corpus = write_lines(tmp_path / "a.jsonl", records(300, 1))
    cli("count", corpus, *CATALOGUE, "--model", tmp_path / "m", "--split-bytes", 20_000)

    tally, segmenter = Tally(), default_segmenter()
    for role, path in (("catalogue", CATALOGUE[1]), ("text", corpus)):
        batch = Batch(list(read(str(path), role=role)), segmenter)
        for count in tasks.COUNTERS[role]:
            count(batch, tally)
    expected = MemoryTotals(tally)
    lexicon.count_plain(batch, lexicon.candidates(expected, segmenter), tally)
    store = Store(tmp_path / "m")
    found = StoredTotals(store, store.state(store.version()))
    assert found.names() == expected.names()
    assert all(np.array_equal(found.read(name).rows, expected.read(name).rows) for name in found.names())
    assert tally.samples and all(found.sample(group) == expected.sample(group) for group in tally.samples)
    assert len(store.state(store.version()).sources[-1].entries["samples"]) == 1


def test_workers_splits_and_files_change_nothing_in_a_trained_model(cli, tmp_path):
    documents = records(280, 1)
    write_lines(tmp_path / "one/a.jsonl", documents)
    for i in range(70):
        write_lines(tmp_path / f"many/{i}.jsonl", documents[i::70])
    (tmp_path / "a.gz").write_bytes(gzip.compress((tmp_path / "one/a.jsonl").read_bytes()))
    ways = [["one"], ["one", "--workers", 2, "--split-bytes", 7000], ["many"], ["a.gz"]]
    for i, (name, *flags) in enumerate(ways):
        cli("train", tmp_path / name, *CATALOGUE, "--model", tmp_path / f"m{i}", *flags)
        assert counts(tmp_path / f"m{i}") == counts(tmp_path / "m0")
        assert tables(tmp_path / f"m{i}") == tables(tmp_path / "m0")
    assert {"tagging-learned", "headlining-learned"} <= tables(tmp_path / "m0").keys()


def test_too_many_rejects_publish_nothing_and_the_rerun_reuses_the_work(cli, tmp_path):
    corpus = write_lines(tmp_path / "a.jsonl", records(10, 1))
    corpus.write_bytes(corpus.read_bytes() + b'{"text": \n')
    assert "1 of 11 records" in cli("count", corpus, *CATALOGUE, "--model", tmp_path / "m", status=1).err
    assert Store(tmp_path / "m").numbers() == [] and run_json(tmp_path / "m")["status"] == "failed"
    again = cli("count", corpus, *CATALOGUE, "--model", tmp_path / "m", "--max-reject-share", 0.2)
    assert "Carrying on from 2 finished splits" in again.err
    [rejects] = (tmp_path / "m").glob("rejects-*")
    assert [each["file"] for each in read_lines(rejects)] == [str(corpus)]


def test_a_limited_trial_is_replaced_by_the_full_count(cli, tmp_path):
    for seed in (1, 2, 3):
        write_lines(tmp_path / f"in/{seed}.jsonl", records(20, seed))
    cli("count", tmp_path / "in", "--model", tmp_path / "m", "--limit", 25)
    assert Store(tmp_path / "m").version().documents == 25
    cli("count", tmp_path / "in", "--model", tmp_path / "m", "--full")
    cli("count", tmp_path / "in", "--model", tmp_path / "fresh")
    assert counts(tmp_path / "m") == counts(tmp_path / "fresh")


def test_a_model_of_a_catalogue_alone_tags(cli, tmp_path):
    cli("train", *CATALOGUE, "--model", tmp_path)
    assert '"text":"紅樓夢"' in cli("tag", "--model", tmp_path, "--text", "他讀《紅樓夢》。").out
