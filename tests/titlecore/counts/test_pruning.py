import tempfile
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from titlecore.counts import pruning, runs
from titlecore.tagging.published import bayes


@pytest.mark.parametrize("rows_in_memory", [10, 10**6])
def test_a_sum_is_exact_whether_or_not_it_spills(monkeypatch, tmp_path, rows_in_memory):
    monkeypatch.setattr(pruning, "_ROWS_IN_MEMORY", rows_in_memory)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    random = np.random.default_rng(0)
    parts = [(random.integers(0, 900, 300, np.uint64), n % 2, random.integers(1, 5, 300)) for n in range(20)]
    expected = Counter()
    for keys, sub, counts in parts:
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            expected[key, sub] += count
    rows = np.concatenate([chunk.rows for chunk in pruning.summed(parts)])
    assert rows.tolist() == [[*pair, count] for pair, count in sorted(expected.items())]
    assert not list(tmp_path.iterdir())
    assert not list(pruning.summed([]))


def test_a_small_sum_needs_no_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    [chunk] = pruning.summed([(np.array([7, 7], np.uint64), 1, np.array([2, 3]))])
    assert chunk.rows.tolist() == [[7, 1, 5]]


def test_pruning_keeps_the_commonest_however_the_rows_are_cut():
    counts = np.random.default_rng(0).integers(1, 6, (500, 1))
    keys = np.arange(500, dtype=np.uint64)
    expected = sorted(sorted(range(500), key=lambda key: -counts[key, 0])[:30])
    for step in (7, 100, 500):
        chunks = ((keys[at : at + step], counts[at : at + step]) for at in range(0, 500, step))
        assert pruning.commonest(chunks, 1, 30)[0].tolist() == expected


def test_the_bayes_weights_never_hold_the_whole_vocabulary(monkeypatch):
    monkeypatch.setattr(pruning, "_ROWS_IN_MEMORY", 5000)
    monkeypatch.setattr(runs, "_ROWS_IN_MEMORY", 5000)
    monkeypatch.setattr(bayes, "_MOST_WEIGHTS", 100)
    common = np.array([4], np.uint64), np.array([9])

    def new_words(parts):
        random = np.random.default_rng(0)
        for _ in range(parts):
            yield random.integers(2, 2**62, 2000, np.uint64) << np.uint64(2), np.ones(2000, np.int64)

    bayes.estimate([common], new_words(10))  # Loads the compiled code.
    tracemalloc.start()
    try:
        tables = bayes.estimate([common], new_words(200))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(tables["bayes_values"]) == 100 and tables["bayes_values"][0] == 4
    assert peak < 200 * 2000 * runs.ROW_BYTES / 2
