"""The learned method: weigh the marked, quoted and likely unmarked spans, then make them consistent."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import feature_names
from titlecore.learning.logistic import probability
from titlecore.learning.network import Network
from titlecore.tagging import decisions
from titlecore.tagging.decisions import REFUSED, Decisions, SpanWeights
from titlecore.tagging.learned import (
    crf,
    describing,
    features,
    format_1,
    format_2,
    habits,
    labelled_texts,
    other_names,
    span_scorer,
)
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.citations import cited_titles
from titlecore.tagging.learned.consistency import make_consistent
from titlecore.tagging.learned.describing import Described
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.spans import Spans, enclosed_spans
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages

FORMAT = 4  # Of the learned arrays. Features are found by name, so adding or moving one does not change it.
NETWORKS = {MARKED: "marked", QUOTED: "quoted", PLAIN: "unmarked"}
REPEAT = "repeat"
_EVIDENCE = np.array([decisions.MARKS, decisions.QUOTES, decisions.UNMARKED])
_CITED_CHANCE, _CITED_RANK = 0.95, MARKED - 0.5  # A cited title wins over a marked one inside it.
_LEAST_EXPLAINED = 0.1  # Smaller shares of the log odds are listed together.


class Weighing(NamedTuple):
    """Spans, their features, the log odds from the network, and further `terms` of those, by reason."""

    spans: Spans
    features: Features
    odds: Array
    terms: Features

    @property
    def log_odds(self) -> Array:
        return self.odds + sum(self.terms.values())


def stored_network(learned: Arrays, name: str) -> Network:
    return Network(feature_names.unpack(learned[f"{name}_inputs"]), learned[f"{name}_network"])


class LearnedTagger:
    def __init__(self, tables: Arrays, learned: Arrays, options: TagOptions) -> None:
        found = int(learned["format"][0])
        feature_names.check_format("learned tagger", found, (1, 2, 3, FORMAT))
        self.arrays = learned = learned | format_1.names() if found == 1 else learned
        self._is_older, self._quotes_brackets = found < 3, found > 3
        names = [*NETWORKS.values()] if self._is_older else [*NETWORKS.values(), REPEAT]
        self._networks = {name: stored_network(learned, name) for name in names}
        self._untrained_crf = crf.TEMPLATES.untrained_columns(learned)
        self._untrained_scorer = span_scorer.TEMPLATES.untrained_columns(learned)
        self._gazetteer = Gazetteer(tables, learned)

    def weigh(
        self, passages: Passages, proposed: tuple[Array, Array] | None = None
    ) -> tuple[Analysis, crf.Posterior, list[Weighing]]:
        """`proposed` has the starts and ends of further unmarked spans to weigh."""
        if self._quotes_brackets:
            passages = passages.with_brackets_as_quotes()
        analysis = Analysis(passages, self._gazetteer, self.arrays)
        posterior = crf.run(analysis, self.arrays["sequence"], self._untrained_crf)
        spans = enclosed_spans(passages)
        if self._is_older:
            habit, described = format_2.describe(analysis, spans, posterior, proposed)
        else:
            counts, marks = self.arrays["ngrams"], habits.marks_titles(analysis, spans)
            habit = habits.of_quotations(analysis, spans, marks) | habits.of_brackets(analysis, spans)
            described = (
                describing.enclosed(analysis, spans, counts),
                describing.unmarked(analysis, posterior, counts, marks, proposed),
            )
        enclosed = self._weigh(described[0], "enclosed", MARKED, QUOTED)._replace(terms=habit)
        return analysis, posterior, [enclosed, self._weigh(described[1], "unmarked", PLAIN)]

    def _weigh(self, described: Described, scorer: str, *markings: int, network: str = "") -> Weighing:
        spans, rows, named = described
        rows[:, self._untrained_scorer] = 0
        scores = span_scorer.score(rows, self.arrays[f"{scorer}_wording"])
        named = named | features.of_span_scorer(scores, features.groups(spans))
        odds = np.zeros(len(rows))
        for marking in markings:
            weights, chosen = self._networks[network or NETWORKS[marking]], spans.markings == marking
            inputs = weights.inputs(named)
            odds[chosen] = weights.log_odds(inputs if chosen.all() else inputs[chosen])
        return Weighing(spans, named, odds, {})

    def decide(self, passages: Passages) -> Decisions:
        analysis, posterior, weighed = self.judge(passages)
        if self._is_older:
            steps = other_names.with_foreign_names, format_2.repeats
            return make_consistent(weighed, *(partial(step, analysis) for step in steps))
        cited = Decisions.of(*cited_titles(passages), _CITED_CHANCE, decisions.CITATION, _CITED_RANK)
        weighed = make_consistent(
            Decisions.join([weighed, cited]),
            partial(other_names.with_all_names, analysis),
            partial(self._repeats, analysis, posterior),
        )
        return labelled_texts.apply(self.arrays, passages, weighed)

    def _repeats(self, analysis: Analysis, posterior: crf.Posterior, titles: Decisions) -> Decisions:
        described, vouchers = describing.repeated(analysis, posterior, self.arrays["ngrams"], titles)
        spans, _, odds, _ = self._weigh(described, "unmarked", PLAIN, network=REPEAT)
        return Decisions.of(spans.starts, spans.ends, vouchers * probability(odds), decisions.REPEAT, PLAIN)

    def judge(self, passages: Passages) -> tuple[Analysis, crf.Posterior, Decisions]:
        """Each span by itself, ranked by its marking."""
        analysis, posterior, weighings = self.weigh(passages)
        parts = []
        for weighing in weighings:
            spans = weighing.spans
            is_boilerplate = analysis.is_boilerplate(spans.keys)
            scores = np.where(is_boilerplate, REFUSED, probability(weighing.log_odds))
            evidence = np.where(is_boilerplate, decisions.BOILERPLATE, _EVIDENCE[spans.markings])
            parts.append(Decisions.of(spans.starts, spans.ends, scores, evidence, spans.markings))
        return analysis, posterior, Decisions.join(parts)

    def kind_evidence(self, passages: Passages, starts: Array, ends: Array) -> Features:
        """Terms of the titles' kinds, beside the kind classifier's own."""
        return {}

    def weights(self, passages: Passages) -> Iterator[SpanWeights]:
        for spans, described, _, terms in self.weigh(passages)[-1]:
            for span, marking in enumerate(spans.markings.tolist()):
                name = NETWORKS[marking]
                network = self._networks[name]
                inputs = network.inputs({each: values[span : span + 1] for each, values in described.items()})
                base, (shares,) = network.shares(inputs, self.arrays[f"{name}_usual"])
                shown = [i for i in np.argsort(-np.abs(shares)) if abs(shares[i]) >= _LEAST_EXPLAINED]
                rows: list[list[Any]] = [[f"a usual {name} span", None, base]]
                rows += [[network.names[i], f"{inputs[0, i]:.2f}", float(shares[i])] for i in shown]
                rows.append(["all other features", None, float(shares.sum() - shares[shown].sum())])
                rows += [[reason, None, float(odds[span])] for reason, odds in terms.items() if odds[span]]
                yield (int(spans.starts[span]), int(spans.ends[span])), rows
