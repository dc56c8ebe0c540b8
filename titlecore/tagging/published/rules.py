"""The published method: the decision tree of rules HR1 to HR5, and naive Bayes for what it leaves."""

from collections.abc import Iterable

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.tagging import decisions
from titlecore.tagging.decisions import REFUSED, Decisions, SpanWeights
from titlecore.tagging.marks import MARKED, QUOTED, Enclosed
from titlecore.tagging.matching import StringSet, on_word_boundaries
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import bayes


class Rules:
    """HR3, that unquoted text is no title, is what happens to every string that no other rule looks at."""

    def __init__(self, tables: Arrays, learned: Arrays, options: TagOptions) -> None:
        self._lexicon = StringSet.stored(tables, "lexicon")
        self._boilerplate = tables["boilerplate_keys"]

    def decide(self, passages: Passages) -> Decisions:
        spans = passages.enclosed
        marked = spans.take(spans.markings == MARKED)
        is_boilerplate = np.isin(marked.keys, self._boilerplate)
        hr1_scores = np.where(is_boilerplate, REFUSED, 1)
        hr1_evidence = np.where(is_boilerplate, decisions.BOILERPLATE, decisions.MARKS)

        found = self._lexicon.matches(
            passages, lambda each: on_word_boundaries(passages, each.starts, each.ends)
        )
        listed = spans.take((spans.markings == QUOTED) & (self._lexicon.find(spans.keys) >= 0))

        speech = spans.take((spans.markings == QUOTED) & ~spans.possible)
        hr4_or_hr5 = np.where(speech.holds_sentence, decisions.SENTENCE, decisions.COLON)

        possible = self.possible(passages)
        return Decisions.join(
            [
                Decisions.of(marked.starts, marked.ends, hr1_scores, hr1_evidence, 0),
                Decisions.of(listed.starts, listed.ends, 1, decisions.LEXICON, 1),
                # A quotation that proves to be a title is kept whole, rather than a shorter title within it.
                Decisions.of(possible.starts, possible.ends, *self.verify(passages, possible), 1),
                Decisions.of(found.starts, found.ends, 1, decisions.LEXICON, 1),
                Decisions.of(speech.starts, speech.ends, REFUSED, hr4_or_hr5, 2),
            ]
        )

    def possible(self, passages: Passages) -> Enclosed:
        spans = passages.enclosed
        return spans.take(spans.possible & (self._lexicon.find(spans.keys) < 0))

    def verify(self, passages: Passages, possible: Enclosed) -> tuple[Array | float, int]:
        """The scores of the possible titles, and their evidence. The rules alone take none."""
        return REFUSED, decisions.POSSIBLE

    def weights(self, passages: Passages) -> Iterable[SpanWeights]:
        return ()


class RulesWithBayes(Rules):
    def __init__(self, tables: Arrays, learned: Arrays, options: TagOptions) -> None:
        super().__init__(tables, learned, options)
        self.verifier = bayes.Verifier(tables, options.features, options.prior)

    def verify(self, passages: Passages, possible: Enclosed) -> tuple[Array | float, int]:
        return self.verifier.posterior(self.verifier.evidence(passages, possible)), decisions.BAYES

    def weights(self, passages: Passages) -> Iterable[SpanWeights]:
        return self.verifier.explain(passages, self.possible(passages))
