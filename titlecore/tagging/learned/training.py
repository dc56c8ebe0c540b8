"""Fits the learned tagger.

The CRF and the span scorer are fitted once for each fold, without that fold, and averaged. The networks
learn from the scores that each example got from the model that had not seen it, so they know how far to
trust those on new text.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.totals import Totals
from titlecore.kernels.jit import Array
from titlecore.learning import adam, feature_names
from titlecore.learning.logistic import probability
from titlecore.records import Document, batched
from titlecore.tagging import statistics
from titlecore.tagging.learned import crf, span_scorer
from titlecore.tagging.learned.analysis import cue_arrays
from titlecore.tagging.learned.examples import Examples, Inputs, gather
from titlecore.tagging.learned.spans import enclosed_spans, unmarked_spans
from titlecore.tagging.learned.tagger import FORMAT, stored_network
from titlecore.tagging.learned.weak_labels import Labeller, TaggedText, left_unlabelled
from titlecore.tagging.marks import MARKED
from titlecore.text.segmenter import Segmenter

_FOLDS = 3
_FEWEST_TITLES = 10
# These bound time and memory, whatever the corpus.
_HIDDEN_CHARACTERS = 2_000_000
_QUOTING_CHARACTERS = 2_500_000
_MOST_CHARACTERS = 3_600_000  # Of the CRF's lines.

_LONGEST_LINE = 200
_EMPTY_LINES_KEPT = 0.15
_LABELLED_EPOCHS, _HIDDEN_EPOCHS, _SCORER_EPOCHS = 9, 2, 3
_LABELLED_TITLE_WEIGHT = 1.25  # Labels miss titles more often than they invent them.
_HIDDEN_TITLE_WEIGHT = 0.15  # Writers leave fewer titles unmarked than hiding the marks makes.
_QUOTED_PRIOR = 0.2  # The share of titles among the quotations of a writer who has no title marks.
_SUSPECT = 0.5  # The chance over which an unlabelled quotation is not used as a non-title.
_USUAL_CHANCES = {"marked": 0.97, "quoted": _QUOTED_PRIOR, "unmarked": 0.05}
_NETWORK = adam.Settings(units=32, batch=64, steps=0, rate=0.004, bias=0, decay=0.05)
_NETWORK_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 8, 600, 12_000

_Label = Callable[[list[Document]], TaggedText]


def fit(totals: Totals, tables: Arrays, segmenter: Segmenter) -> Arrays:
    """Returns {} where there are too few marked or labelled titles to learn from."""
    if not tables:
        return {}
    labelled = _first(totals.sample(statistics.LABELLED), statistics.LABELLED_CHARACTERS)
    quoting = _first(totals.sample(statistics.WITH_QUOTES), _QUOTING_CHARACTERS)
    marking = totals.sample(statistics.WITH_MARKS)
    learned = {
        "format": np.array([FORMAT]),
        **crf.TEMPLATES.arrays(),
        **span_scorer.TEMPLATES.arrays(),
        **cue_arrays(segmenter),
        **left_unlabelled(labelled, tables, segmenter),
    }
    labeller = Labeller(tables, learned, segmenter)
    if not labelled and not marking:
        return {}

    enclosed = gather(_enclosed_examples(labeller, labelled, quoting + marking))
    hidden = _first(marking, _HIDDEN_CHARACTERS)
    del marking
    titles = sum(len((document.meta or {})["titles"]) for document in labelled)
    if titles + (enclosed.titles & ~enclosed.labelled).sum() < _FEWEST_TITLES:
        return {}
    learned |= _fit_enclosed(enclosed)
    del enclosed
    return learned | _fit_unmarked(labeller, labelled, hidden, _first(quoting, _HIDDEN_CHARACTERS // 3))


def _first(documents: list[Document], characters: int) -> list[Document]:
    sizes = np.cumsum([len(document.text) for document in documents])
    return documents[: np.searchsorted(sizes, characters) + 1]


def _enclosed_examples(
    labeller: Labeller, labelled: list[Document], others: list[Document]
) -> Iterator[Examples]:
    """Folded by string, so that the networks learn what the words of a new title are worth."""
    for documents, label in ((labelled, labeller.labelled), (others, labeller.unlabelled)):
        for batch in batched(documents):
            tagged = label(batch)
            spans = enclosed_spans(tagged.analysis.passages)
            folds = (spans.keys >> np.uint64(8)).astype(np.int64) % _FOLDS
            yield Examples.of(tagged, spans, None, folds)


def _fit_enclosed(examples: Examples) -> Arrays:
    """Marks are hidden from the features, so marked titles teach which quotations are titles."""
    marked = examples.markings == MARKED
    importance = examples.importance()
    # That a marked span was left unlabelled says what the labels leave out, and nothing of quotations.
    importance[marked & examples.labelled & ~examples.titles] = 0
    inputs = examples.inputs(_fit_span_scorer(examples, importance, 1)[1])
    first = _fit_network("quoted", inputs, examples.titles, _with_prior(examples, importance))
    # Some writers quote their titles. Quotations that look just like titles are taken out of the non-titles.
    chances = probability(stored_network(first, "quoted").log_odds(inputs.values))
    importance[~marked & ~examples.labelled & (chances > _SUSPECT)] = 0
    weights, scores = _fit_span_scorer(examples, importance, _SCORER_EPOCHS)
    inputs = examples.inputs(scores)
    return {
        "enclosed_wording": weights,
        **_fit_network("quoted", inputs, examples.titles, _with_prior(examples, importance)),
        **_fit_network("marked", inputs, examples.titles, examples.importance() * marked),
    }


def _with_prior(examples: Examples, importance: Array) -> Array:
    """How many titles a corpus marks says nothing of how many of another writer's quotations are titles."""
    titles, others = importance[examples.titles].sum(), importance[~examples.titles].sum()
    scale = others / max(titles, 1) * _QUOTED_PRIOR / (1 - _QUOTED_PRIOR)
    return np.where(examples.titles & (examples.markings == MARKED), importance * scale, importance)


def _fit_unmarked(
    labeller: Labeller, labelled: list[Document], hidden: list[Document], quoting: list[Document]
) -> Arrays:
    crfs = _fit_crf(labeller, labelled, hidden)
    sources: list[tuple[list[Document], _Label]] = [
        (labelled, labeller.labelled),
        (hidden, partial(labeller.unlabelled, hide_marks=True)),
        (_first(hidden, _HIDDEN_CHARACTERS // 3) + quoting, partial(labeller.unlabelled, doubt=True)),
    ]
    examples = gather(_unmarked_examples(sources, crfs))
    importance = examples.importance()
    weights, scores = _fit_span_scorer(examples, importance, _SCORER_EPOCHS)
    importance[examples.titles & examples.labelled] *= _LABELLED_TITLE_WEIGHT
    # The press, though, is as often named without marks as with them.
    importance[examples.titles & ~examples.labelled & ~examples.periodicals] *= _HIDDEN_TITLE_WEIGHT
    return {
        "sequence": crf.quantised(np.mean(crfs, axis=0)),
        "unmarked_wording": weights,
        **_fit_network("unmarked", examples.inputs(scores), examples.titles, importance),
    }


def _unmarked_examples(sources: list[tuple[list[Document], _Label]], crfs: list[Array]) -> Iterator[Examples]:
    stored = [crf.quantised(weights) for weights in crfs]
    for documents, label in sources:
        for fold in range(_FOLDS):
            for batch in batched(documents[fold::_FOLDS]):
                tagged = label(batch)
                posterior = crf.run(tagged.analysis, stored[fold])
                spans = unmarked_spans(tagged.analysis, posterior)
                yield Examples.of(tagged, spans, posterior, np.full(len(spans.starts), fold))


def _fit_span_scorer(examples: Examples, importance: Array, epochs: int) -> tuple[Array, Array]:
    """The averaged weights, and each example's scores from the model that did not see it."""
    random = np.random.default_rng(0)
    total = np.zeros((span_scorer.ROWS, 2), np.float32)
    scores = np.zeros((len(importance), len(span_scorer.SCORES)), np.float32)
    for fold in range(_FOLDS):
        held = examples.folds == fold
        # A light example is seen less often rather than more faintly, which takes less time.
        chosen = [np.flatnonzero(~held & (random.random(len(held)) < importance)) for _ in range(epochs)]
        order = np.concatenate([random.permutation(each) for each in chosen])
        weights = span_scorer.train(examples.rows, examples.titles, order)
        scores[held] = span_scorer.score(examples.rows[held], span_scorer.quantised(weights))
        total += weights
    return span_scorer.quantised(total / _FOLDS), scores


def _fit_network(name: str, inputs: Inputs, titles: Array, importance: Array) -> Arrays:
    """It starts at its usual chance, and the fewer the examples, the less it departs from that."""
    random = np.random.default_rng(0)
    chosen = np.flatnonzero(random.random(len(titles)) < importance * 3)
    values, importance, size = inputs.values[chosen], importance[chosen].clip(min=1 / 3), len(chosen)
    importance *= size / max(importance.sum(), 1 / 3)
    examples = adam.Examples(values, *np.array([titles[chosen], importance, np.zeros(size)], np.float32))
    steps = min(max(_NETWORK_EPOCHS * size // _NETWORK.batch, min(size, _FEWEST_STEPS)), _MOST_STEPS)
    bias = np.log(_USUAL_CHANCES[name] / (1 - _USUAL_CHANCES[name]))
    return {
        f"{name}_network": adam.fit(examples, _NETWORK._replace(steps=steps, bias=bias), random),
        f"{name}_usual": (values.sum(axis=0, dtype=float) / max(size, 1)).astype(np.float32),
        f"{name}_inputs": feature_names.pack(inputs.names),
    }


def _fit_crf(labeller: Labeller, labelled: list[Document], hidden: list[Document]) -> list[Array]:
    """For each fold, weights that have not seen it."""
    random = np.random.default_rng(0)
    lines = crf.Lines(_MOST_CHARACTERS)
    folds, epochs = [], []
    for documents, label, hide, empty_share, times in (
        (labelled, labeller.labelled, False, 1.0, _LABELLED_EPOCHS),
        (labelled, labeller.labelled, True, 0.0, _LABELLED_EPOCHS // 2),
        (hidden, labeller.unlabelled, True, _EMPTY_LINES_KEPT, _HIDDEN_EPOCHS),
    ):
        for fold in range(_FOLDS):
            for batch in batched(each for each in documents[fold::_FOLDS] if not hide or _has_marks(each)):
                tagged = label(batch, hide_marks=hide)
                bounds = _cut_lines(tagged)
                titled = np.add.reduceat(tagged.tags < crf.OUTSIDE, bounds[:-1]) > 0
                chosen = titled | (random.random(len(titled)) < empty_share)
                added = lines.add(tagged.analysis, tagged.tags, bounds, chosen)
                folds += [fold] * added
                epochs += [times] * added
    line_folds, line_epochs = np.array(folds, np.int64), np.array(epochs, np.int64)
    orders = (np.repeat(np.arange(len(folds)), line_epochs * (line_folds != fold)) for fold in range(_FOLDS))
    return [crf.train(lines, random.permutation(order)) for order in orders]


def _has_marks(document: Document) -> bool:
    return any("《" in field or "〈" in field for field in (document.text, document.title or ""))


def _cut_lines(tagged: TaggedText) -> Array:
    """Bounds before each passage, and in long passages before each full stop that is outside titles."""
    letters, passages = tagged.analysis.letters, tagged.analysis.passages
    cuts = np.flatnonzero((letters == ord("。")) & (tagged.tags == crf.OUTSIDE))
    cuts = cuts[np.diff(passages.bounds)[passages.owners(cuts)] > _LONGEST_LINE]
    return np.sort(np.append(passages.bounds, cuts))
