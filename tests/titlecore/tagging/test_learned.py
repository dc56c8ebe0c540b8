import dataclasses

import numpy as np
import pytest

from titlecore.errors import ModelError
from titlecore.learning.feature_names import pack
from titlecore.records import Document
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.learned import analysis, crf, features, span_scorer
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.spans import enclosed_spans
from titlecore.tagging.learned.tagger import FORMAT
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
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


def test_a_newer_format_is_refused(model):
    with pytest.raises(ModelError, match=f"format {FORMAT + 1}.*upgrade"):
        scores(model, {"format": np.array([FORMAT + 1])})


def scores(model, changes=()):
    """Of every span of a text, with some of the learned arrays changed."""
    text = "電影「鹿島燈」和演唱會《森湖》見於《山城日報》與《森林法》。中央社推薦你看鹿島燈湖，很好看。"
    tagger = Tagger(model.tables, model.learned | dict(changes), model.segmenter, TagOptions())
    weighings = tagger.scorer.weigh(Passages([Document("", None, text)], model.segmenter))[-1]
    return np.concatenate([each.odds for each in weighings]).tolist()


def test_a_new_model_finds_its_features_by_name(model, monkeypatch):
    before, of_text = scores(model), features.of_text
    monkeypatch.setattr(features, "of_text", lambda *given: dict(reversed(of_text(*given).items())))
    assert scores(model) == before


def test_a_model_keeps_its_own_numbers_for_the_classes_of_cues(model, monkeypatch):
    def measured(arrays):
        passages = Passages([Document("", None, text)], model.segmenter)
        analysed = Analysis(passages, Gazetteer(model.tables, model.learned), arrays)
        spans = enclosed_spans(passages)
        described = features.of_text(analysed, spans) | {"law": features.is_law(analysed, spans)}
        return {name: values.tolist() for name, values in described.items()}

    text = "你看過電影「鹿島」和演唱會《森湖》嗎？《山城日報》說《森林法》由「中央社」出版。"
    words = {"new": "燈籠", **dict(reversed(LANGUAGES["zh"].cue_words.items()))}
    monkeypatch.setitem(LANGUAGES, "zh", dataclasses.replace(LANGUAGES["zh"], cue_words=words))
    renumbered = analysis.cue_arrays(model.segmenter)
    assert measured(renumbered) == measured(model.learned)


@pytest.mark.parametrize(
    ("module", "name"), [(crf, "character before"), (span_scorer, "characters beside it")]
)
def test_a_template_that_a_model_lacks_reads_none_of_its_weights(model, module, name):
    older = {each: number for each, number in module.TEMPLATES.numbers.items() if each != name}
    assert scores(model, module.TEMPLATES.arrays(older)) != scores(model)
    untrained = module.TEMPLATES.untrained_columns(module.TEMPLATES.arrays(older))
    assert untrained.tolist() == list(module.TEMPLATES.columns[name])

    # With no templates at all, the weights make no difference.
    hashed = ("sequence",) if module is crf else ("enclosed_wording", "unmarked_wording")
    zeros = {each: np.zeros_like(model.learned[each]) for each in hashed}
    assert scores(model, module.TEMPLATES.arrays({})) == scores(model, zeros)


@pytest.mark.parametrize(
    "changes",
    [
        {"quoted_inputs": pack(["length", "rhyme"])},
        crf.TEMPLATES.arrays({"rhyme": 0}),
        span_scorer.TEMPLATES.arrays({"rhyme": 0}),
    ],
)
def test_a_model_that_needs_an_unknown_feature_is_refused(model, changes):
    with pytest.raises(ModelError, match="lacks: 'rhyme'; upgrade"):
        scores(model, changes)


def test_a_template_whose_number_has_changed_is_refused(model):
    with pytest.raises(ModelError, match="lacks: 'length'"):
        scores(model, span_scorer.TEMPLATES.arrays({"length": 0}))


def test_short_labelled_texts_teach_for_long_documents_too(model):
    found = model.titles("港口貨運量持續成長。推薦你看鹿島燈湖，很好看。" * 40)
    assert [title for title, _ in found] == ["鹿島燈湖"] * 40
