"""Which documents and which titles reach the tables."""

import pytest

from titlecore.records import Document
from titlecore.tagging import lexicon, statistics, tables
from titlecore.tagging.matching import StringSet

CHINESE = [f"第{i}次重看小津的《東京物語》，還是很感動。" for i in range(5)]
OTHERS = {
    "Japanese by its field": Document("", None, "映画東京物語上映中", "ja"),
    "Japanese by its script": Document("", None, "久しぶりに東京物語を見ました。『東京物語』がすきです。"),
    "Korean by its field": Document("", None, "映畫東京物語上映", "ko"),
    "Korean by its script": Document("", None, "오랜만에 東京物語 영화를 다시 보았습니다. 정말 좋았습니다."),
}


def counts(model):
    return {name: model.totals.read(name).rows.tolist() for name in model.totals.names()}


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
def test_other_languages_count_in_neither_pass(build, other):
    mixed = build([other] * 15 + CHINESE + [other] * 15)
    assert counts(mixed) == counts(build(CHINESE))
    assert mixed.titles("我昨天看了東京物語。", method="rules") == [("東京物語", "lexicon")]


@pytest.mark.parametrize("language", [None, "zh", "en"])
def test_plain_uses_in_chinese_keep_a_title_out_of_the_lexicon(build, language):
    model = build(CHINESE + [Document("", None, "我昨天看了東京物語。", language)] * 30)
    assert tables.lexicon(model.tables) == []


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
def test_labels_in_other_languages_are_neither_counted_nor_sampled(build, other):
    first = {"titles": [[0, 2]]}
    kept = [Document("", None, "活着很好看", meta=first), Document("", None, "Up", meta=first)]
    mixed = build(labelled=[Document("", None, other.text, other.language, meta=first), *kept])
    assert counts(mixed)[statistics.STRINGS] == counts(build(labelled=kept))[statistics.STRINGS]
    assert {each.text for each in mixed.totals.sample(statistics.LABELLED)} == {"活着很好看", "Up"}


def test_candidates_differ_from_those_of_a_pass_that_counted_other_languages(build):
    """That pass stored the set of strings alone, and a file is searched again only for other candidates."""
    model = build(CHINESE)
    arrays = lexicon.candidates(model.totals, model.segmenter)
    assert arrays.keys() > StringSet.stored(arrays, "candidate").arrays("candidate").keys()
