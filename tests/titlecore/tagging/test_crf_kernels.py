"""The loops that fit and run the character CRF, against plain Python."""

import itertools
import math
import random
import re

import numpy as np
import pytest

from tests.titlecore.tagging.references import (
    GOLDEN,
    LF,
    OTHER,
    WIDTH,
)
from titlecore.records import Document
from titlecore.tagging.learned import crf
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.passages import Passages

pytestmark = pytest.mark.kernels


def gap_templates(plain, i):
    """The two values of each of the CRF's templates, for the gap after character `i`."""
    letters, j = plain.letters, i + 1
    h, k = i - (letters[i] != LF), j + (letters[j] != LF)
    before, after, left, right = plain.notes[i], plain.notes[j], plain.word(i), plain.word(j)
    cut, shapes = left != right, before.shape * 256 + after.shape
    return {
        "character before": (letters[i], 0),
        "character after": (letters[j], cut),
        "pair of characters": (letters[i] * 2**21 + letters[j], 0),
        "pair before": (letters[h] * 2**21 + letters[i], after.shape),
        "word before": (left.key, cut),
        "word after": (right.key if cut else right.tag, right.rank),
        "parts of speech": (left.tag * 2**16 + right.tag, cut),
        "cue before": (before.cue_ends, after.shape),
        "cue after": (after.cue_starts, before.shape),
        "known title that ends": (before.grade_ends, cut),
        "known title that starts": (after.grade_starts, cut),
        "known title that goes on": (before.grade_goes_on, 0),
        "four shapes": (shapes, plain.notes[h].shape * 256 + plain.notes[k].shape),
        "shapes and known titles": (shapes, before.grade_ends // 32 * 8 + after.grade_starts // 32),
        "marks and line breaks": (before.mark * 8 + after.mark, (letters[i] == LF) + 2 * (letters[j] == LF)),
    }


def crf_lines(analysis, tags=None):
    return crf.Lines.of(analysis, np.zeros(len(analysis.letters), np.uint8) if tags is None else tags)


def test_the_templates_of_the_crf(plain):
    expected = np.zeros((len(plain.text), crf.FEATURES), int)
    for i in range(len(plain.text) - 1):
        if plain.letters[i : i + 2] != [LF, LF]:
            for name, (first, second) in gap_templates(plain, i).items():
                mixed = (first * OTHER + (second * 16 + crf.TEMPLATES.numbers[name] + 1) * GOLDEN) % WIDTH
                bits = 18 if re.match("character|pair|word", name) else 15
                expected[i, crf.TEMPLATES.columns[name]] = mixed >> (64 - bits)
    assert crf_lines(plain.analysis).rows.tolist() == expected.tolist()


def test_a_step_of_the_crf_follows_the_gradient(model):
    """From weights of 0, every tagging is as likely as another. Only rows that name words are dropped out."""
    passages = Passages([Document("", None, "看山川a")], model.segmenter)
    analysis = Analysis(passages, Gazetteer(model.tables, model.learned), model.learned)
    lines = crf_lines(analysis, np.array(["BMESO?".index(tag) for tag in "OO?BEOO"], np.uint8))
    taggings = [tags for tags in map("".join, itertools.product("BMESO", repeat=4)) if is_tagging(tags)]
    errors = np.zeros((10, 4))  # Of character `i`, in row `i + 1`.
    for i, tag in enumerate("BEO", 1):
        errors[i + 3] = [(tag == each) - np.mean([tags[i] == each for tags in taggings]) for each in "BMES"]
    columns = [crf.TEMPLATES.columns[name][0] for name in ("four shapes", "parts of speech", "cue after")]
    weights, squares = np.zeros((crf.ROWS, 16)), np.full(crf.ROWS, 0.2)
    for gap, rows in enumerate(lines.rows[:, columns]):
        for row in filter(None, rows):
            squares[row] += (errors[gap : gap + 4] ** 2).sum() / 4
            weights[row] += 0.045 * errors[gap : gap + 4].ravel() / np.sqrt(squares[row])
    used = lines.rows[:, columns]
    assert np.abs(weights).max() > 0.01
    trainer = crf.Trainer()
    trainer.learn(lines, np.zeros(1, np.int64))
    assert trainer.squares[used] == pytest.approx(squares[used], abs=1e-5)
    assert trainer.weights[used] == pytest.approx(weights[used], abs=1e-5)


def is_tagging(tags):
    return re.fullmatch("(O|S|BM*E)*", tags)


def test_the_crf_scores_a_long_text_across_its_blocks(plain):
    """Forward-backward over each line, in plain floats."""
    weights = np.random.default_rng(0).integers(-9, 9, (crf.ROWS, 16), np.int8)
    weights[0] = 0
    sums = np.zeros((len(plain.text) + 3, 4))
    for gap, rows in enumerate(crf_lines(plain.analysis).rows):
        sums[gap : gap + 4] += weights[rows].sum(axis=0).reshape(4, 4) / crf.SCALE
    odds, choice = np.exp(sums[1:]), random.Random(0)
    posterior = crf.run(plain.analysis, weights)
    for line in re.finditer("[^\n]+", "".join(map(chr, plain.letters))):
        start = choice.randrange(*line.span())
        end = choice.randint(start + 1, min(start + 4, line.end()))
        own = odds[start, crf.SINGLE]
        if end > start + 1:
            own = (
                odds[start, crf.BEGIN] * odds[start + 1 : end - 1, crf.MIDDLE].prod() * odds[end - 1, crf.END]
            )
        parts = (odds[line.start() : start], odds[end : line.end()], odds[line.start() : line.end()])
        before, after, whole = map(log_total, parts)
        found = posterior.of_spans(np.array([start]), np.array([end]))[0, 0]
        assert found == pytest.approx(own * math.exp(before + after - whole), 1e-3)


def log_total(odds):
    """The log of the summed odds of all taggings of these characters."""
    logarithm, open_title = 0.0, 0.0
    for begin, middle, end, single in odds.tolist():
        closed = 1 + single + open_title * end
        logarithm, open_title = logarithm + math.log(closed), (begin + open_title * middle) / closed
    return logarithm
