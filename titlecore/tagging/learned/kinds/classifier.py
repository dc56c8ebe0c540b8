"""Gives each mention its chance of each kind, from a model's arrays."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import feature_names
from titlecore.tagging.learned import labelled_texts
from titlecore.tagging.learned.kinds import context, evidence
from titlecore.tagging.learned.kinds.cues import Lexicon, find_cues
from titlecore.tagging.learned.kinds.evidence import Evidence, Known, Observed
from titlecore.tagging.marks import title_keys
from titlecore.tagging.matching import StringSet
from titlecore.tagging.passages import Passages
from titlecore.text.keys import build_index, find_all
from titlecore.works.coreference import SHORT_FORM, Mentions
from titlecore.works.kind_sets import ALLOWED
from titlecore.works.kinds import NO_KIND

_VOTE_SCALE = 4  # Of stored votes.
_LEAST_AGREEMENT = 0.05  # The chance that a short form and its full name are of one kind.
_LABELLED = 100.0  # What a label adds to its kind's logit.


class Weighed(NamedTuple):
    """`mentions` have lost the ties between names that proved to be of different kinds."""

    mentions: Mentions
    chances: Array
    terms: Evidence


class Votes(NamedTuple):
    """For each string, how many documents have it as each kind. The last row is that of any other string."""

    keys: Array
    slots: Array
    counts: Array

    @classmethod
    def of(cls, keys: Array, votes: Array) -> Votes:
        """A string with too many votes for a byte keeps their proportions."""
        scales = np.minimum(_VOTE_SCALE, 255 / votes.max(axis=1, keepdims=True).clip(min=1))
        counts = np.rint(votes * scales).astype(np.uint8)
        kept = counts.any(axis=1)
        return cls(keys[kept], build_index(keys[kept]), np.pad(counts[kept], ((0, 1), (0, 0))))

    @classmethod
    def stored(cls, learned: Arrays) -> Votes:
        return cls._make(learned[f"kind_vote_{name}"] for name in cls._fields)

    def arrays(self) -> Arrays:
        return {f"kind_vote_{name}": array for name, array in self._asdict().items()}

    def find(self, keys: Array) -> Array:
        return self.counts[find_all(self.slots, self.keys, keys)].astype(np.float32) / _VOTE_SCALE


def has_kinds(learned: Arrays) -> bool:
    return "kind_weights" in learned


def observe(lexicon: Lexicon, passages: Passages, mentions: Mentions) -> tuple[Observed, Array]:
    """With the rows of `context.describe`."""
    cues = find_cues(lexicon, passages, mentions)
    lists, documents = (np.searchsorted(groups, groups) for groups in (cues.lists, mentions.owners))
    observed = Observed(cues.masks, cues.topics, mentions.heads, lists, documents)
    return observed, context.describe(passages.folded, mentions.starts, cues)


def catalogued_kinds(tables: Arrays, learned: Arrays, keys: Array) -> Array:
    """A mask of the kinds that the model's catalogues, and the starter's, give each string."""
    masks = np.zeros(len(keys), np.uint16)
    for arrays, name in ((tables, "known"), (learned, "inherited")):
        if f"{name}_kinds" in arrays:
            masks |= arrays[f"{name}_kinds"][StringSet.stored(arrays, name).find(keys)]
    return masks


class KindClassifier:
    def __init__(self, tables: Arrays, learned: Arrays) -> None:
        self._tables, self._learned = tables, learned
        self._lexicon, self._votes = Lexicon.stored(learned), Votes.stored(learned)
        self._context = context.padded(learned["kind_context"])
        names = feature_names.unpack(learned["kind_evidence"])
        self._weights = dict(zip(names, learned["kind_weights"].tolist(), strict=True))

    def weigh(
        self, passages: Passages, mentions: Mentions, catalogued: Array, further: Evidence | None = None
    ) -> Weighed:
        """`catalogued` has a mask of each name's kinds in one more catalogue. `further` has more terms."""
        observed, rows = observe(self._lexicon, passages, mentions)
        keys = title_keys(passages.codes, mentions.starts, mentions.ends)
        catalogued = catalogued | catalogued_kinds(self._tables, self._learned, keys)
        known = Known(context.score(rows, self._context), catalogued, self._votes.find(keys))
        mentions = mentions.untied(self._are_namesakes(observed, known, mentions))
        chances, terms = evidence.weigh(
            observed._replace(works=mentions.heads), known, self._weights, further
        )
        labels = labelled_texts.kinds(self._learned, passages, mentions.starts, mentions.ends)
        if (labelled := labels != NO_KIND).any():
            given = ALLOWED[labelled << labels.clip(min=0)]
            chances[labelled], terms["the model was trained on its label"] = (
                given[labelled],
                _LABELLED * given,
            )
        return Weighed(mentions, chances, terms)

    def _are_namesakes(self, observed: Observed, known: Known, mentions: Mentions) -> Array:
        """Which short forms are other works: 《时代》杂志 is not short for the film 《时代革命》.

        Nor is a title that a catalogue has as a work of the same kind.
        """
        is_short = (mentions.ties == SHORT_FORM) & (mentions.ends - mentions.starts > 1)
        chosen = np.flatnonzero(np.isin(mentions.owners, mentions.owners[is_short]))
        if not len(chosen):
            return is_short
        firsts, heads, lists, documents = (
            np.searchsorted(chosen, groups[chosen])
            for groups in (mentions.firsts, mentions.heads, observed.lists, observed.documents)
        )
        apart = Observed(observed.masks[chosen], observed.topics[chosen], firsts, lists, documents)
        chances, _ = evidence.weigh(apart, Known(*(each[chosen] for each in known)), self._weights)
        chances = evidence.group_sums(firsts, chances) / evidence.group_sizes(firsts)
        is_listed = (chances * ALLOWED[known.catalogued[chosen]]).sum(axis=1) > 0.5
        is_short[chosen] &= is_listed | ((chances * chances[heads]).sum(axis=1) < _LEAST_AGREEMENT)
        return is_short
