"""Fits the learned method, for each language, from its sample of titled documents.

A document must not see its own title in its features. So the sample is cut into folds, each fold's features come
from what the other folds teach, and a document's own counts are taken out of the corpus's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array
from titlecore.counts.table import add_tables, no_rows
from titlecore.counts.totals import Totals
from titlecore.headlining import ranker
from titlecore.headlining import tables as scoring_tables
from titlecore.headlining.associations import CueIndex
from titlecore.headlining.features import Bodies, matrix, phrase_features, word_features
from titlecore.headlining.generation import Lexicon, new_words
from titlecore.headlining.groups import best, bounds_of, locate, owners_of
from titlecore.headlining.layout import Layout
from titlecore.headlining.morphology import Rewrites, count_rewrites, inflects, learn_endings, stem_keys
from titlecore.headlining.network import fit_network, probability
from titlecore.headlining.rates import Rates, count_contexts, frequent
from titlecore.headlining.statistics import UNSPACED, statistic
from titlecore.headlining.tables import Counts, WordCounts, join_languages, split_languages
from titlecore.headlining.words import Words
from titlecore.records import Document, batched
from titlecore.text.codes import encode, gather
from titlecore.text.keys import build_index
from titlecore.text.segmenter import Segmenter

FEWEST_DOCUMENTS = 8
_MOST_DOCUMENTS = 20_000
_MOST_WORDS = 2_000_000
_MOST_ROWS = 500_000  # For each network.
_FOLDS = 10
_LEXICON = 50_000
_VOCABULARY = 60_000
_VOCABULARY_CHARACTERS = 6_000_000
_LONGEST_TITLE = 400  # Characters.


def fit(totals: Totals, tables: Arrays, segmenter: Segmenter) -> Arrays:
    """Arrays named `<language>/<part>`, for each language with `FEWEST_DOCUMENTS` distinct titled documents."""
    learned = {}
    for language, arrays in split_languages(tables, scoring_tables.VERSION).items():
        documents = _affordable(totals.sample(statistic(language, "pairs")), segmenter)
        if len(documents) >= FEWEST_DOCUMENTS:
            untitled = totals.sample(statistic(language, "bodies"))
            endings = learn_endings(
                [] if language in UNSPACED else _vocabulary(documents + untitled, segmenter)
            )
            del untitled
            learned[language] = _fit_language(documents, Counts(arrays), endings, segmenter)
    return join_languages(learned, ranker.VERSION)


class Fold:
    """Some training documents, with `labels` by body type and the title types `absent` from the bodies."""

    def __init__(
        self, documents: Sequence[Document], counts: Counts, endings: Array, segmenter: Segmenter
    ) -> None:
        self._counts = counts
        self.words = words = _read(documents, segmenter)
        self.titles = titles = Words([(d.title or "")[:_LONGEST_TITLE] for d in documents], segmenter)
        self.bodies = Bodies(words, Layout(words), endings)
        self.labels = self.in_title(words.type_keys, words.type_bounds)
        self.absent = np.flatnonzero(
            locate(words.type_keys, words.type_bounds, titles.type_keys, titles.type_bounds) < 0
        )
        self.rewrites = count_rewrites(words, titles, self.absent)
        # The sample holds a document once, and the counts hold each copy. Its rarest part bounds how many.
        self._copies = np.full(len(words), np.inf)
        np.minimum.at(self._copies, words.type_owners, counts.words(words.type_keys).titled)
        inner = np.flatnonzero(titles.owners[1:] == titles.owners[:-1])
        np.minimum.at(
            self._copies, titles.owners[inner], counts.bigrams(titles.keys[inner], titles.keys[inner + 1])
        )
        np.minimum.at(self._copies, titles.type_owners, counts.words(titles.type_keys).titles)
        self._copies = self._copies.clip(min=1)

    def in_title(self, keys: Array, bounds: Array) -> Array:
        return locate(self.titles.type_keys, self.titles.type_bounds, keys, bounds) >= 0

    def contexts(self) -> Array:
        by_type, by_occurrence = self.bodies.contexts()
        labels = self.labels[self.words.types]
        return count_contexts(
            [
                *((keys, self.labels) for keys in by_type.values()),
                *((keys, labels) for keys in by_occurrence.values()),
            ]
        )

    def counts_of(self, keys: Array, bounds: Array) -> WordCounts:
        """The corpus's counts, as if each key's own document were not in it."""
        found, copies = self._counts.words(keys), self._copies[owners_of(bounds)]
        body = copies * (locate(self.words.type_keys, self.words.type_bounds, keys, bounds) >= 0)
        types = locate(self.titles.type_keys, self.titles.type_bounds, keys, bounds)
        title = copies * np.append(self.titles.frequencies, 0)[types]
        own = (body, body, np.minimum(body, title), title)
        return WordCounts(*(np.maximum(counted - part, 0) for counted, part in zip(found, own, strict=True)))


def _fit_language(documents: list[Document], counts: Counts, endings: Array, segmenter: Segmenter) -> Arrays:
    parts = np.array_split(np.arange(len(documents)), min(_FOLDS, len(documents)))
    folds = [Fold([documents[i] for i in part], counts, endings, segmenter) for part in parts]
    fold_of = np.repeat(np.arange(len(folds)), [len(part) for part in parts])
    lexicon = _lexicon(folds, endings, segmenter)
    cues = _cue_index(folds, lexicon)
    own_contexts = [fold.contexts() for fold in folds]
    contexts, least = frequent(add_tables(own_contexts))
    rewrites = sum((fold.rewrites for fold in folds), Counter())

    columns = [
        matrix(
            word_features(
                fold.bodies,
                fold.counts_of(fold.words.type_keys, fold.words.type_bounds),
                counts.documents,
                Rates.learn(contexts, least, own),
            )
        )
        for fold, own in zip(folds, own_contexts)
    ]
    labels = np.concatenate([fold.labels for fold in folds])
    first = fit_network(np.concatenate([each.T for each in columns]).copy(), labels, np.zeros(len(labels)))
    second_rows, third_rows = [], []
    for number, (fold, own) in enumerate(zip(folds, columns)):
        logits = first.logits(own)
        chances = probability(logits)
        shortlist, _ = best(logits, fold.words.type_bounds, ranker.SHORTLIST)
        phrases = matrix(phrase_features(fold.bodies, chances, shortlist))
        second_rows.append(
            (np.concatenate([own[:, shortlist], phrases]).T, fold.labels[shortlist], logits[shortlist])
        )
        others = fold_of != number
        new = new_words(
            fold.bodies,
            chances,
            fold.counts_of,
            lexicon,
            cues.learn(others),
            Rewrites.learn(rewrites - fold.rewrites, int(others.sum())),
        )
        third_rows.append(
            (matrix(new.features).T, fold.in_title(new.keys, new.bounds), np.zeros(len(new.keys)))
        )
    second, third = (
        fit_network(*(np.concatenate(c).copy() for c in zip(*rows))) for rows in (second_rows, third_rows)
    )
    learned = {
        "rates": Rates.learn(contexts, least, no_rows()),
        "lexicon": lexicon,
        "associations": cues.learn(fold_of >= 0),
        "rewrites": Rewrites.learn(rewrites, len(documents)),
        "first": first,
        "second": second,
        "third": third,
    }
    arrays = {f"{name}.{key}": array for name, each in learned.items() for key, array in each.arrays.items()}
    copied = labels.sum() / sum(len(fold.titles.firsts) for fold in folds)
    return {**arrays, "endings": endings, "copied": np.array([copied])}


def _read(documents: Sequence[Document], segmenter: Segmenter) -> Words:
    return Words([each.text[: ranker.MOST_CHARACTERS] for each in documents], segmenter, ranker.MOST_WORDS)


def _affordable(sample: list[Document], segmenter: Segmenter) -> list[Document]:
    """The start of the sample that time and memory allow."""
    documents: list[Document] = []
    size = 0
    for batch in batched(sample[:_MOST_DOCUMENTS]):
        sizes = np.diff(_read(batch, segmenter).bounds)
        documents += (document for document, words in zip(batch, sizes.tolist(), strict=True) if words)
        size += int(sizes.sum())
        if size >= _MOST_WORDS:
            break
    return documents


def _vocabulary(documents: list[Document], segmenter: Segmenter) -> list[str]:
    """The commonest words that can inflect, folded."""
    counted: Counter[str] = Counter()
    size = 0
    for batch in batched(documents):
        words = _read(batch, segmenter)
        _, firsts, counts = np.unique(words.keys, return_index=True, return_counts=True)
        wanted = inflects(words, firsts)
        spellings = gather(words.folded, words.starts[firsts[wanted]], words.ends[firsts[wanted]]).decode()
        counted.update(dict(zip(spellings, counts[wanted].tolist(), strict=True)))
        size += len(words.raw)
        if size >= _VOCABULARY_CHARACTERS:
            break
    return [word for word, _ in counted.most_common(_VOCABULARY)]


def _lexicon(folds: list[Fold], endings: Array, segmenter: Segmenter) -> Lexicon:
    """The commonest title words. Numbers are left out, since a number that the body lacks would be made up."""
    counted: Counter[tuple[int, str]] = Counter()
    for fold in folds:
        titles = fold.titles
        counted.update(zip(titles.type_keys.tolist(), titles.spell(titles.firsts), strict=True))
    spellings: dict[int, str] = {}
    for (key, spelling), _ in counted.most_common():
        if not spelling.isnumeric() and len(spellings) < _LEXICON:
            spellings.setdefault(key, spelling)
    keys, strings = np.array(list(spellings), np.uint64), encode(list(spellings.values()))
    stems = stem_keys(segmenter.fold(strings).codes, strings.starts, strings.ends, endings)
    arrays = {"keys": keys, "index": build_index(keys), "stems": stems}
    return Lexicon({**arrays, "codes": strings.codes, "bounds": strings.bounds})


def _cue_index(folds: list[Fold], lexicon: Lexicon) -> CueIndex:
    targets, target_sizes = [], []
    for fold in folds:
        entries = lexicon.find(fold.titles.type_keys[fold.absent])
        targets.append(entries[entries >= 0])
        owners = fold.titles.type_owners[fold.absent[entries >= 0]]
        target_sizes.append(np.bincount(owners, minlength=len(fold.titles)))
    return CueIndex(
        np.concatenate([fold.bodies.cues[0] for fold in folds]),
        bounds_of(np.concatenate([np.diff(fold.bodies.cues[2]) for fold in folds])),
        np.concatenate(targets),
        bounds_of(np.concatenate(target_sizes)),
        len(lexicon.keys),
    )
