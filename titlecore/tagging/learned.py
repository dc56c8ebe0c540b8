"""The learned method: weigh the marked, quoted and likely unmarked spans, then let titles agree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from titlecore import feature_names
from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.tagging import agreement, decisions, format_1, measures, network, sequence, wording
from titlecore.tagging.analysis import Analysis
from titlecore.tagging.attestation import Attestation
from titlecore.tagging.bayes import probability
from titlecore.tagging.decisions import REFUSED, Decisions
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED
from titlecore.tagging.measures import Measures
from titlecore.tagging.passages import Passages
from titlecore.tagging.spans import Spans, enclosed_spans, unmarked_spans

FORMAT = 2  # Of the learned arrays. Features are found by name, so adding or moving one does not change it.
NETWORKS = {MARKED: "marked", QUOTED: "quoted", PLAIN: "unmarked"}
_EVIDENCE = np.array([decisions.MARKS, decisions.QUOTES, decisions.UNMARKED])
# Log odds for a quotation by a writer who has title marks for titles. Hidden marks cannot teach this.
_QUOTED_BESIDE_MARKS = -2.5


class Weighing(NamedTuple):
    """Spans, their measures, and the log odds from the network and from the writer's habit."""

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
        found = int(learned["format"][0])
        feature_names.check_format("learned tagger", found, (1, FORMAT))
        self.arrays = learned = learned | format_1.names() if found == 1 else learned
        self._inputs = {name: feature_names.unpack(learned[f"{name}_inputs"]) for name in NETWORKS.values()}
        self._untrained_sequence = sequence.TEMPLATES.untrained_columns(learned)
        self._untrained_wording = wording.TEMPLATES.untrained_columns(learned)
        self._attestation = Attestation(tables, learned)
        self._boilerplate = tables["boilerplate_keys"]

    def weigh(self, passages: Passages) -> tuple[Analysis, list[Weighing]]:
        analysis = Analysis(passages, self._attestation, self.arrays)
        chain = sequence.run(analysis, self.arrays["sequence"], self._untrained_sequence)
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
        rows[:, self._untrained_wording] = 0
        scores = wording.score(rows, self.arrays["enclosed_wording" if chain is None else "unmarked_wording"])
        described |= measures.of_wording(scores, measures.groups(spans))
        odds = np.zeros(len(rows))
        for marking in (MARKED, QUOTED) if chain is None else (PLAIN,):
            name, chosen = NETWORKS[marking], spans.markings == marking
            inputs = measures.matrix(self.inputs(name, described))
            odds[chosen] = network.log_odds(self.arrays[f"{name}_network"], inputs[chosen])
        return Weighing(spans, described, odds, np.zeros(len(rows)))

    def inputs(self, name: str, described: Measures) -> Measures:
        """The measures that one of the `NETWORKS` has weights for, in the order of those weights."""
        return feature_names.select(described, self._inputs[name])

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
