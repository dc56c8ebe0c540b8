"""Why the ranker selected each title word of one text."""

from collections import defaultdict

import numpy as np

from titlecore.headlining.learned.features import Features
from titlecore.headlining.learned.ranker import Ranker, Ranking
from titlecore.headlining.title_words import Table
from titlecore.headlining.words import SegmentedTexts
from titlecore.tables import table


def explain(words: SegmentedTexts, ranker: Ranker, most: int) -> Table:
    """A word's shares, with that of an average word, add up to the log odds of its chance."""
    ranking = ranker.rank(words)
    selected = ranker.select(ranking, most)
    rows, chances = ranker.choose(ranking, most)[0].tolist(), selected.scores.tolist()
    shares = [_shares(ranker, ranking, row) for row in rows]
    groups = list(dict.fromkeys(group for own in shares for group in own))
    title = "Title words: the chance of each, and each kind of feature's share of its log odds"
    cells = [
        [word, _origin(ranking, row), chance, *map(own.get, groups)]
        for word, row, chance, own in zip(selected.spellings, rows, chances, shares, strict=True)
    ]
    return table("words", title, ["Word", "From", "Chance", *map(str.capitalize, groups)], cells)


def _shares(ranker: Ranker, ranking: Ranking, row: int) -> dict[str, float]:
    def column(features: Features, at: int) -> Features:
        return {name: values[at : at + 1] for name, values in features.items()}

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
