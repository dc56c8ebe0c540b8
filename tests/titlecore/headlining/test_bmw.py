import itertools

import numpy as np
import pytest

from titlecore.headlining.bmw.ordering import bigram_probability, length_probability
from titlecore.headlining.statistics import EDGE
from titlecore.records import Document
from titlecore.text.keys import string_keys

# P(in the title | in the body): oil 3/3, prices 2/3, rise 1/2, the 0/3.
PAIRS = [
    ("Oil prices rise", "the rise in oil prices"),
    ("Oil prices fall", "the oil prices dropped"),
    ("Oil talks end", "the talks on oil prices rise"),
]


@pytest.fixture(scope="module")
def model(model_of):
    return model_of([Document("", title, text) for title, text in PAIRS])


def test_bmw_ranks_by_title_rate_and_bmw_tf_by_rate_times_count(model):
    text = "The rise, the rise, the rise of prices for OIL"
    assert model.row(text, method="bmw")["words"] == ["OIL", "prices", "rise"]
    assert model.row(text)["words"] == ["rise", "OIL", "prices"]
    assert model.row(text)["method"] == "bmw-tf"


def test_ties_go_to_the_earlier_word(model):
    assert model.row("zinc talks tin oil", method="bmw", words=3)["words"] == ["talks", "oil", "zinc"]


def test_the_beam_finds_the_best_order(model):
    counts = model.headliner().setup("en").counts
    rates = {"oil": 1, "prices": 2 / 3, "rise": 1 / 2}

    def score(words):
        keys = np.concatenate([[EDGE], string_keys(words), [EDGE]])
        total = (
            np.log(bigram_probability(counts, keys[:-1], keys[1:])).sum()
            + np.log([rates[w] for w in words]).sum()
        )
        return total / len(words) + np.log(length_probability(counts)[len(words)])

    orders = [each for size in (1, 2, 3) for each in itertools.permutations(rates, size)]
    row = model.row("rise prices oil", method="bmw", candidates=20)
    assert row["headline"] == "oil prices rise"
    found = {each["headline"]: each["score"] for each in row["candidates"]}
    assert found == pytest.approx({" ".join(each): score(each) for each in orders}, abs=1e-3)


def test_limits(model):
    assert model.row("rise prices oil", max_words=2)["headline"] == "oil prices"
    assert len(model.row("rise prices oil", max_chars=9)["headline"]) in range(3, 10)
    assert model.row("rise prices oil", max_chars=2)["reason"] == "no headline fits the limits"


def test_chinese_keeps_its_script_and_takes_no_spaces(model_of):
    model = model_of([Document("", "经济发展", "发展的是经济")])
    assert model.row("發展的是經濟")["headline"] == "經濟發展"
