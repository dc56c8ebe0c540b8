"""The loops that find, describe and weigh spans, against plain Python."""

import itertools
import math
import re
from collections import Counter

import numpy as np
import pytest

from tests.titlecore.tagging.references import (
    GOLDEN,
    LF,
    OTHER,
    STOP,
    WIDTH,
    joined,
    rows_of,
)
from titlecore.tagging.languages import CHINESE
from titlecore.tagging.learned import crf, features, span_scorer
from titlecore.tagging.learned.analysis import DIGIT, FOREIGN, LOWER, UPPER
from titlecore.tagging.learned.spans import enclosed_spans, unmarked_spans
from titlecore.tagging.marks import BRACKETED, MARKED, QUOTED

pytestmark = pytest.mark.kernels


@pytest.fixture(scope="module", params=["enclosed", "unmarked"])
def spans(request, model, plain):
    if request.param == "enclosed":
        return enclosed_spans(plain.passages)
    return unmarked_spans(plain.analysis, crf.run(plain.analysis, model.learned["sequence"]))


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
                for group, each in features.CUE_GROUPS.items()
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
        joins = first.afters <= second.befores and re.fullmatch(
            f"(?s)(.?[{CHINESE.characters.list_joiners}])?", between
        )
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
    assert span_scorer.train(rows, labels, order)[0][:300] == pytest.approx(weights, abs=1e-4)
