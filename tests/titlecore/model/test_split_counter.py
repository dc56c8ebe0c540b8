"""A file that shares a batch must get the very rows that it gets alone, or withdrawing it spoils the sums."""

import random

import pytest

from benchmarks.memory_totals import MemoryTotals
from tests.corpora import SAMPLE, records, write_lines
from titlecore.corpus.splits import Slice, Split
from titlecore.counts.runs import merge_runs
from titlecore.counts.sample_runs import merge_samples
from titlecore.counts.shared_tally import SharedTally
from titlecore.counts.tally import Tally
from titlecore.formats.options import ReadOptions
from titlecore.formats.reading import read
from titlecore.model import counting, gathering, pack_writer, tasks
from titlecore.model.state import COUNTS, SECOND
from titlecore.model.store import Store
from titlecore.storage import LOCAL, join
from titlecore.tagging.published import lexicon
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter

ODD = [
    {"title": "Cafe\u0301 opens", "text": "The cafe\u0301 opens today, in NFD."},
    {"title": "《紅樓夢》", "text": "……"},
    {"text": "No title here, and 「燈塔」 twice: 「燈塔」。"},
    {"text": "映画《七人の侍》を見た。"},
]


def documents(role):
    if role == "text":
        return records(150, 1) + ODD * 5
    if role == "catalogue":
        titles = (SAMPLE / "catalogue.txt").read_text(encoding="utf-8").splitlines()
        return [{"title": each} for each in titles + ["Emma", "長" * 300] * 5]
    return [
        {"text": f"他讀第{chr(0x5C71 + i % 7)}號燈塔{i}遍", "titles": [[2, 7]] if i % 5 else []}
        for i in range(90)
    ]


def scattered(folder, role):
    """Files of none to five documents, and one that is too large to share."""
    chance, left, paths = random.Random(1), documents(role), []
    chance.shuffle(left)
    while left:
        size = chance.randrange(6)
        paths.append(write_lines(folder / f"{len(paths)}.jsonl", left[:size]))
        left = left[size:]
    paths.insert(7, write_lines(folder / "large.jsonl", documents(role) * 10))
    return [str(path) for path in paths]


def by_name(pack, store, positions):
    found = {}
    for name, run in pack.runs(store.data, positions):
        found.setdefault(name, []).append(run)
    return found


def table(pack, store, positions):
    return {
        name: [row for rows in merge_runs(runs, LOCAL) for row in rows.tolist()]
        for name, runs in by_name(pack, store, positions).items()
    }


def samples(pack, store, position):
    groups = by_name(gathering.samples_of(pack.name, store), store, [position])
    return {group: merge_samples(runs, LOCAL) for group, runs in groups.items()}


@pytest.mark.parametrize(
    ("role", "layer"), [("text", COUNTS), ("text", SECOND), ("catalogue", COUNTS), ("labelled", COUNTS)]
)
def test_files_that_share_a_batch_keep_their_own_counts_and_samples(tmp_path, monkeypatch, role, layer):
    store, segmenter, paths = Store(tmp_path / "m"), default_segmenter(), scattered(tmp_path / "in", role)
    candidates = None
    if layer == SECOND:
        tally = Tally()
        tasks.COUNTERS["text"][0](Batch(list(read(paths[7])), segmenter), tally)
        arrays = lexicon.candidates(MemoryTotals(tally), segmenter)
        candidates = join(store.data, store.put_arrays("candidates", arrays))
    cutter = join(store.data, store.put_arrays("segmenter", segmenter.arrays))
    counter = counting.SplitCounter(counting.Pass(store, layer, "recipe", (cutter,), candidates))
    slices = tuple(Slice.whole(LOCAL.info(path), role) for path in paths)
    shared = []
    monkeypatch.setattr(counting, "SharedTally", lambda files: shared.append(files) or SharedTally(files))
    monkeypatch.setattr(counting, "BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(pack_writer, "ROWS_IN_MEMORY", 100)
    together = counter.count(Split("together", slices), ReadOptions())
    assert len(shared) > 1 and not any(7 in files for files in shared)

    monkeypatch.setattr(counting, "SMALL_FILE", -1)
    alone = counter.count(Split("alone", slices), ReadOptions())
    assert together.receipts == alone.receipts
    for position in range(len(paths)):
        assert table(together, store, [position]) == table(alone, store, [position])
        if layer == COUNTS:
            assert samples(together, store, position) == samples(alone, store, position)
    halves = [range(0, len(paths), 2), range(1, len(paths), 2)]
    parts = [by_name(alone, store, half) for half in halves]
    total = table(together, store, range(len(paths)))
    assert total and total.keys() == parts[0].keys() | parts[1].keys()
    for name, rows in total.items():
        runs = parts[0].get(name, []) + parts[1].get(name, [])
        assert rows == [row for chunk in merge_runs(runs, LOCAL) for row in chunk.tolist()]
