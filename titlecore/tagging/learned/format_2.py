"""The steps in which a learned tagger of format 1 or 2 differs. They keep its scores as they were."""

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.tagging import decisions
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.learned import features, habits
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.crf import Posterior
from titlecore.tagging.learned.describing import Described
from titlecore.tagging.learned.features import Features
from titlecore.tagging.learned.gazetteer import IN_PLAIN
from titlecore.tagging.learned.spans import Spans, places, unmarked_spans
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED, title_keys
from titlecore.tagging.matching import mentions
from titlecore.tagging.statistics import IN_MARKS

# The chance that a further mention is a title if the first is.
_QUOTED_REPEAT, _PLAIN_REPEAT, _SHORT_REPEAT, _WORD_REPEAT = 0.97, 0.9, 0.6, 0.25
_QUOTED_BESIDE_MARKS = -2.5


def describe(
    analysis: Analysis, enclosed: Spans, posterior: Posterior, proposed: tuple[Array, Array] | None
) -> tuple[Features, tuple[Described, Described]]:
    """The log odds of the writer's habit, and both sets of spans."""
    others = features.is_law(analysis, enclosed) | analysis.is_boilerplate(enclosed.keys)
    marks = np.isin(enclosed.owners, enclosed.owners[(enclosed.markings == MARKED) & ~others])
    habit = {habits.HAS_MARKS: _QUOTED_BESIDE_MARKS * (marks & (enclosed.markings == QUOTED))}
    plain = unmarked_spans(analysis, posterior, further=proposed)
    named = features.of_text(analysis, plain) | features.of_document(analysis, plain)
    return habit, (
        Described.of(analysis, enclosed, features.of_text(analysis, enclosed)),
        Described.of(analysis, plain, named | features.of_crf(analysis, plain, posterior)),
    )


def repeats(analysis: Analysis, sure: Decisions) -> Decisions:
    """Scores the further mentions of the titles by fixed chances."""
    passages, words = analysis.passages, analysis.words
    strings, _, (starts, ends, firsts) = mentions(passages, sure.starts, sure.ends)
    best = np.zeros(len(strings))
    np.maximum.at(best, strings, sure.scores)

    lengths = ends - starts
    counts = analysis.document_counts(title_keys(passages.codes, starts, ends), starts)
    common = (words.at[starts] == words.at[ends - 1]) & (words.ranks[words.at[starts]] > 2)
    common = (common | (counts[:, IN_PLAIN] > 20)) & (counts[:, IN_PLAIN] >= 5 * counts[:, IN_MARKS])
    cut = (words.at[starts - 1] == words.at[starts]) | (words.at[ends] == words.at[ends - 1])
    doubtful = common | (lengths == 1) | (cut & (lengths <= 3))
    trust = np.where(doubtful, _WORD_REPEAT, np.where(lengths == 2, _SHORT_REPEAT, _PLAIN_REPEAT))
    enclosed = passages.enclosed.take(passages.enclosed.markings <= QUOTED)
    trust[np.isin(places(starts, ends), places(enclosed.starts, enclosed.ends))] = _QUOTED_REPEAT
    return Decisions.of(starts, ends, best[firsts] * trust, decisions.REPEAT, PLAIN)
