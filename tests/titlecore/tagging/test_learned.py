import numpy as np
import pytest

from titlecore.errors import ModelError
from titlecore.records import Document
from titlecore.tagging.options import TagOptions
from titlecore.tagging.tagger import Tagger


def test_marks_teach_which_quotations_are_titles(build, corpus):
    model = build(corpus, train=True)
    assert model.tagger().method == "learned"
    text = "她主演的電影「鹿島燈」下週上映。市府推動「鯨霧橋」政策已有三年。"
    assert model.titles(text) == [("鹿島燈", "quotes")]


def test_labels_teach_unmarked_titles(build, model, labelled):
    for each in (model, build(labelled=labelled, train=True)):
        assert each.titles("推薦你看鹿島燈湖，很好看。") == [("鹿島燈湖", "unmarked")]
        assert each.titles("股市收盤小幅上漲。") == []


def test_a_title_vouches_for_its_other_mentions_but_not_for_a_common_word(model):
    document = Document("", "鯨島沙雪奪獎", "電影《鯨島沙雪》和《會議》上映。會議將在下午舉行。")
    found = [(row["field"], row["text"], row["evidence"]) for row in model.rows([document])[0]]
    assert found == [
        ("title", "鯨島沙雪", "repeat"),
        ("text", "鯨島沙雪", "marks"),
        ("text", "會議", "marks"),
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("電影《鯨島》（Whale Isle）上映", ["鯨島", "Whale Isle"]),
        ("電影《鯨島（Whale Isle）》上映", ["鯨島", "Whale Isle"]),
        ("電影《鯨島》（英語：Go, Whale，暫譯）上映", ["鯨島", "Go, Whale"]),
        ("電影《鯨島》（1999）和《霧（上）》（見圖）", ["鯨島", "霧（上）"]),
    ],
)
def test_foreign_names(model, text, titles):
    assert [title for title, _ in model.titles(text)] == titles


def test_the_same_input_gives_the_same_model(build, model, corpus, labelled):
    other = build(corpus[::-1], ["從未提起的書", "雾港来信"], labelled[::-1], train=True, batch=50)
    for ours, theirs in ((model.tables, other.tables), (model.learned, other.learned)):
        assert ours.keys() == theirs.keys()
        assert [name for name in ours if not np.array_equal(ours[name], theirs[name])] == []


def test_weights_stay_valid_with_later_tables(build, model, corpus):
    later = build(corpus[:100] + ["《全新的書》"])
    later.learned = model.learned
    assert later.titles("她主演的電影「鹿島燈」下週上映。") == [("鹿島燈", "quotes")]


def test_a_corpus_without_quotations_does_not_make_every_quotation_a_title(build):
    model = build([f"她主演的電影《第{number}個夏天》下週上映。" for number in range(300)], train=True)
    assert model.titles("議員批評這是「浪費公帑」的做法。", method="learned") == []


def test_training_on_noise_gives_finite_weights(build, noise):
    learned = build(noise(1, 400), train=True).learned
    assert learned
    assert all(np.isfinite(array).all() for array in learned.values())


def test_too_few_titles_teach_nothing(build, corpus):
    assert build(corpus[:5], train=True).learned == {}


def test_another_format_is_refused(model):
    with pytest.raises(ModelError, match="train"):
        Tagger(model.tables, model.learned | {"format": np.array([0])}, model.segmenter, TagOptions())


def test_short_labelled_texts_teach_for_long_documents_too(model):
    found = model.titles("港口貨運量持續成長。推薦你看鹿島燈湖，很好看。" * 40)
    assert [title for title, _ in found] == ["鹿島燈湖"] * 40
