"""The loops that describe text to the learned tagger, and that fit it, against plain Python.

The references read a batch as strings and lists, and give each template's values by its name.
"""

import itertools
import math
import random
import re
from collections import Counter, namedtuple

import numpy as np
import pytest

from titlecore.records import Document
from titlecore.tagging.languages import chinese
from titlecore.tagging.learned import analysis as noting
from titlecore.tagging.learned import crf, features, span_scorer
from titlecore.tagging.learned.analysis import DIGIT, FOREIGN, HAN_SHAPE, LOWER, UPPER, Analysis
from titlecore.tagging.learned.gazetteer import IN_PLAIN, LEAST_STRENGTH, Gazetteer, Withheld, own_keys
from titlecore.tagging.learned.spans import enclosed_spans, unmarked_spans
from titlecore.tagging.marks import BRACKETED, MARKED, PAIRS, QUOTED
from titlecore.tagging.passages import Passages
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.characters import HAN, LETTER, SPACE
from titlecore.text.codes import Strings
from titlecore.text.keys import EMPTY, string_keys

pytestmark = pytest.mark.kernels

STOP, LF = "\u2029", ord("\n")
GOLDEN, OTHER, WIDTH = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 2**64
Note = namedtuple("Note", "cue_starts cue_ends grade_starts grade_ends grade_goes_on shape mark")
Word = namedtuple("Word", "start end key tag rank")
SAMPLES = [
    "中央社說「世界巡回演唱會」在《山城》音樂會之後，見「美聯社」和 BBC 的 podcast。",
    "",
    "「甲」",
    "看電影" * 12 + "「電影和他的小說與那本書的歌曲」" + "看電影" * 12,
    "他看了 《霧港來信》 (Fog)、《山川》和《ＡＢｃ 2046》，還有「のだめ」「Don’t Go, é!」。",
    "來信》是一部電影，而《山川" + "很好看" * 200,
]


class Plain:
    """An `Analysis` as lists, with `notes[i]` and `words[at[i]]` for character `i`."""

    def __init__(self, analysis):
        self.analysis, self.passages = analysis, analysis.passages
        self.text = "".join(map(chr, self.passages.codes))
        self.letters = analysis.letters.tolist()
        columns = [getattr(noting, name.upper()) for name in Note._fields]
        self.notes = [Note(*row) for row in analysis.notes[:, columns].tolist()]
        bounds, keys, tags, ranks, at = (column.tolist() for column in analysis.words)
        self.at = at[: len(self.text)]
        self.words = [Word(*bounds[i : i + 2], keys[i], tags[i], ranks[i]) for i in range(self.at[-1] + 1)]

    def word(self, i):
        return self.words[self.at[i]]


@pytest.fixture(scope="module")
def plain(model, corpus, labelled, noise):
    documents = [*noise(2), *labelled[:20], *(Document("", None, text) for text in corpus[:20] + SAMPLES)]
    passages = Passages(documents, model.segmenter)
    return Plain(Analysis(passages, Gazetteer(model.tables, model.learned), model.learned))


@pytest.fixture(scope="module", params=["enclosed", "unmarked"])
def spans(request, model, plain):
    if request.param == "enclosed":
        return enclosed_spans(plain.passages)
    return unmarked_spans(plain.analysis, crf.run(plain.analysis, model.learned["sequence"]))


def rows_of(table):
    row = namedtuple("Row", table._fields)
    rows = [row(*values) for values in zip(*(column.tolist() for column in table), strict=True)]
    assert len(rows) > 15
    return rows


def joined(values, key=0):
    for value in values:
        key = (key + value) * GOLDEN % WIDTH
        key ^= key >> 29
    return key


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
        inside = noting._IN_MARKS if span.markings == MARKED else noting.IN_QUOTATION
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
    cues = [(word, name) for name, words in chinese.CUE_WORDS.items() for word in words.split()]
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
    unlabelled = {
        "keys": np.zeros(0, np.uint64),
        "slots": np.full(1, -1, np.int32),
        "counts": np.zeros(0, np.int32),
    }
    gazetteer = Gazetteer(model.tables, {f"unlabelled_{name}": each for name, each in unlabelled.items()})
    keys = string_keys(["山川", "星月", "风雨", "未见"])

    def counts(owner, forgotten):
        own = own_keys(keys[:3], np.zeros(3, int))
        withheld = Withheld.of(own, np.array([IN_MARKS, IN_MARKS, IN_QUOTES]), forgotten)
        found = gazetteer.counts(gazetteer.strings.find(keys), keys, np.full(4, owner), withheld)
        return found[:, [IN_MARKS, IN_QUOTES, IN_PLAIN]].tolist()

    assert counts(1, 1.0) == [[2, 1, 0], [1, 0, 1], [0, 2, 0], [0, 0, 0]]
    # What is left of the second and third is less than the tables would have kept.
    assert counts(0, 0.0) == [[1, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert counts(0, 1.0) == [[0, 0, 0]] * 4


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
    size, bounds = len(analysis.letters), analysis.passages.bounds
    lines = crf.Lines(size)
    lines.add(analysis, np.zeros(size, np.uint8) if tags is None else tags, bounds, np.diff(bounds) > 0)
    return lines


def test_the_templates_of_the_crf(plain):
    expected = np.zeros((len(plain.text), crf.FEATURES), int)
    for i in range(len(plain.text) - 1):
        if plain.letters[i : i + 2] != [LF, LF]:
            for name, (first, second) in gap_templates(plain, i).items():
                mixed = (first * OTHER + (second * 16 + crf.TEMPLATES.numbers[name] + 1) * GOLDEN) % WIDTH
                bits = 18 if re.match("character|pair|word", name) else 15
                expected[i, crf.TEMPLATES.columns[name]] = mixed >> (64 - bits)
    assert crf_lines(plain.analysis).rows.tolist() == expected.tolist()


def side_templates(plain, edge, step):
    """The values of the span scorer's templates for one side, read from `edge` in the direction of `step`."""
    while plain.letters[edge] == ord(" "):
        edge += step
    stop = plain.text.index(STOP, edge) if step > 0 else plain.text.rindex(STOP, 0, edge + 1)
    places = range(edge, stop + step, step)
    letters = [plain.letters[i] for i in places]
    letters = letters[: letters.index(LF)] + [LF] * 3
    words = [plain.words[i] for i in range(plain.at[edge], plain.at[stop] + step, step)]
    cues, symbols = [], 0
    for distance, i in enumerate(places[:-1][:24]):
        symbols += plain.notes[i].shape > FOREIGN
        if cue := plain.notes[i].cue_starts if step > 0 else plain.notes[i].cue_ends:
            cues.append((cue, distance, symbols))
    return {
        "characters beside it": [(joined(letters[:n]), 0) for n in (1, 2, 3)],
        "words beside it": [(word.key, n) for n, word in enumerate(words[:3])],
        "parts of speech beside it": [(joined(w.tag for w in words[:n]), 0) for n in (1, 2, 3)[: len(words)]],
        "pair of words beside it": [(joined([words[0].key, word.key]), 0) for word in words[1:2]],
        "bag of close words": [(word.key, 0) for word in words[:-1][:4]],
        "bag of far words": [(word.key, 0) for word in words[:-1][4:10]],
        "nearest cues": [
            (cue, 2 * sum(distance > each for each in (0, 1, 4, 10)) + (symbols > 0))
            for cue, distance, symbols in cues[:2]
            if distance < 12
        ],
        "adjacent cue": [(cue, letters[0] * distance) for cue, distance, _ in cues[:1] if distance < 2],
        "bag of cues": [(cue, min(symbols, 2)) for cue, _, symbols in cues[:10]],
    }


def span_templates(plain, start, end, left, right):
    """The values of the other templates. `left` and `right` are the characters round the span's list."""
    letters, notes = plain.letters[start:end], plain.notes[start:end]
    words = plain.words[plain.at[start] : plain.at[end - 1] + 1]
    before, after = plain.word(left), plain.word(right)
    return {
        "characters on both sides": [(plain.letters[left], plain.letters[right])],
        "parts of speech on both sides": [(before.tag, after.tag)],
        "word before and part of speech after": [(before.key, after.tag)],
        "part of speech before and word after": [(before.tag, after.key)],
        "cues on both sides": [(plain.notes[left].cue_ends, plain.notes[right].cue_starts)],
        "bias": [(0, 0)],
        "own words": [(word.key, 0) for word in words[:6]],
        "own parts of speech": [(word.tag, word.rank) for word in words[:6]],
        "own characters": [(letter, 0) for letter in letters[:12]],
        "own pairs of characters": list(itertools.pairwise(letters))[:10],
        "length": [(min(len(letters), 20), 0)],
        "first character": [(letters[0], 0)],
        "last character": [(letters[-1], 0)],
        "last pair of characters": [(letters[-1], letters[-2:][0])],
        "first word": [(words[0].key, 0)],
        "last word": [(words[-1].key, 0)],
        "first part of speech": [(words[0].tag, min(len(words), 3))],
        "last part of speech": [(words[-1].tag, min(len(words), 3))],
        "pattern of parts of speech": [(joined(word.tag for word in words[:6]), 0)],
        "pattern of shapes": [(joined(shape for shape, _ in itertools.groupby(n.shape for n in notes)), 0)],
        "cue at its end": [(notes[-1].cue_ends, 0)],
        "cue at its start": [(notes[0].cue_starts, 0)],
        "length and number of words": [(min(len(letters), 10), min(len(words), 8))],
        "length and frequency as a word": [(min(len(letters), 5), (words[0].rank + 1) * (len(words) == 1))],
    }


def test_the_templates_of_the_span_scorer(plain, spans):
    def hashed(name, values, shift=0):
        number = span_scorer.TEMPLATES.numbers[name] + shift * (name != "bag of far words")
        return [((first * OTHER + second) * 128 + number) * GOLDEN % WIDTH >> 45 for first, second in values]

    listed = rows_of(spans)
    for span, row in zip(listed, span_scorer.describe(plain.analysis, spans), strict=True):
        fellows = [each for each in listed if each.lists == span.lists]
        left, right = fellows[0].befores - 1, fellows[-1].afters
        own = span_templates(plain, span.starts, span.ends, left, right)
        expected = {name: Counter(hashed(name, values)) for name, values in own.items()}
        before, after = side_templates(plain, left, -1), side_templates(plain, right, 1)
        expected |= {
            name: Counter(hashed(name, before[name]) + hashed(name, after[name], 32)) for name in after
        }
        columns = span_scorer.TEMPLATES.columns
        assert {name: Counter(filter(None, row[columns[name]].tolist())) for name in columns} == expected


def test_the_features_that_count(plain, spans):
    described, names = features.of_text(plain.analysis, spans), plain.analysis.cue_names
    for i, span in enumerate(rows_of(spans)):
        notes, letters = plain.notes[span.starts : span.ends], plain.letters[span.starts : span.ends]
        shapes = [note.shape for note in notes]
        symbols = {chr(each) for each, shape in zip(letters, shapes, strict=True) if shape > FOREIGN}
        first, end = plain.passages.bounds[span.owners : span.owners + 2]
        nearby = plain.notes[first : span.starts][-60:] + plain.notes[span.ends : end][:60]
        cues = [plain.notes[span.befores - 1].cue_ends, plain.notes[span.afters].cue_starts]
        shows = "show" in [names[cue] for cue in cues + [note.cue_ends for note in notes]]
        expected = {
            "share of letters": sum(shape in (LOWER, UPPER, FOREIGN) for shape in shapes) / len(notes),
            "share of digits": shapes.count(DIGIT) / len(notes),
            "holds a comma or stop": bool(symbols & set(",。!?;")),
            "holds other symbols": bool(symbols - set(",。!?; \n")),
            "names a show or a broadcaster": shows or names[notes[-1].cue_ends] == "agency",
            **{
                f"words of {group} nearby": math.log1p(sum(names[note.cue_starts] in each for note in nearby))
                for group, each in features._CUE_GROUPS.items()
            },
        }
        assert {name: described[name][i].item() for name in expected} == pytest.approx(expected)


def test_context_lies_past_a_parenthesis_and_round_a_list(plain):
    listed = rows_of(enclosed_spans(plain.passages))
    aside = re.compile(rf"( ?\([^){STOP}]*\))?")
    for span in listed:
        closing = next(each.closes for each in rows_of(plain.passages.enclosed) if each.opens == span.befores)
        assert span.afters == aside.match(plain.text, closing + 1).end()
    for first, second in itertools.pairwise(listed):
        between = plain.text[first.afters : second.befores]
        joins = first.afters <= second.befores and re.fullmatch(f"(?s)(.?[{chinese.LIST_JOINERS}])?", between)
        assert second.lists == first.lists + (not joins)


def test_unmarked_spans_keep_clear_of_marks(model, plain):
    posterior, enclosed = crf.run(plain.analysis, model.learned["sequence"]), rows_of(plain.passages.enclosed)
    known = plain.analysis.known.take(plain.analysis.strengths >= 0.3)
    proposed = {*zip(*posterior.proposals(0.03), strict=True), *zip(known.starts, known.ends, strict=True)}
    proposed |= {(each.starts, each.ends) for each in enclosed if each.markings == BRACKETED}

    def is_free(start, end):
        return " " not in (plain.text[start], plain.text[end - 1]) and not (
            any(each.markings == MARKED and start <= each.ends and each.starts <= end for each in enclosed)
            or any(each.markings == QUOTED and (each.starts, each.ends) == (start, end) for each in enclosed)
            or sum((start <= each.opens < end) - (start <= each.closes < end) for each in enclosed)
        )

    proposed = sorted((int(start), int(end)) for start, end in proposed)
    found = [(each.starts, each.ends) for each in rows_of(unmarked_spans(plain.analysis, posterior))]
    assert found == [span for span in proposed if is_free(*span)] != proposed


def groups_of_columns():
    """The near context, the wide context, and the span itself."""
    groups = [[], [], []]
    for name, columns in span_scorer.TEMPLATES.columns.items():
        groups[1 if name.startswith("bag") else 2 * (span_scorer.TEMPLATES.numbers[name] >= 70)] += columns
    return groups


def test_the_span_scorer_sums_each_group():
    generator = np.random.default_rng(0)
    weights = generator.integers(-99, 99, (span_scorer.ROWS, 2), np.int8)
    rows = generator.integers(0, span_scorer.ROWS, (5, span_scorer.COLUMNS), np.int32)
    sums = [weights[rows[:, columns], 0].sum(axis=1) for columns in groups_of_columns()]
    expected = np.column_stack([*sums, weights[rows, 1].sum(axis=1)]) / span_scorer.SCALE
    assert span_scorer.score(rows, weights) == pytest.approx(expected)


def test_the_span_scorer_is_fitted_by_adagrad():
    generator = np.random.default_rng(0)
    rows = generator.integers(0, 300, (10, span_scorer.COLUMNS), np.int32)
    labels, order = np.arange(10) % 2 == 0, generator.integers(0, 10, 60)
    weights, squares = np.zeros((300, 2)), np.full((300, 2), 0.3)
    for span in order:
        groups = [rows[span, columns] for columns in groups_of_columns()]
        odds = [*(weights[group, 0].sum() for group in groups), weights[rows[span], 1].sum()]
        *alone, together = labels[span] - 1 / (1 + np.exp(-np.array(odds)))
        for group, errors in zip(groups, np.column_stack([alone, [together] * 3]), strict=True):
            for row in filter(None, group) if abs(errors).sum() >= 0.02 else ():
                squares[row] += errors**2
                weights[row] += 0.07 * errors / np.sqrt(squares[row])
    assert span_scorer.train(rows, labels, order)[:300] == pytest.approx(weights, abs=1e-4)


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
            weights[row] += 0.08 * errors[gap : gap + 4].ravel() / np.sqrt(squares[row])
    used = lines.rows[:, columns]
    assert np.abs(weights).max() > 0.01
    assert crf.train(lines, np.zeros(1, np.int64))[used] == pytest.approx(weights[used], abs=1e-5)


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
