from dataclasses import replace

import numpy as np
import pytest

from tests.corpora import SAMPLE, records, write_lines
from titlecore.headlining import tables as headline_tables
from titlecore.model import drafts, tasks
from titlecore.model.store import Store
from titlecore.model.stored_totals import StoredTotals
from titlecore.tagging import tables as tag_tables
from titlecore.tagging.options import CountOptions
from titlecore.tagging.published import lexicon
from titlecore.text.segmenter import Segmenter


@pytest.mark.parametrize("shards", [1, 7])
@pytest.mark.parametrize("most", [None, 5])
def test_tables_derived_by_shard_are_those_of_the_whole(cli, tmp_path, monkeypatch, shards, most):
    footers = [{"text": f"第{n}則消息說了{chr(0x5C71 + n)}的事。《閱讀全文》"} for n in range(40)]
    corpus = write_lines(tmp_path / "a.jsonl", [*records(60, 0), *records(60, 1), *footers])
    cli("count", corpus, "--catalogue", SAMPLE / "catalogue.txt", "--model", tmp_path / "m")
    if most:
        monkeypatch.setattr(lexicon, "MOST_STRINGS", most)
        monkeypatch.setattr(headline_tables, "MOST_WORDS", most)
        monkeypatch.setattr(headline_tables, "MOST_BIGRAMS", most)
    store = Store(tmp_path / "m")
    version, state = store.version(), store.state(store.version())
    totals, segmenter = StoredTotals(store, state), Segmenter(store.arrays(version, "segmenter"))
    whole = {
        "candidates": lexicon.candidates(totals, segmenter),
        "tagging": tag_tables.derive(totals, segmenter, CountOptions()),
        "headlining": headline_tables.derive(totals),
    }
    draft = replace(drafts.start(store, version, state, CountOptions()), shards=shards)
    draft = drafts.derive(drafts.run_round(draft, tasks.CANDIDATES))
    for part, expected in whole.items():
        np.testing.assert_equal(dict(store.arrays(draft.version, part)), expected)
    assert bool(whole["tagging"]["pruned_strings"][0]) == bool(most)
    assert len(whole["tagging"]["boilerplate_keys"]) == 1
