"""The compiled loops, against plain Python."""

import itertools
import random
import re
from collections import Counter

import numpy as np
import pytest

from titlecore.records import Document
from titlecore.tagging import boilerplate
from titlecore.tagging.learned import crf
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.marks import LONGEST, PAIRS
from titlecore.tagging.matching import StringSet, mentions, on_word_boundaries
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import bayes
from titlecore.text.codes import Strings
from titlecore.text.keys import string_keys
from titlecore.text.segmenter import default_segmenter

pytestmark = pytest.mark.kernels


def passages_of(*texts):
    return Passages([Document("", None, text) for text in texts], default_segmenter())


def folded(passages):
    return "".join(map(chr, passages.codes))


def enclosed(text):
    spans = passages_of(text).enclosed
    return [text[start - 2 : end - 2] for start, end in zip(spans.starts, spans.ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        *((f"看{pair[0]}甲乙{pair[1]}吧", ["甲乙"]) for pair in PAIRS),
        ("《論〈甲〉》", ["論〈甲〉", "甲"]),
        ("《甲《乙》", ["乙"]),
        ("甲》《乙》》", ["乙"]),
        ("「甲《乙」丙》", ["甲《乙"]),
        ("《》「 」『…』", []),
        ("《 甲 》", ["甲"]),
        ("《甲\n乙》《丙\n\n丁》", ["甲\n乙"]),
        ('"甲"和"乙"', ["甲", "乙"]),
        ('五"寬。\n他看"甲"', ["甲"]),
        ("‘Don’t Go’", ["Don’t Go"]),
        (f"《{'甲' * (LONGEST + 1)}》", []),
        ("「" * 1000 + "《甲》", ["甲"]),
    ],
)
def test_pairing(text, spans):
    assert enclosed(text) == spans


@pytest.mark.parametrize("seed", range(3))
def test_pairing_as_a_plain_stack_does(seed):
    choice = random.Random(seed)
    for _ in range(100):
        text = "".join(choice.choices("《》「」『』甲乙", k=20))
        stack, expected = [], []
        for i, character in enumerate(text):
            partner = {"》": "《", "」": "「", "』": "『"}.get(character)
            if character in "《「『":
                stack.append(i)
            elif partner in [text[each] for each in stack]:
                while text[opening := stack.pop()] != partner:
                    pass
                if set(text[opening:i]) & set("甲乙"):
                    expected.append((opening, text[opening + 1 : i]))
        assert enclosed(text) == [span for _, span in sorted(expected)]


def test_marks_do_not_pair_across_fields():
    assert not len(Passages([Document("", "《甲", "乙》")], default_segmenter()).enclosed.starts)


def test_the_places_of_boilerplate():
    choice = random.Random(0)
    pieces = ["《甲》", "《甲》", "乙", "乙" * 19, "a", "。", " ", ")", "，"]
    passages = passages_of(*("".join(choice.choices(pieces, k=choice.randrange(12))) for _ in range(500)))
    spans, text, expected = passages.enclosed, folded(passages), []
    for opening, closing in zip(spans.opens, spans.closes, strict=True):
        before, after = text[:opening].rpartition("\u2029")[2], text[closing + 1 :].partition("\u2029")[0]
        if after[:1].isalnum():
            expected.append(boilerplate._ELSEWHERE if before else boilerplate._COLUMN_TAG)
        elif before[-1:] in " 。)" and min(len(before), len(after)) < 40:
            expected.append(boilerplate._FOOT if len(after) <= len(before) else boilerplate._HEAD)
        else:
            expected.append(boilerplate._ELSEWHERE)
    assert len(set(expected)) == 4
    assert (
        boilerplate._places(passages.codes, passages.segmenter.kinds, spans.opens, spans.closes).tolist()
        == expected
    )


def occurrences(text, string, first=0, limit=None):
    def cuts(at):
        return text[at - 1 : at + 1].isascii() and text[at - 1 : at + 1].isalnum()

    places = (i for i in range(first, limit or len(text)) if text.startswith(string, i))
    return [(i, i + len(string)) for i in places if not cuts(i) and not cuts(i + len(string))]


@pytest.mark.parametrize("seed", range(3))
def test_string_sets_find_every_occurrence(seed):
    choice = random.Random(seed)
    strings = sorted({"".join(choice.choices("甲乙丙a ", k=choice.randint(1, 5))) for _ in range(150)})
    passages = passages_of(*("".join(choice.choices("甲乙丙丁a ", k=size)) for size in (0, 30, 5000)))
    found = StringSet.build(passages.segmenter.fold(strings)).matches(passages)
    text = folded(passages)
    expected = [(*span, entry) for entry, string in enumerate(strings) for span in occurrences(text, string)]
    assert sorted(zip(*found, strict=True)) == sorted(expected)


@pytest.mark.parametrize("seed", range(3))
def test_recurrence(seed):
    choice = random.Random(seed)
    passages = passages_of(*("".join(choice.choices("甲甲乙「」", k=60)) for _ in range(40)))
    spans, text = passages.enclosed, folded(passages)
    expected = [
        len(occurrences(text, text[start:end], *passages.bounds[owner : owner + 2]))
        for start, end, owner in zip(spans.starts, spans.ends, spans.owners, strict=True)
    ]
    assert mentions(passages, spans.starts, spans.ends).counts.tolist() == expected


def test_segmenting_round_a_span_cuts_as_the_whole_text_does(corpus):
    passages = passages_of(*corpus[:60], "「甲」", "one two three four five extraordinarily 「乙」 long")
    segmenter, spans = passages.segmenter, passages.enclosed
    tokens = segmenter.tokens(Strings(passages.codes, passages.bounds))
    text = folded(passages).replace("《", "「").replace("》", "」")
    observed = bayes.observe(passages, spans, np.ones(len(spans.starts), int))
    for i, owner in enumerate(spans.owners):
        own = slice(*tokens.bounds[owner : owner + 2])
        words = list(zip(tokens.starts[own], tokens.ends[own], strict=True))
        context = [word for word in words if word[0] < spans.opens[i]][-5:]
        context += [word for word in words if word[0] > spans.closes[i]][:5]
        inside = [word for word in words if spans.starts[i] <= word[0] < spans.ends[i]]
        values = observed.values[observed.bounds[i] : observed.bounds[i + 1]]
        for feature, expected in ((bayes.CONTEXT, context), (bayes.COMPONENT, inside)):
            keys = string_keys([text[start:end] for start, end in expected])
            assert Counter(values[bayes.feature_of(values) == feature] >> 2) == Counter(keys >> 2)

    starts = np.flatnonzero(passages.codes[:-4] > 0x4000)
    starts = starts[passages.codes[starts + 2] > 0x4000]
    aligned = on_word_boundaries(passages, starts, starts + 3)
    assert aligned.tolist() == (np.isin(starts, tokens.starts) & np.isin(starts + 3, tokens.ends)).tolist()


def test_the_chain_gives_the_chances_of_summing_over_all_taggings(model):
    passages = passages_of("看山川a星月")
    analysis = Analysis(passages, Gazetteer(model.tables, model.learned), model.learned)
    weights = np.random.default_rng(0).integers(-9, 9, (crf.ROWS, 16), np.int8)
    lines = crf.Lines.of(analysis, np.zeros(9, np.uint8))
    scores = np.zeros((12, 4))
    for gap, rows in enumerate(lines.rows[:9]):
        scores[gap : gap + 4] += weights[rows].sum(axis=0).reshape(4, 4) / crf.SCALE
    totals, everything = Counter(), 0.0
    for tags in map("".join, itertools.product("BMESO", repeat=6)):
        if re.fullmatch("(O|S|BM*E)*", tags):
            odds = np.exp(sum(scores[i + 3, "BMES".index(tag)] for i, tag in enumerate(tags) if tag != "O"))
            everything += odds
            totals.update({(each.start() + 2, each.end() + 2): odds for each in re.finditer("S|BM*E", tags)})
    chain = crf.run(analysis, weights)
    expected = {span: odds / everything for span, odds in totals.items()}
    assert chain.of_spans(*np.array(list(expected)).T.copy())[0] == pytest.approx(
        list(expected.values()), 1e-4
    )
    assert set(zip(*chain.proposals(0.05), strict=True)) == {
        span for span in expected if expected[span] >= 0.05
    }
