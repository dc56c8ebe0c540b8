"""The learned method: weigh the marked, quoted and likely unmarked spans, then let titles agree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array
from titlecore.errors import ModelError
from titlecore.tagging import agreement, decisions, measures, network, sequence, wording
from titlecore.tagging.analysis import Analysis
from titlecore.tagging.attestation import Attestation
from titlecore.tagging.bayes import probability
from titlecore.tagging.decisions import REFUSED, Decisions
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED
from titlecore.tagging.measures import Measures
from titlecore.tagging.passages import Passages
from titlecore.tagging.spans import Spans, enclosed_spans, unmarked_spans

FORMAT = 1  # Of the learned arrays. Any change to a feature or a measure changes it.
NETWORKS = {MARKED: "marked", QUOTED: "quoted", PLAIN: "unmarked"}
_EVIDENCE = np.array([decisions.MARKS, decisions.QUOTES, decisions.UNMARKED])
# Log odds for a quotation by a writer who has title marks for titles. Hidden marks cannot teach this.
_QUOTED_BESIDE_MARKS = -2.5


class Weighing(NamedTuple):
    """Spans, the network's inputs for each, and the log odds from the network and from the writer's habit."""

    spans: Spans
    measures: Measures
    odds: Array
    habit: Array


def describe(analysis: Analysis, spans: Spans, chain: sequence.Chain | None) -> tuple[Array, Measures]:
    """The wording model's features, and the measures that do not depend on that model."""
    described = measures.of_text(analysis, spans)
    if chain is not None:
        described |= measures.of_document(analysis, spans) | measures.of_chain(analysis, spans, chain)
    return wording.describe(analysis, spans), described


class LearnedTagger:
    def __init__(self, tables: Arrays, learned: Arrays) -> None:
        if learned["format"][0] != FORMAT:
            raise ModelError(
                "the learned tagger is from another version of titlecore; run `titlecore train` again"
            )
        self.arrays = learned
        self._attestation = Attestation(tables, learned)
        self._boilerplate = tables["boilerplate_keys"]

    def weigh(self, passages: Passages) -> tuple[Analysis, list[Weighing]]:
        analysis = Analysis(passages, self._attestation, self.arrays)
        chain = sequence.run(analysis, self.arrays["sequence"])
        enclosed = self._weigh(analysis, enclosed_spans(passages), None)
        spans = enclosed.spans
        works = (
            (spans.markings == MARKED)
            & ~measures.is_law(analysis, spans)
            & ~np.isin(spans.keys, self._boilerplate)
        )
        marks_titles = np.bincount(spans.owners[works], minlength=len(passages.bounds)) > 0
        enclosed.habit[marks_titles[spans.owners] & (spans.markings == QUOTED)] = _QUOTED_BESIDE_MARKS
        return analysis, [enclosed, self._weigh(analysis, unmarked_spans(analysis, chain), chain)]

    def _weigh(self, analysis: Analysis, spans: Spans, chain: sequence.Chain | None) -> Weighing:
        rows, described = describe(analysis, spans, chain)
        scores = wording.score(rows, self.arrays["enclosed_wording" if chain is None else "unmarked_wording"])
        described |= measures.of_wording(scores, measures.groups(spans))
        inputs, odds = measures.matrix(described), np.zeros(len(rows))
        for marking in (MARKED, QUOTED) if chain is None else (PLAIN,):
            chosen = spans.markings == marking
            odds[chosen] = network.log_odds(self.arrays[f"{NETWORKS[marking]}_network"], inputs[chosen])
        return Weighing(spans, described, odds, np.zeros(len(rows)))

    def decide(self, passages: Passages) -> Decisions:
        return agreement.agree(*self.judge(passages))

    def judge(self, passages: Passages) -> tuple[Analysis, Decisions]:
        """Each span by itself, ranked by its marking."""
        analysis, weighings = self.weigh(passages)
        parts = []
        for spans, _, odds, habit in weighings:
            furniture = np.isin(spans.keys, self._boilerplate)
            scores = np.where(furniture, REFUSED, probability(odds + habit))
            evidence = np.where(furniture, decisions.BOILERPLATE, _EVIDENCE[spans.markings])
            parts.append(Decisions.of(spans.starts, spans.ends, scores, evidence, spans.markings))
        return analysis, Decisions.join(parts)
