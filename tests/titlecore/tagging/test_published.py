"""The rules, the lexicon, boilerplate and naive Bayes."""

import math
import random

import numpy as np
import pytest

from titlecore.errors import UsageError
from titlecore.records import Document
from titlecore.tagging import statistics, tables
from titlecore.tagging.options import CountOptions, TagOptions
from titlecore.tagging.published import lexicon
from titlecore.text.batch import Batch


def test_the_decision_tree(model):
    text = "《甲乙》和〈丙丁〉，還有霧港來信。他說：「山川」，又喊「快走！」，電影「星月」上映。"
    assert model.titles(text, method="rules") == [
        ("甲乙", "marks"),
        ("丙丁", "marks"),
        ("霧港來信", "lexicon"),
    ]
    refused = {span["text"]: span["evidence"] for span in model.tagger(method="rules").explain(text)["spans"]}
    assert refused | {"山川": "colon", "快走！": "sentence", "星月": "possible"} == refused


def test_bayes_verifies_quotations_by_their_context(model):
    text = "她主演的電影「鹿島燈」下週上映。市府推動「鯨霧橋」政策已有三年。"
    assert model.titles(text, method="bayes") == [("鹿島燈", "bayes")]
    assert model.titles(text, method="bayes", features=("length", "recurrence")) == []
    assert len(model.titles(text, method="bayes", features=("length",), prior=0.9)) == 2


def test_bayes_weights_are_the_smoothed_ratio_of_counts(build):
    model = build(["看《甲》", "看《乙》", "看《丙》", "說「丁」", "看「戊」"])
    (span,) = model.tagger(features=("context",)).explain("看「己」")["spans"]
    weight = math.log((1 + 0.5 / 8 + 1 / 2) / (0.5 + 1 / 8 + 1 / 2))
    assert span["weights"] == [
        ["prior", "0.11", pytest.approx(math.log(11 / 89))],
        ["context", "看", pytest.approx(weight)],
    ]
    assert span["score"] == pytest.approx(1 / (1 + 89 / 11 / math.exp(weight)), abs=1e-4)


def test_the_lexicon_keeps_catalogued_titles_that_are_mostly_marked(build):
    texts = [
        "讀《霧港來信》",
        "讀《霧港來信》",
        "又讀《霧港來信》",
        "讀《今天很冷》",
        "讀《未編目的書》",
        "讀《霧港》",
        "讀《圖書館》",
    ]
    texts += ["他說今天很冷。"] * 3 + ["读《雾港来信》"]
    catalogue = ["雾港来信", "今天很冷", "沒人提過", "霧港", "圖書館"]
    assert tables.lexicon(build(texts, catalogue).tables) == [("霧港來信", 4)]
    assert tables.lexicon(build(texts).tables) == [("霧港來信", 4), ("未編目的書", 1)]
    assert len(tables.lexicon(build(texts, catalogue, marked_share=0.2, shortest_title=2).tables)) == 3


def test_a_lexicon_title_must_lie_on_word_boundaries(build):
    model = build(["讀《霧港之經》"])
    assert model.titles("他读雾港之经。", method="rules") == [("雾港之经", "lexicon")]
    assert model.titles("霧港之經營得好", method="rules") == []


def test_a_title_wrapped_over_two_lines_is_the_same_title(build):
    model = build(["讀《霧港來信》", "讀《霧港\n來信》"])
    assert tables.lexicon(model.tables) == [("霧港來信", 2)]
    assert model.titles("看「霧港\n來信」", method="rules") == [("霧港\n來信", "lexicon")]


def test_the_marked_share_holds_where_the_second_pass_lags(build):
    model = build(["讀《今天很冷》"] + ["他說今天很冷。"] * 9)
    statistics.count_text(Batch([Document("", None, "讀《今天很冷》")] * 20, model.segmenter), model.tally)
    assert tables.lexicon(tables.derive(model.totals, model.segmenter, CountOptions())) == []


def test_boilerplate_is_learned_and_a_popular_title_is_none(build, corpus):
    choice = random.Random(0)
    texts = [f"{text} 《閱讀原文》" for text in corpus[:40]]
    texts += [f"{text}大家都在讀《霧港來信》" for text in corpus[40:140]]
    texts += [f"《鹿島燈》是一部好電影。{text}" for text in corpus[140:240]]
    texts += [
        f"《財經》{''.join(choice.sample(text, 12))}".replace("》《", "》好")
        for text in map(only_han, corpus[:60])
    ]
    texts += ["重複的一篇。 《孤本》"] * 50
    model = build(texts)
    assert tables.summary(model.tables)["boilerplate"] == ["財經", "閱讀原文"]
    assert model.titles("《霧港來信》很好。 《閱讀原文》") == [("霧港來信", "marks")]
    assert build(corpus[:40]).titles("好。 《閱讀原文》") == [("閱讀原文", "marks")]


def only_han(text):
    return [character for character in text if character.isalpha()]


def test_counts_do_not_depend_on_batches_or_order(build, noise):
    documents = noise(0)
    whole, parts = build(documents), build(documents[::-1], batch=7)
    assert lexicon.USAGE in whole.totals.names()
    assert whole.totals.names() == parts.totals.names()
    for name in whole.totals.names():
        assert np.array_equal(whole.totals.read(name).rows, parts.totals.read(name).rows), name
    assert whole.totals.sample(statistics.WITH_MARKS) == parts.totals.sample(statistics.WITH_MARKS)


def test_other_languages_teach_nothing(build):
    model = build(["He read “Fog”.", "彼は「こんにちは」と言いました"])
    assert model.tables == {}
    with pytest.raises(UsageError, match="titlecore count"):
        model.tagger()


def test_text_without_marks_still_makes_a_tagger(build):
    model = build(["今天天氣晴朗。"], train=True)
    assert model.titles("《甲乙》與「丙丁」") == [("甲乙", "marks")]
    with pytest.raises(UsageError, match="titlecore train"):
        model.tagger(method="learned")


@pytest.mark.parametrize(
    "bad", [{"method": "crf"}, {"features": ("colour",)}, {"prior": 1}, {"threshold": 1.5}]
)
def test_bad_options(bad):
    with pytest.raises(UsageError):
        TagOptions(**bad)
