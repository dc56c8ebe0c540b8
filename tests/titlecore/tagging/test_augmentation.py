"""Rewritten training text must keep its tags on the right characters."""

import re
from random import Random

import pytest

from titlecore.tagging.learned import augmentation as rewrite
from titlecore.tagging.learned import views, weak_labels
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.tagged_text import FOLDS, Edit, TaggedText


def tagged(text, fold=0):
    """Titles are in square brackets."""
    plain = TaggedText(text, "O" * len(text), False, fold)
    return plain.edited(Edit.title(*each.span(), each[1]) for each in re.finditer(r"\[(.*?)\]", text))


def shown(each):
    assert len(each.text) == len(each.tags) and re.fullmatch(r"([O?~]|S|BM*E)*", each.tags)
    return each.edited(Edit.plain(a, b, f"[{each.text[a:b]}]") for a, b in each.titles()).text


def outcomes(change, text, *arguments):
    return {shown(change(tagged(text), *arguments, Random(seed))) for seed in range(200)}


def test_marks_go_but_not_those_inside_a_title():
    assert outcomes(rewrite.without_marks, "讀《[論〈詩〉]》《[家]》。") == {
        f"讀[論〈詩〉]{gap}[家]。" for gap in "、， "
    }


def test_punctuation_goes_but_not_that_of_a_title():
    assert outcomes(rewrite.without_punctuation, "好，看[色，戒！]。真好。") == {
        "好看[色，戒！]真好",
        "好 看[色，戒！] 真好",
    }


def test_sentences_do_not_end_inside_a_title():
    pieces = rewrite.sentences(tagged("看[你好！李]吧。\n 不看？」好的"), Random(0))
    assert list(map(shown, pieces)) == ["看[你好！李]吧。", "不看？」", "好的"]


def test_a_fragment_holds_a_whole_title():
    assert outcomes(rewrite.fragment, "昨天，看[色，戒]了，很好，真的。") == {
        "看[色，戒]了",
        "昨天，看[色，戒]了",
        "看[色，戒]了，很好",
    }


def test_a_title_is_swapped_alike_everywhere_and_a_periodical_stays():
    assert outcomes(rewrite.with_other_titles, "[山城日報]評[家]，[家]好", ["甲乙", "丙丁戊"]) == {
        f"[山城日報]評[{name}]，[{name}]好" for name in ("甲乙", "丙丁戊")
    }


def test_a_namesake_is_a_known_title_if_there_is_one():
    assert outcomes(rewrite.with_namesake, "一分錢也不要", {"一分錢"}) == {"一分錢也不要\n[一分錢]"}


def test_titles_are_swapped_only_within_a_fold():
    marking = [tagged(f"看[第{fold}部{i}]吧。", fold) for fold in range(FOLDS) for i in range(9)]
    lines = list(views.crf_lines(views.Corpus([], marking, [], []), Random(0)))
    assert {(line.fold, line.text[start + 1]) for line in lines for start, _ in line.titles()} == {
        (fold, str(fold)) for fold in range(FOLDS)
    }


@pytest.mark.parametrize("views_of", [views.of_enclosed, views.of_unmarked, views.of_repeats])
def test_every_view_of_noise_is_well_tagged(model, noise, views_of):
    gazetteer = Gazetteer(model.tables, model.learned)
    texts = list(weak_labels.by_marks(noise(3, 400), model.segmenter, gazetteer, model.learned))
    corpus = views.Corpus([each._replace(labelled=True) for each in texts[:100]], texts, texts[::3], [])
    assert all([shown(each) for each in view.texts] for view in views_of(corpus, Random(0)))
