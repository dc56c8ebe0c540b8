"""Trains the learned tagger: gathers its text, and fits each part in turn on its views of that."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.totals import Totals
from titlecore.kernels.jit import Array
from titlecore.learning.logistic import probability
from titlecore.memory import release_freed
from titlecore.records import Document
from titlecore.starter import Starter
from titlecore.tagging import decisions, statistics
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.learned import (
    augmentation,
    crf,
    describing,
    habits,
    inheritance,
    labelled_texts,
    ngrams,
    span_scorer,
    views,
    weak_labels,
)
from titlecore.tagging.learned.analysis import cue_arrays
from titlecore.tagging.learned.describing import Described
from titlecore.tagging.learned.examples import Examples, Reader, TaggedBatch, gather
from titlecore.tagging.learned.fitting import Fitter
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.kinds import training as kinds
from titlecore.tagging.learned.kinds.cues import Lexicon
from titlecore.tagging.learned.spans import enclosed_spans
from titlecore.tagging.learned.tagged_text import FOLDS, NEVER_HELD_OUT
from titlecore.tagging.learned.tagger import FORMAT, REPEAT, LearnedTagger, stored_network
from titlecore.tagging.learned.views import Corpus, View
from titlecore.tagging.marks import MARKED, PLAIN
from titlecore.tagging.options import TagOptions
from titlecore.tagging.published.lexicon import spell
from titlecore.text.segmenter import Segmenter

_FEWEST_TITLES = 10
# These bound time and memory, whatever the corpus.
_OTHER_CHARACTERS = 2_500_000  # Of the documents with only quotations, and of those with no marks at all.
_MOST_CATALOGUED = 200_000

_CRF_FORGOTTEN = 0.4  # The share of the gazetteer that the CRF does without.
_SCORER_EPOCHS = 2
_QUOTED_PRIOR = 0.2  # The share of titles among the quotations of a writer who has no title marks.
_SUSPECT = 0.5  # The chance over which an unlabelled quotation is not used as a non-title.


class Trained(NamedTuple):
    """`checkpoint` is needed only to build another tagger on this one, and is empty if this builds on one."""

    learned: Arrays
    checkpoint: Arrays


def fit(totals: Totals, tables: Arrays, segmenter: Segmenter, starter: Starter | None = None) -> Trained:
    """Gives no arrays where there are no tables, or no `starter` and too few titles to learn from."""
    if not tables:
        return Trained({}, {})
    labelled = totals.sample(statistics.LABELLED)
    learned = {
        "format": np.array([FORMAT]),
        **crf.TEMPLATES.arrays(),
        **span_scorer.TEMPLATES.arrays(),
        **cue_arrays(segmenter),
        **inheritance.inherited(starter, segmenter),
        **labelled_texts.remember(labelled, segmenter),
    }
    labelled = first_documents(labelled, statistics.LABELLED_CHARACTERS)
    learned |= weak_labels.left_unlabelled(labelled, Gazetteer(tables, learned), segmenter)
    reader = Reader(segmenter, Gazetteer(tables, learned), learned)
    corpus = _corpus(totals, tables, reader, labelled, starter)
    del labelled
    release_freed()
    titles = sum(len(each.titles()) for each in corpus.labelled + corpus.marking)
    if not starter and titles < _FEWEST_TITLES:
        return Trained({}, {})
    fitter = Fitter(starter.learned | starter.checkpoint if starter else {})
    counts, by_fold = _count_ngrams(reader, corpus, starter)
    learned |= {"ngrams": counts, **_fit_enclosed(fitter, reader, corpus, by_fold)}
    learned |= _fit_unmarked(fitter, reader, corpus, by_fold)
    checkpoint = {}
    if not starter:
        seen = inheritance.text_keys(corpus.labelled + corpus.marking + corpus.others + corpus.catalogued)
        checkpoint = fitter.checkpoint | {"seen": np.unique(seen)}
    del corpus, fitter, by_fold
    release_freed()
    return Trained(learned | fit_kinds(totals, tables, learned, segmenter, starter), checkpoint)


def fit_kinds(
    totals: Totals, tables: Arrays, learned: Arrays, segmenter: Segmenter, starter: Starter | None
) -> Arrays:
    """From the labelled titles, and from those that the finished tagger finds in the corpus."""
    decide = LearnedTagger(tables, learned, TagOptions()).decide
    texts = [
        kinds.labelled_titles(totals.sample(statistics.LABELLED), segmenter),
        kinds.tagged_titles(
            first_documents(totals.sample(statistics.WITH_QUOTES), _OTHER_CHARACTERS), segmenter, decide
        ),
        kinds.tagged_titles(totals.sample(statistics.WITH_MARKS), segmenter, decide),
    ]
    names = kinds.catalogued_titles(totals, tables, segmenter)
    return kinds.fit(
        texts, names, Lexicon.build(segmenter), (tables, learned), starter.learned if starter else {}
    )


def first_documents(documents: list[Document], characters: int) -> list[Document]:
    sizes = np.cumsum([len(document.text) for document in documents])
    return documents[: np.searchsorted(sizes, characters) + 1]


def _corpus(
    totals: Totals, tables: Arrays, reader: Reader, labelled: list[Document], starter: Starter | None
) -> Corpus:
    marking = list(weak_labels.by_marks(totals.sample(statistics.WITH_MARKS), *reader))
    others = [
        tagged
        for group in (statistics.WITH_QUOTES, statistics.WITH_NEITHER)
        for tagged in weak_labels.by_marks(first_documents(totals.sample(group), _OTHER_CHARACTERS), *reader)
    ]
    Random(0).shuffle(others)
    keys = tables["known_keys"][tables["known_documents"][:-1, statistics.IN_CATALOGUE] > 0]
    catalogued = weak_labels.as_titles(spell(totals, keys[:_MOST_CATALOGUED])[1])
    texts = list(weak_labels.by_labels(labelled, reader.segmenter)), marking, others, catalogued
    return Corpus(*(inheritance.with_seen_apart(each, starter) for each in texts))


def _fit_enclosed(fitter: Fitter, reader: Reader, corpus: Corpus, counts: list[Array]) -> Arrays:
    """Marks are hidden from the features, so marked titles teach which quotations are titles."""

    def describe(tagged: TaggedBatch, fold: int) -> Described:
        return describing.enclosed(tagged.analysis, enclosed_spans(tagged.analysis.passages), counts[fold])

    examples = _examples(reader, views.of_enclosed(corpus, Random(0)), describe)
    # Folded by string, so that the networks learn what the words of a new title are worth.
    examples = examples._replace(folds=(examples.keys >> np.uint64(8)).astype(np.int64) % FOLDS)
    marked = examples.markings == MARKED
    importance = examples.importance()
    # That a marked span was left unlabelled says what the labels leave out, and nothing of quotations.
    importance[marked & examples.labelled & ~examples.titles] = 0
    inputs = examples.scored(fitter.span_scorer("enclosed_wording", examples, importance, 1)[1]).inputs()
    first = fitter.network("quoted", inputs, examples.titles, _with_prior(examples, importance))
    # Some writers quote their titles. Quotations that look just like titles are taken out of the non-titles.
    chances = probability(stored_network(first, "quoted").log_odds(inputs.values))
    importance[~marked & ~examples.labelled & (chances > _SUSPECT)] = 0
    weights, by_fold = fitter.span_scorer("enclosed_wording", examples, importance, _SCORER_EPOCHS + 1)
    inputs = examples.scored(by_fold).inputs()
    return {
        "enclosed_wording": weights,
        **fitter.network("quoted", inputs, examples.titles, _with_prior(examples, importance)),
        **fitter.network("marked", inputs, examples.titles, examples.importance() * marked),
    }


def _with_prior(examples: Examples, importance: Array) -> Array:
    """How many titles a corpus marks says nothing of how many of another writer's quotations are titles."""
    titles, others = importance[examples.titles].sum(), importance[~examples.titles].sum()
    scale = others / max(titles, 1) * _QUOTED_PRIOR / (1 - _QUOTED_PRIOR)
    return np.where(examples.titles & (examples.markings == MARKED), importance * scale, importance)


def _fit_unmarked(fitter: Fitter, reader: Reader, corpus: Corpus, counts: list[Array]) -> Arrays:
    release_freed()
    random = Random(0)
    sequence, crfs = fitter.crf(reader.batches(views.crf_lines(corpus, random), _CRF_FORGOTTEN))

    def unmarked(tagged: TaggedBatch, fold: int) -> Described:
        analysis = tagged.analysis
        marks = habits.marks_titles(analysis, enclosed_spans(analysis.passages))
        return describing.unmarked(analysis, crf.run(analysis, crfs[fold]), counts[fold], marks)

    def repeated(tagged: TaggedBatch, fold: int) -> Described:
        analysis, titles = tagged.analysis, Decisions.of(*crf.titles(tagged.tags), 1, decisions.MARKS, PLAIN)
        return describing.repeated(analysis, crf.run(analysis, crfs[fold]), counts[fold], titles)[0]

    examples = _examples(reader, views.of_unmarked(corpus, random), unmarked)
    weights, scorers = fitter.span_scorer("unmarked_wording", examples, examples.importance(), _SCORER_EPOCHS)
    examples = examples.scored(scorers)
    inputs, titles, importance = examples.inputs(), examples.titles, examples.weighted()
    del examples
    fitted = fitter.network("unmarked", inputs, titles, importance)
    examples = _examples(reader, views.of_repeats(corpus, random), repeated)
    # Here a mention that its writer left plain is a non-title, though elsewhere it is unknown.
    examples = examples._replace(known=examples.known | ~examples.labelled)
    fitted |= fitter.network(REPEAT, examples.scored(scorers).inputs(), examples.titles, examples.weighted())
    return {"sequence": sequence, "unmarked_wording": weights, **fitted}


def _count_ngrams(reader: Reader, corpus: Corpus, starter: Starter | None) -> tuple[Array, list[Array]]:
    """The table of all the text, and for each fold that of the others."""
    random, counts = Random(0), [ngrams.no_counts() for _ in range(FOLDS)]
    for fold, own in enumerate(counts):
        for texts in (corpus.labelled, corpus.marking, corpus.others, corpus.catalogued):
            hidden = (augmentation.without_marks(each, random) for each in texts if each.fold == fold)
            for letters, tags in reader.letters(hidden):
                in_context = texts is not corpus.catalogued
                ngrams.count_titles(letters, *crf.titles(tags), own, in_context=in_context)
                ngrams.count_plain(letters, (tags == crf.OUTSIDE) & in_context, own)
    inherited = [ngrams.restored(starter.learned["ngrams"])] if starter else []
    others = (ngrams.added(*inherited, *counts[:fold], *counts[fold + 1 :]) for fold in range(FOLDS))
    return ngrams.stored(ngrams.added(*inherited, *counts)), list(map(ngrams.stored, others))


def _examples(
    reader: Reader, wanted: list[View], describe: Callable[[TaggedBatch, int], Described]
) -> Examples:
    """`describe` is told the batch's fold, and must use nothing that was learned from it."""

    def parts() -> Iterator[Examples]:
        for number, view in enumerate(wanted):
            texts, room = list(view.texts), 0
            for fold in [*range(FOLDS), NEVER_HELD_OUT] if view.with_seen else range(FOLDS):
                room += view.most // FOLDS if fold != NEVER_HELD_OUT else 0
                own = (each for each in texts if each.fold == fold)
                for tagged in reader.batches(own, view.forgotten, doubt=view.doubt):
                    part = Examples.of(tagged, describe(tagged, fold % FOLDS), number, view.weights).first(
                        room
                    )
                    yield part
                    if not (room := room - len(part.rows)):
                        break

    release_freed()
    return gather(parts(), sum(view.most for view in wanted))
