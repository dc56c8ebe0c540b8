"""What each network reads of its spans. Tagging and training describe them alike."""

from __future__ import annotations

from typing import NamedTuple

from titlecore.kernels.jit import Array
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.learned import features, habits, ngrams, repeats, span_scorer
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.crf import Posterior
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.spans import Spans, least_chances, unmarked_spans


class Described(NamedTuple):
    """Spans with the span scorer's hashed features, and the named ones that do not depend on its scores."""

    spans: Spans
    rows: Array
    features: Features

    @classmethod
    def of(cls, analysis: Analysis, spans: Spans, named: Features) -> Described:
        return cls(spans, span_scorer.describe(analysis, spans), named)


def enclosed(analysis: Analysis, spans: Spans, counts: Array) -> Described:
    """`counts` is the table of n-grams."""
    named = features.of_text(analysis, spans) | habits.of_place(analysis, spans)
    return Described.of(analysis, spans, named | ngrams.features(analysis, spans, counts, in_context=False))


def unmarked(
    analysis: Analysis,
    posterior: Posterior,
    counts: Array,
    marks_titles: Array,
    proposed: tuple[Array, Array] | None = None,
) -> Described:
    spans = unmarked_spans(analysis, posterior, least_chances(analysis.passages, marks_titles), proposed)
    named = _of_plain_text(analysis, spans, posterior, counts) | features.of_rivals(spans, posterior)
    named |= features.of_document(analysis, spans) | habits.of_writer(analysis, spans, marks_titles)
    return Described.of(analysis, spans, named)


def repeated(
    analysis: Analysis, posterior: Posterior, counts: Array, titles: Decisions
) -> tuple[Described, Array]:
    """The further mentions of the titles, and for each the score of the title that it repeats."""
    spans, vouchers, compared = repeats.find(analysis, titles.starts, titles.ends, titles.scores)
    return Described.of(
        analysis, spans, _of_plain_text(analysis, spans, posterior, counts) | compared
    ), vouchers


def _of_plain_text(analysis: Analysis, spans: Spans, posterior: Posterior, counts: Array) -> Features:
    named = features.of_text(analysis, spans) | features.of_crf(analysis, spans, posterior)
    return named | ngrams.features(analysis, spans, counts, in_context=True)
