"""Which documents and which titles reach the tables."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.corpora import write_lines
from titlecore.model import inspection
from titlecore.records import Document
from titlecore.tagging import statistics, tables
from titlecore.tagging.matching import StringSet
from titlecore.tagging.published import lexicon
from titlecore.text.keys import string_keys

CHINESE = [f"第{i}次重看小津的《東京物語》，還是很感動。" for i in range(5)]
OTHERS = {
    "Japanese by its field": Document("", None, "映画東京物語上映中", "ja"),
    "Japanese by its script": Document("", None, "久しぶりに東京物語を見ました。『東京物語』がすきです。"),
    "Korean by its field": Document("", None, "映畫東京物語上映", "ko"),
    "Korean by its script": Document("", None, "오랜만에 東京物語 영화를 다시 보았습니다. 정말 좋았습니다."),
}


def counts(model):
    return {name: model.totals.read(name).rows.tolist() for name in model.totals.names() if "tag/" in name}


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


def test_only_the_strings_of_the_corpus_are_pruned(build, monkeypatch):
    monkeypatch.setattr(lexicon, "MOST_STRINGS", 2)
    catalogue = [f"第{number}號燈塔" for number in range(50)]
    texts = ["《霧港來信》《鹿島燈》《鯨霧橋》", "《霧港來信》《鹿島燈》", "《第49號燈塔》"]
    model = build(texts, catalogue, [Document("", None, "活着很好看", meta={"titles": [[0, 2]]})])
    kept = string_keys(model.segmenter.fold([*catalogue, "活着", "霧港來信", "鹿島燈"]))
    assert model.tables["known_keys"].tolist() == sorted(kept.tolist())
    assert tables.summary(model.tables)["catalogue_titles"] == 50
    assert model.titles("看完，第49號燈塔。", method="rules") == [("第49號燈塔", "lexicon")]
    [note] = tables.omissions([model.tables], 50)
    assert note.startswith("Marked or quoted strings") and note.endswith(": 1.")


def test_earlier_tables_are_reported_only_if_they_were_cut():
    assert tables.omissions([{"known_keys": np.zeros(999_999, np.uint8)}], 5) == []
    [note] = tables.omissions([{"known_keys": np.zeros(1_000_000, np.uint8)}], 5)
    assert "--full" in note


def test_count_and_inspect_say_what_goes_unused(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(inspection, "LABELLED_CHARACTERS", 10)
    write_lines(Path("a.jsonl"), [{"text": text} for text in CHINESE])
    write_lines(Path("zh.jsonl"), [{"text": "活着很好看", "titles": [[0, 2]]}])
    write_lines(Path("ko.jsonl"), [{"text": "東京物語를 보았다", "language": "ko", "titles": [[0, 4]]}])
    Path("usable.txt").write_text("\n".join(["活着", "活着", "山" * 40]), "utf-8")
    Path("odd.txt").write_text("\n".join(["家", "山" * 41, "山" * 100, "山" * 101, "川" * 300]), "utf-8")

    def notes():
        return json.loads(cli("inspect", "m", "--json").out)["notes"][:-1]

    cli("count", "a.jsonl", "--catalogue", "usable.txt", "--model", "m")
    cli("train", "--labelled", "zh.jsonl", "--model", "m", "--full", "--no-starter")
    assert [note[:28] for note in notes()] == ["No learned tagger was fitted"]
    cli("train", "--labelled", "ko.jsonl", "--model", "m", "--no-starter")
    said = cli("count", "--catalogue", "odd.txt", "--model", "m", "--full").err
    *_, unused, unsearched, korean, sampled, _ = found = notes()
    assert unused.endswith("over 100 characters: 2.") and unsearched.endswith("over 40 or a line break: 3.")
    assert korean.endswith("their language: 1.") and "have 14 characters" in sampled
    assert all(note in said for note in found)
