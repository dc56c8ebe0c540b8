"""Fits the learned tagger.

The sequence and wording models are fitted once for each fold, without that fold, and averaged. The networks
learn from the scores that each example got from the model that had not seen it, so they know how far to
trust those on new text.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array
from titlecore.counts.totals import Totals
from titlecore.records import Document, batched
from titlecore.tagging import measures, network, sequence, statistics, wording
from titlecore.tagging.attestation import own_keys
from titlecore.tagging.bayes import probability
from titlecore.tagging.cues import cue_arrays
from titlecore.tagging.examples import Lesson, Teacher
from titlecore.tagging.learned import FORMAT, describe
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED, title_keys
from titlecore.tagging.matching import StringSet
from titlecore.tagging.passages import Passages
from titlecore.tagging.spans import Spans, enclosed_spans, unmarked_spans
from titlecore.text.keys import build_index
from titlecore.text.segmenter import Segmenter

_FOLDS = 3
_FEWEST_TITLES = 10
_LABELLED_CHARACTERS = 1_500_000
_HIDDEN_CHARACTERS = 3_000_000
_QUOTING_CHARACTERS = 3_000_000
_MOST_EXAMPLES = 250_000
_LONGEST_LINE = 200
_EMPTY_LINES_KEPT = 0.15
_LABELLED_EPOCHS, _HIDDEN_EPOCHS, _WORDING_EPOCHS = 6, 2, 3
_FULL_WEIGHT_MENTIONS = 3  # A string's further mentions in the corpus share this weight.
_HIDDEN_TITLE_WEIGHT = 0.3  # Writers leave fewer titles unmarked than hiding the marks makes.


class _Examples(NamedTuple):
    """Parallel. Those whose verdict is not `known` teach nothing, but are the fellows of those that do."""

    rows: Array
    inputs: Array
    groups: Array
    keys: Array
    markings: Array
    titles: Array
    known: Array
    labelled: Array
    folds: Array

    def take(self, chosen: Array) -> _Examples:
        return _Examples(*(column[chosen] for column in self))


def fit(totals: Totals, tables: Arrays, segmenter: Segmenter) -> Arrays:
    """Returns {} where there are too few marked or labelled titles to learn from."""
    if not tables:
        return {}
    labelled = _first(totals.sample(statistics.LABELLED), _LABELLED_CHARACTERS)
    marking = totals.sample(statistics.WITH_MARKS)
    quoting = _first(totals.sample(statistics.WITH_QUOTES), _QUOTING_CHARACTERS)
    learned = {
        "format": np.array([FORMAT]),
        **cue_arrays(segmenter),
        **_left_unlabelled(labelled, tables, segmenter),
    }
    teacher = Teacher(tables, learned, segmenter)

    enclosed = _gather(_enclosed_examples(teacher, labelled, quoting + marking))
    hidden = _first(marking, _HIDDEN_CHARACTERS)
    del marking
    titles = sum(len((document.meta or {})["titles"]) for document in labelled)
    if enclosed is None or titles + (enclosed.titles & ~enclosed.labelled).sum() < _FEWEST_TITLES:
        return {}
    learned |= _fit_enclosed(enclosed)
    del enclosed

    chains = _fit_sequence(teacher, labelled, hidden)
    learned["sequence"] = sequence.quantised(np.mean(chains, axis=0))
    quoting = _first(quoting, _HIDDEN_CHARACTERS // 3)
    unmarked = _gather(_unmarked_examples(teacher, labelled, hidden + quoting, chains))
    importance = _importance(unmarked) * np.where(
        unmarked.titles & ~unmarked.labelled, _HIDDEN_TITLE_WEIGHT, 1
    )
    learned["unmarked_wording"], scores = _fit_wording(unmarked, _importance(unmarked))
    return learned | _fit_network("unmarked", _inputs(unmarked, scores), unmarked.titles, importance)


def _first(documents: list[Document], characters: int) -> list[Document]:
    sizes = np.cumsum([len(document.text) for document in documents])
    return documents[: np.searchsorted(sizes, characters) + 1]


def _left_unlabelled(documents: list[Document], tables: Arrays, segmenter: Segmenter) -> Arrays:
    """For each known string, the labelled documents that have it and do not label it."""
    strings = StringSet.stored(tables, "known")
    left = [np.zeros(0, np.uint64)]
    for batch in batched(documents):
        passages = Passages(batch, segmenter)
        starts, ends = passages.labels("titles")
        found = strings.matches(passages)
        keys = strings.keys[found.entries]
        own, firsts = np.unique(own_keys(keys, passages.owners(found.starts)), return_index=True)
        titles = own_keys(title_keys(passages.codes, starts, ends), passages.owners(starts))
        left.append(keys[firsts[~np.isin(own, titles)]])
    keys, counts = np.unique(np.concatenate(left), return_counts=True)
    return {
        "unlabelled_keys": keys,
        "unlabelled_slots": build_index(keys),
        "unlabelled_counts": counts.astype(np.int32),
    }


def _examples(
    lesson: Lesson, spans: Spans, chain: sequence.Chain | None, labelled: bool, folds: Array
) -> _Examples:
    rows, described = describe(lesson.analysis, spans, chain)
    return _Examples(
        rows,
        measures.matrix(described),
        measures.groups(spans),
        spans.keys,
        spans.markings,
        *lesson.verdicts(spans),
        np.full(len(rows), labelled),
        folds,
    )


def _gather(parts: Iterator[_Examples]) -> _Examples | None:
    gathered, size = [], 0
    for part in parts:
        gathered.append(part._replace(groups=part.groups + size))
        size += len(part.rows)
        if size > _MOST_EXAMPLES:
            break
    return _Examples(*map(np.concatenate, zip(*gathered, strict=True))) if gathered else None


def _enclosed_examples(
    teacher: Teacher, labelled: list[Document], others: list[Document]
) -> Iterator[_Examples]:
    """Folded by string, so that the networks learn what the words of a new title are worth."""
    for documents, teach in ((labelled, teacher.labelled), (others, teacher.unlabelled)):
        for batch in batched(documents):
            lesson = teach(batch)
            spans = enclosed_spans(lesson.analysis.passages)
            folds = (spans.keys >> np.uint64(8)).astype(np.int64) % _FOLDS
            yield _examples(lesson, spans, None, documents is labelled, folds)


def _unmarked_examples(
    teacher: Teacher, labelled: list[Document], others: list[Document], chains: list[Array]
) -> Iterator[_Examples]:
    stored = [sequence.quantised(chain) for chain in chains]
    for documents in (labelled, others):
        for fold in range(_FOLDS):
            for batch in batched(documents[fold::_FOLDS]):
                lesson = (
                    teacher.labelled(batch)
                    if documents is labelled
                    else teacher.unlabelled(batch, hide_marks=True)
                )
                chain = sequence.run(lesson.analysis, stored[fold])
                spans = unmarked_spans(lesson.analysis, chain, PLAIN)
                yield _examples(lesson, spans, chain, documents is labelled, np.full(len(spans.starts), fold))


def _importance(examples: _Examples) -> Array:
    """Caps how often one string of the corpus counts, as a title and as none."""
    counted = examples.known & ~examples.labelled
    _, strings, counts = np.unique(
        examples.keys[counted] + examples.titles[counted], return_inverse=True, return_counts=True
    )
    importance = examples.known.astype(np.float32)
    importance[counted] = np.minimum(1, _FULL_WEIGHT_MENTIONS / counts[strings])
    return importance


def _fit_enclosed(examples: _Examples) -> Arrays:
    """Marks are hidden from the features, so marked titles teach which quotations are titles."""
    marked = examples.markings == MARKED
    importance = _importance(examples)
    # That a marked span was left unlabelled says what the labels leave out, and nothing of quotations.
    importance[marked & examples.labelled & ~examples.titles] = 0
    _, scores = _fit_wording(examples, importance)
    first = _fit_network("quoted", _inputs(examples, scores), examples.titles, importance)
    # Some writers quote their titles. Quotations that look just like titles are taken out of the non-titles.
    chances = probability(network.log_odds(first["quoted_network"], _inputs(examples, scores)))
    importance[(examples.markings == QUOTED) & ~examples.labelled & (chances > _SUSPECT)] = 0
    weights, scores = _fit_wording(examples, importance)
    inputs = _inputs(examples, scores)
    return {
        "enclosed_wording": weights,
        **_fit_network("quoted", inputs, examples.titles, importance),
        **_fit_network("marked", inputs, examples.titles, _importance(examples) * marked),
    }


_SUSPECT = 0.7


def _fit_wording(examples: _Examples, importance: Array) -> tuple[Array, Array]:
    """The averaged weights, and each example's scores from the model that did not see it."""
    random = np.random.default_rng(0)
    total = np.zeros((wording.ROWS, 2), np.float32)
    scores = np.zeros((len(importance), len(wording.SCORES)), np.float32)
    for fold in range(_FOLDS):
        held = examples.folds == fold
        # A light example is seen less often rather than more faintly, which takes less time.
        chosen = [
            np.flatnonzero(~held & (random.random(len(held)) < importance)) for _ in range(_WORDING_EPOCHS)
        ]
        order = np.concatenate([random.permutation(each) for each in chosen])
        weights = wording.train(examples.rows, examples.titles, order)
        scores[held] = wording.score(examples.rows[held], wording.quantised(weights))
        total += weights
    return wording.quantised(total / _FOLDS), scores


def _inputs(examples: _Examples, scores: Array) -> Array:
    return np.hstack([examples.inputs, measures.matrix(measures.of_wording(scores, examples.groups))])


def _fit_network(name: str, inputs: Array, titles: Array, importance: Array) -> Arrays:
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(titles)) < importance * 3)
    inputs, titles, importance = inputs[chosen], titles[chosen], importance[chosen].clip(min=1 / 3)
    usual = np.average(inputs, axis=0, weights=importance).astype(np.float32)
    return {f"{name}_network": network.train(inputs, titles, importance), f"{name}_usual": usual}


def _fit_sequence(teacher: Teacher, labelled: list[Document], hidden: list[Document]) -> list[Array]:
    """For each fold, weights that have not seen it."""
    random = np.random.default_rng(0)
    parts, sizes, folds, epochs = [], [], [], []
    for fold in range(_FOLDS):
        with_marks = [each for each in labelled[fold::_FOLDS] if "《" in each.text]
        for documents, teach, hide, empty_share, times in (
            (labelled[fold::_FOLDS], teacher.labelled, False, 1.0, _LABELLED_EPOCHS),
            (with_marks, teacher.labelled, True, 0.0, _LABELLED_EPOCHS // 2),
            (hidden[fold::_FOLDS], teacher.unlabelled, True, _EMPTY_LINES_KEPT, _HIDDEN_EPOCHS),
        ):
            for batch in batched(documents):
                lesson = teach(batch, hide_marks=hide)
                bounds = _lines(lesson)
                titled = np.add.reduceat(lesson.tags < sequence.OUTSIDE, bounds[:-1]) > 0
                chosen = titled | (random.random(len(titled)) < empty_share)
                kept = np.repeat(chosen, np.diff(bounds))
                parts.append(
                    (
                        sequence.describe(lesson.analysis)[kept],
                        lesson.analysis.letters[kept],
                        lesson.tags[kept],
                    )
                )
                sizes.append(np.diff(bounds)[chosen])
                folds.append(np.full(chosen.sum(), fold))
                epochs.append(np.full(chosen.sum(), times))
    rows, letters, tags = map(np.concatenate, zip(*parts, strict=True))
    del parts
    lines = sequence.Lines(rows, letters, tags, np.append(0, np.cumsum(np.concatenate(sizes))))
    line_folds, line_epochs = np.concatenate(folds), np.concatenate(epochs)
    chains = []
    for fold in range(_FOLDS):
        seen = np.flatnonzero(line_folds != fold)
        chains.append(sequence.train(lines, random.permutation(np.repeat(seen, line_epochs[seen]))))
    return chains


def _lines(lesson: Lesson) -> Array:
    """Bounds that cut the text before each passage, and after sentences outside titles."""
    letters, passages = lesson.analysis.letters, lesson.analysis.passages
    cuts = np.flatnonzero((letters == ord("。")) & (lesson.tags == sequence.OUTSIDE))
    cuts = cuts[np.diff(passages.bounds)[passages.owners(cuts)] > _LONGEST_LINE]
    return np.union1d(passages.bounds, cuts)
