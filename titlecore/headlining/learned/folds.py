"""Training documents, with their titles taken out of every count that their features will read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from titlecore.headlining.groups import locate, owners_of
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned.context_rates import count_contexts
from titlecore.headlining.learned.features import Bodies
from titlecore.headlining.tables import Counts, WordCounts
from titlecore.headlining.words import SegmentedTexts, read_leads
from titlecore.kernels.jit import Array
from titlecore.records import Document
from titlecore.text.segmenter import Segmenter

_LONGEST_TITLE = 400  # Characters.


class Fold:
    """Some documents, with `labels` by body type, and the title types that are `absent` from the bodies."""

    def __init__(
        self, documents: Sequence[Document], counts: Counts, endings: Array, segmenter: Segmenter
    ) -> None:
        self._counts = counts
        self.words = words = read_leads([each.text for each in documents], segmenter)
        self.titles = titles = SegmentedTexts(
            [(each.title or "")[:_LONGEST_TITLE] for each in documents], segmenter
        )
        self.bodies = Bodies(words, Layout(words), endings)
        self.labels = self.in_title(words.type_keys, words.type_bounds)
        found = locate(words.type_keys, words.type_bounds, titles.type_keys, titles.type_bounds)
        self.absent = np.flatnonzero(found < 0)

    def in_title(self, keys: Array, bounds: Array) -> Array:
        return locate(self.titles.type_keys, self.titles.type_bounds, keys, bounds) >= 0

    def count_contexts(self, counts: Array, sign: int) -> None:
        """Adds the fold to the counts of contexts, or with a sign of -1 takes it out again."""
        by_type, by_occurrence = self.bodies.contexts()
        for contexts, labels in ((by_type, self.labels), (by_occurrence, self.labels[self.words.types])):
            for keys in contexts.values():
                count_contexts(counts, keys, labels, sign)

    def counts_of(self, keys: Array, bounds: Array) -> WordCounts:
        """The corpus's counts, as if no copy of each key's own document were in it."""
        found, copies = self._counts.words(keys), self._copies[owners_of(bounds)]
        body = copies * (locate(self.words.type_keys, self.words.type_bounds, keys, bounds) >= 0)
        types = locate(self.titles.type_keys, self.titles.type_bounds, keys, bounds)
        title = copies * np.append(self.titles.frequencies, 0)[types]
        own = (body, body, np.minimum(body, title), title)
        return WordCounts(*(np.maximum(counted - part, 0) for counted, part in zip(found, own, strict=True)))

    @cached_property
    def _copies(self) -> Array:
        """The sample has a document once, and the counts have every copy. Its rarest part says how many."""
        words, titles, counts = self.words, self.titles, self._counts
        copies = np.full(len(words), float(counts.titled))
        inner = np.flatnonzero(titles.owners[1:] == titles.owners[:-1])
        for owners, counted in (
            (words.type_owners, counts.words(words.type_keys).titled),
            (titles.type_owners, counts.words(titles.type_keys).titles),
            (titles.owners[inner], counts.bigrams(titles.keys[inner], titles.keys[inner + 1])),
        ):
            np.minimum.at(copies, owners, counted.astype(np.float64))
        return copies.clip(min=1)
