import numpy as np
import pytest

from titlecore.headlining.layout import Layout
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing import word_classes
from titlecore.metrics.headlines import word_keys
from titlecore.records import Document
from titlecore.text.segmenter import Segmenter, default_segmenter


def words_of(text, language):
    return SegmentedTexts([text], default_segmenter().in_language(language))


@pytest.mark.parametrize(
    ("language", "text", "openings"),
    [
        ("en", "Fares rose on Monday.Passengers protested.The mayor spoke.", "Fares Passengers The"),
        ("en", "Northwind Pvt. Ltd. bought ferries. The deal closes.", "Northwind The"),
        ("en", "Dr. Ann Q. Moss met Sen. Berg of the U.S. Senate. Prof. Lind left.", "Dr Prof"),
        ("en", "Sales rose 3.5% at example.com in May. 😀 They fell in June.", "Sales They"),
        ("en", "Warner Bros. Discovery met on Oct. 5, Nov. 6 and Jan. 7. Staff protested.", "Warner Staff"),
        ("de", "Er kam am 16. Dezember. Sie ging.", "Er Sie"),
        ("hi", "निगम ने आनंद प्रा. लि. को ठेका दिया। काम मई में होगा।", "निगम काम"),
        ("hi", "योजना शुरू की | लोगों को लाभ होगा | मंत्री ने बताया |", "योजना लोगों मंत्री"),
        ("te", "డా. కె.వి.ఆర్. రావు వచ్చారు. సభ జరిగింది.", "డా సభ"),
        ("te", "హైదరాబాద్ | సభ జరిగింది. జనం వచ్చారు. నేతలు మాట్లాడారు. వర్షం కురిసింది.", "హైదరాబాద్ సభ జనం నేతలు వర్షం"),
        ("en", "News | Fares rose in 2019. Passengers left.", "News Passengers"),
        ("zh", "图书馆启用︒市民排队︒", "图书馆 市民"),
        ("zh", "研究了藻类.结果表明数量增加.", "研究 结果表明"),
        ("my", "မိုးရွာသည်။ လေတိုက်သည်။", "မိုးရွာ လေတိုက်"),
    ],
)
def test_where_sentences_start(language, text, openings):
    words = words_of(text, language)
    starts = words.starts[Layout(words).opens_sentence].tolist()
    assert len(starts) == len(openings.split())
    assert all(map(text.startswith, openings.split(), starts))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ja", "😀東京で新しいレストランを開く。", "東京 で 新しい レストラン を 開く"),
        ("th", "รัฐบาลประกาศนโยบายใหม่", "รัฐบาล ประกาศ นโยบาย ใหม่"),
    ],
)
def test_icu_cuts_the_languages_without_spaces(model_of, language, text, words):
    found = words_of(text, language)
    assert found.spell(np.arange(len(found.keys))) == words.split()
    counts = model_of([Document("", text, text, language)]).headliner().setup(language).counts
    assert counts.words(found.keys).both.tolist() == [1] * len(found.keys)


def test_an_older_model_cuts_japanese_as_it_counted_it():
    older = Segmenter({name: each for name, each in default_segmenter().arrays.items() if name != "opencc"})
    assert word_keys(["レストランを"], older.in_language("ja")) == word_keys(["レストランを"], older)
    assert len(word_keys(["レストランを"], default_segmenter().in_language("ja"))[0]) == 2


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("language", "text", "name", "members"),
    [
        ("en", "It doesn't add nothings, not now", "negation", "t not"),
        ("en", "Rumours buy and buys buyers", "verb", "buy buys"),
        ("en", "Read more: read all", "boilerplate", "Read"),
        ("zh", "不断上涨，並未下跌", "negation", "並未"),
    ],
)
def test_word_classes(language, text, name, members):
    words = words_of(text, language)
    every = np.arange(len(words.keys))
    found = word_classes.classify(words, Layout(words), every) & word_classes.BITS[name] > 0
    assert words.spell(every[found]) == members.split()


def test_every_list_is_of_a_known_class():
    for language in word_classes._files():
        assert set(word_classes.lists_of(language)) <= {*word_classes.BITS, "verb_endings"}
