"""The evidence for each kind, by name. Every array has a row for each mention and a column for each kind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.learning import feature_names
from titlecore.tagging.learned.kinds import context, cues
from titlecore.works.kind_sets import ALLOWED

Evidence = dict[str, Array]

# What each piece adds to a kind's logit. Weak labels come from the same cues, so these cannot be fitted to
# them. A model stores its own copy. A noun outweighs all else, since a novel and its film may share a text.
WEIGHTS = {
    "a noun before it": 14.0,
    "a noun after it": 11.0,
    "the end of its name": 7.0,
    "such cues at its other mentions": 5.5,
    "a hint before it": 0.8,
    "a hint after it": 1.2,
    "a hint in its name": 0.8,
    "hints at its other mentions": 0.6,
    "the words beside it": 0.3,
    "the words round it": 0.4,
    "its name": 0.25,
    "the words beside its other mentions": 0.3,
    "the words round its other mentions": 0.4,
    "topic words within 40 characters": 0.15,
    "topic words within 200 characters": 0.7,
    "a catalogue has it as this kind": 0.5,
    "its kinds in other documents": 2.5,
    "the other titles in its list": 2.5,
    "the document's other works": 0.2,
}
_CUES = {
    "a noun before it": cues.NOUN_BEFORE,
    "a noun after it": cues.NOUN_AFTER,
    "the end of its name": cues.ENDING,
}
_HINTS = {"a hint before it": cues.HINT_BEFORE, "a hint after it": cues.HINT_AFTER}
_LEAST_CHANCE = 0.0025  # That a model of the context is taken to give any kind.
_DOUBT = 0.25  # Votes that go to no kind, so that a single one is not certain.


class Observed(NamedTuple):
    """What the text shows of each mention: the `masks` and `topics` of `Cues`, and three ways to group it.

    A group is numbered by the position of one of its members.
    """

    masks: Array
    topics: Array
    works: Array
    lists: Array
    documents: Array


class Known(NamedTuple):
    """What a model makes of each mention: `context.score`, a mask from catalogues, and the corpus's votes."""

    logits: Array
    catalogued: Array
    votes: Array


@compiled
def _shares(votes: Array, doubt: float) -> Array:
    """Each row as shares of its sum and `doubt`. NumPy is slow to sum such short rows."""
    shares = np.empty_like(votes)
    for i in range(len(votes)):
        total = doubt
        for kind in range(votes.shape[1]):
            total += votes[i, kind]
        for kind in range(votes.shape[1]):
            shares[i, kind] = votes[i, kind] / total
    return shares


def _softmax(logits: Array) -> Array:
    return _shares(np.exp(logits.clip(-80, 80)).reshape(-1, logits.shape[-1]), 0.0).reshape(logits.shape)


@compiled
def group_sums(groups: Array, values: Array) -> Array:
    """For each row of `values`, the sum of its group's rows. No group's number exceeds the last row's."""
    totals = np.zeros_like(values)
    for i in range(len(groups)):
        for kind in range(values.shape[1]):
            totals[groups[i], kind] += values[i, kind]
    return totals[groups]


def group_sizes(groups: Array) -> Array:
    return np.bincount(groups)[groups, None].astype(np.float32)


def _of_others(groups: Array, values: Array) -> Array:
    return group_sums(groups, np.ascontiguousarray(values)) - values


def _of_mention(observed: Observed, known: Known) -> Evidence:
    masks, topics, works, _, _ = observed
    found = {name: ALLOWED[masks[:, column]] for name, column in (_CUES | _HINTS).items()}
    cued, hinted = (np.sum([found[name] for name in names], axis=0) for names in (_CUES, _HINTS))
    scores, sizes = (
        np.log(_softmax(known.logits).clip(min=_LEAST_CHANCE)),
        group_sizes(works),
    )
    return found | {
        "such cues at its other mentions": _shares(_of_others(works, cued), _DOUBT),
        "a hint in its name": ALLOWED[masks[:, cues.HINT_ENDING]],
        "hints at its other mentions": np.log1p(_of_others(works, hinted)),
        **{name: scores[:, group] for group, name in enumerate(context.GROUPS)},
        "the words beside its other mentions": _of_others(works, scores[:, context.NEAR]) / sizes,
        "the words round its other mentions": _of_others(works, scores[:, context.WIDE]) / sizes,
        **{
            f"topic words within {reach} characters": np.log1p(topics[:, i])
            for i, reach in enumerate(cues.REACHES)
        },
        "a catalogue has it as this kind": ALLOWED[known.catalogued],
        "its kinds in other documents": _shares(known.votes, 1.0),
    }


def _of_neighbours(observed: Observed, chances: Array) -> Evidence:
    """`chances` follow from `_of_mention` alone."""
    _, _, works, lists, documents = observed
    each = chances / group_sizes(works)
    return {
        "the other titles in its list": _shares(_of_others(lists, chances), _DOUBT),
        "the document's other works": _shares(
            (group_sums(documents, each) - group_sums(works, each)).clip(min=0), _DOUBT
        ),
    }


def weigh(
    observed: Observed, known: Known, weights: Mapping[str, float], further: Evidence | None = None
) -> tuple[Array, Evidence]:
    """The chance of each kind, and the terms of its logit. Evidence without a weight counts for nothing.

    The terms of `further` are weighed already.
    """

    def weighed(found: Evidence) -> Evidence:
        return {name: weights[name] * values for name, values in found.items() if name in weights}

    terms = weighed(_of_mention(observed, known)) | (further or {})
    logits = sum(terms.values(), np.zeros_like(known.votes))
    neighbours = weighed(_of_neighbours(observed, _softmax(logits)))
    feature_names.refuse_missing(weights.keys() - terms.keys() - neighbours.keys())
    return _softmax(sum(neighbours.values(), logits)), terms | neighbours
