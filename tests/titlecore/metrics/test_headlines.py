import random

import pytest

from titlecore.metrics.headlines import rouge_l, title_word_overlap, word_keys
from titlecore.text.segmenter import default_segmenter


def test_overlap_compares_sets():
    assert title_word_overlap("aabcx", "abde") == (0.5, 0.5, 0.5)
    assert title_word_overlap("a", "abc") == pytest.approx((1, 1 / 3, 0.5))
    assert title_word_overlap("", "abc") == title_word_overlap("a", "") == (0, 0, 0)


def test_rouge_l_agrees_with_the_plain_table():
    rng = random.Random(0)
    for _ in range(300):
        ours, theirs = (rng.choices("abcd", k=rng.randint(1, 80)) for _ in range(2))
        row = [0] * (len(theirs) + 1)
        for word in ours:
            above, row = row, [0]
            for i, other in enumerate(theirs):
                row.append(above[i] + 1 if word == other else max(above[i + 1], row[i]))
        assert rouge_l(ours, theirs) == pytest.approx(2 * row[-1] / (len(ours) + len(theirs)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("U.S. Oil up 3.5%", ["u", "s", "oil", "up", "3", "5"]),
        ("కువైట్\u200cలో కువైట్\u200c వేడుకలు", ["కువైట్\u200cలో", "కువైట్", "వేడుకలు"]),
        ("Cafe\u0301!", ["caf\u00e9"]),
        ("經濟，發展", ["经济", "发展"]),
    ],
)
def test_words(text, words):
    found, *each = word_keys([text, *words], default_segmenter())
    assert [[key] for key in found] == each
