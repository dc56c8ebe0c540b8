"""The loops that describe each character and word to the learned tagger, against plain Python."""

import itertools
import re

import numpy as np
import pytest

from tests.titlecore.tagging.references import (
    LF,
    STOP,
    Word,
    joined,
    rows_of,
)
from titlecore.tagging.languages import CHINESE
from titlecore.tagging.learned import analysis as noting
from titlecore.tagging.learned.analysis import DIGIT, FOREIGN, HAN_SHAPE, LOWER, UPPER
from titlecore.tagging.learned.gazetteer import IN_PLAIN, LEAST_STRENGTH, Gazetteer, Withheld, own_keys
from titlecore.tagging.marks import MARKED, PAIRS
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.characters import HAN, LETTER, SPACE
from titlecore.text.codes import Strings
from titlecore.text.keys import EMPTY, string_keys

pytestmark = pytest.mark.kernels


def test_letters_and_shapes(plain):
    alike = {pair[1]: "」" for pair in PAIRS} | {pair[0]: "「" for pair in PAIRS}
    expected = []
    for character, raw in zip(plain.text, map(chr, plain.passages.raw), strict=True):
        kind = plain.passages.segmenter.kinds[ord(character)]
        if kind == HAN:
            shape = HAN_SHAPE
        elif character in "0123456789":
            character, shape = "0", DIGIT
        elif kind == LETTER:
            shape = FOREIGN if character > "ɏ" else UPPER if raw.isupper() else LOWER
        else:
            blank = "\n" if character in f"\n\r{STOP}" else " "
            character = blank if kind == SPACE else alike.get(character, character)
            shape = FOREIGN + 1 + ord(character) % 241
        expected.append((ord(character), shape))
    assert list(zip(plain.letters, [note.shape for note in plain.notes], strict=True)) == expected


def test_marks(plain):
    expected = [0] * len(plain.text)
    for span in rows_of(plain.passages.enclosed):
        inside = noting.IN_TITLE_MARKS if span.markings == MARKED else noting.IN_QUOTATION
        expected[span.opens + 1 : span.closes] = [inside] * (span.closes - span.opens - 1)
        if span.markings == MARKED:
            expected[span.opens] = expected[span.closes] = noting._PAIRED
    lone = {
        "《": (1, noting.LONE_OPENING, noting._AFTER_LONE),
        "》": (-1, noting.LONE_CLOSING, noting._BEFORE_LONE),
    }
    for i, character in enumerate(plain.text):
        if character in lone and expected[i] != noting._PAIRED:
            step, expected[i], beside = lone[character]
            reach = range(i + step, i + 24 * step, step)
            for j in itertools.takewhile(lambda j: plain.letters[j] != LF and not expected[j], reach):
                expected[j] = beside
    assert [note.mark for note in plain.notes] == expected


def test_words(plain):
    segmenter = plain.passages.segmenter
    tokens = segmenter.tokens(Strings(plain.passages.codes, plain.passages.bounds))
    ends = dict(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    expected, start = [], 0
    while start < len(plain.text):
        end, shape = ends.get(start, start + 1), plain.notes[start].shape
        spelling = [ord(each) for each in plain.text[start:end]]
        if shape > FOREIGN or shape == DIGIT:
            spelling = [ord("0"), end - start] if shape == DIGIT else [plain.letters[start]]
        word = Word(start, end, joined(spelling, int(EMPTY)), shape, 0)
        if shape == HAN_SHAPE:
            for entry in np.flatnonzero(segmenter.word_keys == word.key)[:1]:
                rank = min(max(int(segmenter.word_frequencies[entry]).bit_length() // 2, 1), 7)
                word = word._replace(tag=256 + int(segmenter.word_tags[entry]), rank=rank)
        expected.append(word)
        start = end
    assert plain.words == expected
    assert plain.at == [i for i, word in enumerate(expected) for _ in range(word.start, word.end)]


def test_cues(plain):
    cues = [(word, name) for name, words in CHINESE.cue_words.items() for word in words.split()]
    folded = plain.passages.segmenter.fold([word for word, _ in cues]).decode()
    classes = dict(zip(folded, [name for _, name in cues], strict=True))
    starting, ending = [""] * len(plain.text), [""] * len(plain.text)
    for cue in sorted(classes, key=len):
        for found in re.finditer(f"(?=({cue}))", plain.text):
            start, end = found.span(1)
            whole = plain.word(start).start == start, plain.word(end - 1).end == end
            if (cue.isascii() and not all(whole)) or (len(cue) == 1 and not whole[1]):
                continue
            ending[end - 1] = classes[cue]
            if len(cue) > 1 or whole[0]:
                starting[start] = classes[cue]
    names = plain.analysis.cue_names
    assert [names[note.cue_starts] for note in plain.notes] == starting
    assert [names[note.cue_ends] for note in plain.notes] == ending


def test_grades(model, plain):
    expected = [[0, 0, 0] for _ in plain.text]
    for match, strength in zip(rows_of(plain.analysis.known), plain.analysis.strengths, strict=True):
        if strength < LEAST_STRENGTH:
            continue
        has = model.tables["known_documents"][match.entries] > 0
        level = sum(strength > edge for edge in (0.03, 0.07, 0.14, 0.25, 0.45, 0.65, 0.85))
        length = min(match.ends - match.starts - 2, 3)
        grade = int(f"{level:03b}{length:02b}{has[IN_LABELS]:b}{has[IN_MARKS]:b}{has[IN_CATALOGUE]:b}", 2)
        places = [
            (match.starts, 0),
            (match.ends - 1, 1),
            *((i, 2) for i in range(match.starts, match.ends - 1)),
        ]
        for i, which in places:
            expected[i][which] = max(expected[i][which], grade)
    assert [[note.grade_starts, note.grade_ends, note.grade_goes_on] for note in plain.notes] == expected


def test_a_training_document_does_not_see_its_own_counts(build):
    texts = ["看《山川》", "看《山川》", "看《星月》", "「山川」和星月", "「風雨」", "「風雨」"]
    model = build(texts)
    gazetteer = Gazetteer(model.tables, {})
    keys = string_keys(["山川", "星月", "风雨", "未见"])

    def counts(owner, forgotten):
        own = own_keys(keys[:3], np.zeros(3, int))
        withheld = Withheld.of(own, np.array([IN_MARKS, IN_MARKS, IN_QUOTES]), forgotten)
        found = gazetteer.counts(keys, np.full(4, owner), withheld)
        return found[:, [IN_MARKS, IN_QUOTES, IN_PLAIN]].tolist()

    assert counts(1, 1.0) == [[2, 1, 0], [1, 0, 1], [0, 2, 0], [0, 0, 0]]
    # What is left of the second and third is less than the tables would have kept.
    assert counts(0, 0.0) == [[1, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert counts(0, 1.0) == [[0, 0, 0]] * 4
