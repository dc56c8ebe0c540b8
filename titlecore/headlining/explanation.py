"""Why each title word of one text was chosen, as tables."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from titlecore.headlining.bmw.selection import FORMULAS
from titlecore.headlining.fallback import selection as fallback
from titlecore.headlining.groups import best
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned.features import Features
from titlecore.headlining.learned.ranker import Ranker, Ranking
from titlecore.headlining.tables import Counts
from titlecore.headlining.words import SegmentedTexts
from titlecore.learning.network import Network

Table = dict[str, Any]


def by_formula(words: SegmentedTexts, counts: Counts, method: str, most: int) -> list[Table]:
    scores, found = FORMULAS[method](words, counts), counts.words(words.type_keys)
    columns = {
        "Score": scores,
        "Times in the text": words.frequencies,
        "Bodies with it": found.titled.astype(int),
        "Their titles with it": found.both.astype(int),
    }
    weight = ", times the word's count in the text" if method == "bmw-tf" else ""
    return [_word_table(f"Title words, by P(in the title | in the body){weight}", words, columns, most)]


def unsupervised(words: SegmentedTexts, counts: Counts, most: int) -> list[Table]:
    layout = Layout(words)
    factors = {name.capitalize(): each for name, each in fallback.factors(words, layout, counts).items()}
    columns = {"Score": fallback.chances(words, layout, counts), **factors}
    return [_word_table("Title words, by the product of three factors", words, columns, most)]


def learned(words: SegmentedTexts, ranker: Ranker, most: int) -> list[Table]:
    """A word's shares, with that of an average word, add up to the log odds of its chance."""
    ranking = ranker.rank(words, Layout(words))
    selected = ranker.select(ranking, most)
    rows = ranker.choose(ranking, most)[0].tolist()
    shares = [_shares(ranker, ranking, row) for row in rows]
    groups = list(dict.fromkeys(group for own in shares for group in own))
    return [
        {
            "name": "words",
            "title": "Title words: the chance of each, and each kind of feature's share of its log odds",
            "columns": ["Word", "From", "Chance", *(group.capitalize() for group in groups)],
            "rows": [
                [word, _origin(ranking, row), chance, *(own.get(group) for group in groups)]
                for word, row, chance, own in zip(
                    selected.spellings, rows, selected.scores.tolist(), shares, strict=True
                )
            ],
        }
    ]


def _word_table(title: str, words: SegmentedTexts, columns: Features, most: int) -> Table:
    types, _ = best(columns["Score"], words.type_bounds, most)
    cells = zip(
        words.spell(words.firsts[types]), *(each[types].tolist() for each in columns.values()), strict=True
    )
    return {
        "name": "words",
        "title": title,
        "columns": ["Word", *columns],
        "rows": [list(row) for row in cells],
    }


def _shares(ranker: Ranker, ranking: Ranking, row: int) -> dict[str, float]:
    def column(features: Features, at: int) -> Features:
        return {name: values[at : at + 1] for name, values in features.items()}

    passes: list[tuple[Network, Features]]
    if row >= len(ranking.chances):
        passes = [(ranker.third, column(ranking.new.features, row - len(ranking.chances)))]
    else:
        own = column(ranking.features, row)
        listed = np.flatnonzero(ranking.shortlist == row).tolist()
        passes = [(ranker.first, own), *((ranker.second, own | column(ranking.phrases, at)) for at in listed)]
    shares: dict[str, float] = defaultdict(float)
    for network, features in passes:
        base, parts = network.shares(network.inputs(features), network.centre)
        shares["average word"] += base
        for name, share in zip(network.names, parts[0].tolist(), strict=True):
            shares[name.partition(":")[0]] += share
    return shares


def _origin(ranking: Ranking, row: int) -> str:
    if row < len(ranking.chances):
        return "the body"
    words, source = ranking.bodies.words, ranking.new.sources[row - len(ranking.chances)]
    return f"a form of {words.spell(words.firsts[[source]])[0]}" if source >= 0 else "titles of like texts"
