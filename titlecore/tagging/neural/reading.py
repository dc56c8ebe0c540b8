"""What the encoder made of some sentences of a batch, by the offsets of the batch's characters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.tagging.learned import crf
from titlecore.tagging.matching import covered
from titlecore.tagging.neural.adapter import TAGS
from titlecore.tagging.neural.tokens import Tokenized
from titlecore.tagging.passages import Passages
from titlecore.text.codes import gather
from titlecore.works.kinds import KINDS

Read = Callable[[Sequence[str]], tuple[list[Tokenized], list[Array]]]  # As `Inference.read`.
_LEAST_PROPOSED = 0.03
_GAP = np.zeros((1, TAGS + len(KINDS)), np.float32)


class Reading(NamedTuple):
    """`is_read` is by character, and the rest by token. Empty tokens stand round each sentence."""

    is_read: Array
    starts: Array
    ends: Array
    posterior: crf.Posterior
    kind_logits: Array

    @classmethod
    def of(cls, passages: Passages, starts: Array, ends: Array, read: Read) -> Reading:
        """Of the sentences `starts:ends`, which come in order."""
        texts, logits = read(gather(passages.codes, starts, ends).decode())
        places = [np.zeros((2, 1), np.int64)]
        for text, start, end in zip(texts, starts.tolist(), ends.tolist(), strict=True):
            places += np.stack([text.starts, text.ends]) + start, np.full((2, 1), end)
        firsts, lasts = np.concatenate(places, axis=1)
        rows = np.concatenate([_GAP, *(part for own in logits for part in (own, _GAP))])
        posterior = crf.Posterior(crf.smoothed(rows[:, :TAGS], firsts == lasts))
        return cls(covered(starts, ends, len(passages.codes)), firsts, lasts, posterior, rows[:, TAGS:])

    def proposals(self) -> tuple[Array, Array]:
        firsts, lasts = self.posterior.proposals(_LEAST_PROPOSED)
        return self.starts[firsts], self.ends[lasts - 1]

    def has_read(self, starts: Array, ends: Array) -> Array:
        """Which spans lie within one sentence that was read."""
        firsts, lasts = self._tokens(starts, ends)
        gaps = np.append(0, np.cumsum(self.starts == self.ends))
        return (
            self.is_read[starts] & self.is_read[ends - 1] & (firsts < lasts) & (gaps[firsts] == gaps[lasts])
        )

    def fits(self, starts: Array, ends: Array) -> Array:
        """Which spans it has read, and start and end where tokens do."""
        firsts, lasts = self._tokens(starts, ends)
        on_edges = (self.starts.take(firsts, mode="clip") == starts) & (self.ends[lasts - 1] == ends)
        return self.has_read(starts, ends) & on_edges

    def chances(self, starts: Array, ends: Array) -> Array:
        """A span that does not fit has none."""
        chosen, found = self.fits(starts, ends), np.zeros(len(starts))
        found[chosen] = self.posterior.of_spans(*self._tokens(starts[chosen], ends[chosen]))[0]
        return found

    def kinds(self, starts: Array, ends: Array) -> Array:
        """For each span the log of each kind's chance, or zeros if it was not read."""
        found, (firsts, lasts) = np.zeros((len(starts), len(KINDS)), np.float32), self._tokens(starts, ends)
        for span in np.flatnonzero(self.has_read(starts, ends)):
            logits = self.kind_logits[firsts[span] : lasts[span]].mean(axis=0)
            found[span] = logits - np.logaddexp.reduce(logits)
        return found

    def _tokens(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Those that each span overlaps."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)
