"""Titles that overlap each other: counts stay exact, and memory does not grow with the overlap."""

import tracemalloc

import numpy as np
import pytest

from titlecore.records import Document
from titlecore.tagging import matching
from titlecore.tagging.marks import MARKED, PLAIN
from titlecore.tagging.matching import StringSet, mentions
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import lexicon
from titlecore.text.keys import string_keys
from titlecore.text.segmenter import default_segmenter

TITLES = ["鯨" * length for length in range(2, 101)]
MARKS = "".join(f"《{title}》" for title in TITLES)
RUN = "鯨" * 60_000
MOST_BYTES = 45_000_000  # One list of the run's matches takes 56 MB, or 142 MB with the titles over 40.


def passages_of(*texts):
    return Passages([Document("", None, text) for text in texts], default_segmenter())


def strings_of(titles):
    return StringSet.build(default_segmenter().fold(titles))


def traced(function, text):
    """The function's result and its peak of memory. A first call, on a little of the text, compiles."""
    function(text[: len(MARKS) + 200])
    tracemalloc.start()
    try:
        return function(text), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def overlapping(build, corpus, labelled):
    return build(
        [*corpus, *(f"她主演的電影《{title}》下週上映。" for title in TITLES)], TITLES, labelled, train=True
    )


@pytest.mark.kernels
def test_a_scan_gives_every_match_once_in_bounded_chunks():
    sizes = 9000, 0, 150, 5000
    chunks = list(strings_of(TITLES).scan(passages_of(*("鯨" * size for size in sizes))))
    assert len(chunks) > 2 and max(len(chunk.starts) for chunk in chunks) <= matching._CHUNK
    starts, _, entries = map(np.concatenate, zip(*chunks, strict=True))
    assert np.diff(np.sort(starts * 100 + entries)).all()
    assert np.bincount(entries).tolist() == [
        sum(max(size - len(title) + 1, 0) for size in sizes) for title in TITLES
    ]


@pytest.mark.kernels
def test_only_crowded_blocks_are_thinned():
    passages = passages_of("鯨" * 5, "山川" + "鯨" * 9050, "鯨" * 4)
    found = strings_of([*TITLES, "山川"]).matches(passages)
    owners = passages.owners(found.starts)
    assert np.bincount(owners).tolist() == [10, 92, 6]
    crowded = found.take(owners == 1)
    origin = passages.text_starts[1]
    assert sorted(zip(crowded.starts - origin, crowded.ends - origin, strict=True)) == [
        (0, 2),
        *((start, min(start + 100, 9052)) for start in range(2, 9052, 100)),
    ]


@pytest.mark.kernels
def test_mentions_are_counted_in_full_and_kept_thinned():
    passages = passages_of("「山」山", MARKS + "鯨" * 9000, "「鯨鯨」鯨鯨鯨")
    found = mentions(passages, passages.enclosed.starts, passages.enclosed.ends)
    runs = [9000, *map(len, TITLES)]
    expected = [sum(max(run - len(title) + 1, 0) for run in runs) for title in TITLES]
    assert found.counts.tolist() == [2, *expected, 3]
    assert len(found.found.starts) == 2 + 99 + 90 + 3


def test_counting_is_exact_and_bounded(build):
    model, peak = traced(
        lambda text: build([text + "。山川", "鯨鯨鯨鯨", "山川"], [*TITLES, "山川"]), MARKS + RUN
    )
    assert peak < MOST_BYTES

    def usage(title):
        rows = model.totals.read(lexicon.USAGE, string_keys(model.segmenter.fold([title]))).rows
        return {(sub & 3, sub >> 2): count for _, sub, count in rows.tolist()}

    assert usage("鯨鯨") == {(MARKED, 10): 1, (PLAIN, 3): 1}
    assert usage("鯨" * 40) == {(MARKED, 10): 1}
    assert usage("山川") == {(PLAIN, 1): 2}


@pytest.mark.parametrize("always", [(), tuple(TITLES)], ids=["alone", "corrected"])
@pytest.mark.parametrize("method", ["rules", "bayes", "learned"])
def test_tagging_is_bounded(overlapping, method, always):
    text = f"{MARKS}{RUN}。電影《甲乙》"
    found, peak = traced(lambda text: overlapping.titles(text, method=method, always=always), text)
    assert peak < MOST_BYTES and found[-1] == ("甲乙", "marks")


def test_the_lexicon_tags_a_crowded_run_wherever_it_stands_in_the_batch(overlapping):
    documents = [Document("", None, "鯨" * size) for size in (40, 12_000, 8000)]
    rows = overlapping.rows(documents, method="rules")
    assert rows == [overlapping.rows([each], method="rules")[0] for each in documents]
    assert [(row["start"], row["end"]) for row in rows[1]] == [(i, i + 40) for i in range(0, 12_000, 40)]
