"""The learned method: weigh the marked, quoted and likely unmarked spans, then make them consistent."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import feature_names
from titlecore.learning.logistic import probability
from titlecore.learning.network import Network
from titlecore.tagging import decisions
from titlecore.tagging.decisions import REFUSED, Decisions, SpanWeights
from titlecore.tagging.learned import consistency, crf, features, format_1, span_scorer
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.spans import Spans, enclosed_spans, unmarked_spans
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages

FORMAT = 2  # Of the learned arrays. Features are found by name, so adding or moving one does not change it.
NETWORKS = {MARKED: "marked", QUOTED: "quoted", PLAIN: "unmarked"}
_EVIDENCE = np.array([decisions.MARKS, decisions.QUOTES, decisions.UNMARKED])
# Log odds for a quotation by a writer who has title marks for titles. Hidden marks cannot teach this.
_QUOTED_BESIDE_MARKS = -2.5
_LEAST_EXPLAINED = 0.1  # Smaller shares of the log odds are listed together.


class Weighing(NamedTuple):
    """Spans, their features, and the log odds from the network and from the writer's habit."""

    spans: Spans
    features: Features
    odds: Array
    habit: Array


def describe(analysis: Analysis, spans: Spans, posterior: crf.Posterior | None) -> tuple[Array, Features]:
    """The span scorer's hashed features, and the named ones that do not depend on its scores."""
    described = features.of_text(analysis, spans)
    if posterior is not None:
        described |= features.of_document(analysis, spans) | features.of_crf(analysis, spans, posterior)
    return span_scorer.describe(analysis, spans), described


def stored_network(learned: Arrays, name: str) -> Network:
    return Network(feature_names.unpack(learned[f"{name}_inputs"]), learned[f"{name}_network"])


class LearnedTagger:
    def __init__(self, tables: Arrays, learned: Arrays, options: TagOptions) -> None:
        found = int(learned["format"][0])
        feature_names.check_format("learned tagger", found, (1, FORMAT))
        self.arrays = learned = learned | format_1.names() if found == 1 else learned
        self._networks = {marking: stored_network(learned, name) for marking, name in NETWORKS.items()}
        self._untrained_crf = crf.TEMPLATES.untrained_columns(learned)
        self._untrained_scorer = span_scorer.TEMPLATES.untrained_columns(learned)
        self._gazetteer = Gazetteer(tables, learned)
        self._boilerplate = tables["boilerplate_keys"]

    def weigh(self, passages: Passages) -> tuple[Analysis, list[Weighing]]:
        analysis = Analysis(passages, self._gazetteer, self.arrays)
        posterior = crf.run(analysis, self.arrays["sequence"], self._untrained_crf)
        enclosed = self._weigh(analysis, enclosed_spans(passages), None)
        spans = enclosed.spans
        no_titles = features.is_law(analysis, spans) | np.isin(spans.keys, self._boilerplate)
        works = (spans.markings == MARKED) & ~no_titles
        marks_titles = np.bincount(spans.owners[works], minlength=len(passages.bounds)) > 0
        enclosed.habit[marks_titles[spans.owners] & (spans.markings == QUOTED)] = _QUOTED_BESIDE_MARKS
        return analysis, [enclosed, self._weigh(analysis, unmarked_spans(analysis, posterior), posterior)]

    def _weigh(self, analysis: Analysis, spans: Spans, posterior: crf.Posterior | None) -> Weighing:
        rows, described = describe(analysis, spans, posterior)
        rows[:, self._untrained_scorer] = 0
        weights = self.arrays["enclosed_wording" if posterior is None else "unmarked_wording"]
        described |= features.of_span_scorer(span_scorer.score(rows, weights), features.groups(spans))
        odds = np.zeros(len(rows))
        for marking in (MARKED, QUOTED) if posterior is None else (PLAIN,):
            network, chosen = self._networks[marking], spans.markings == marking
            odds[chosen] = network.log_odds(network.inputs(described)[chosen])
        return Weighing(spans, described, odds, np.zeros(len(rows)))

    def decide(self, passages: Passages) -> Decisions:
        return consistency.make_consistent(*self.judge(passages))

    def judge(self, passages: Passages) -> tuple[Analysis, Decisions]:
        """Each span by itself, ranked by its marking."""
        analysis, weighings = self.weigh(passages)
        parts = []
        for spans, _, odds, habit in weighings:
            is_boilerplate = np.isin(spans.keys, self._boilerplate)
            scores = np.where(is_boilerplate, REFUSED, probability(odds + habit))
            evidence = np.where(is_boilerplate, decisions.BOILERPLATE, _EVIDENCE[spans.markings])
            parts.append(Decisions.of(spans.starts, spans.ends, scores, evidence, spans.markings))
        return analysis, Decisions.join(parts)

    def weights(self, passages: Passages) -> Iterator[SpanWeights]:
        for spans, described, _, habits in self.weigh(passages)[1]:
            for span, marking in enumerate(spans.markings.tolist()):
                name, network = NETWORKS[marking], self._networks[marking]
                inputs = network.inputs({each: values[span : span + 1] for each, values in described.items()})
                base, (shares,) = network.shares(inputs, self.arrays[f"{name}_usual"])
                shown = [i for i in np.argsort(-np.abs(shares)) if abs(shares[i]) >= _LEAST_EXPLAINED]
                rows: list[list[Any]] = [[f"a usual {name} span", None, base]]
                rows += [[network.names[i], f"{inputs[0, i]:.2f}", float(shares[i])] for i in shown]
                rows.append(["all other features", None, float(shares.sum() - shares[shown].sum())])
                if habits[span]:
                    rows.append(["the writer has title marks for titles", None, float(habits[span])])
                yield (int(spans.starts[span]), int(spans.ends[span])), rows
