"""Tags documents by any of the methods."""

from __future__ import annotations

from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.errors import UsageError
from titlecore.records import Row
from titlecore.tagging.corrections import Corrections
from titlecore.tagging.decisions import NAMES, Decisions
from titlecore.tagging.learned.tagger import LearnedTagger
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.published.bayes import Verifier
from titlecore.tagging.published.rules import Rules
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

NO_HAN = "no Chinese text"


class Tagger:
    def __init__(self, tables: Arrays, learned: Arrays, segmenter: Segmenter, options: TagOptions) -> None:
        if not tables:
            raise UsageError(
                "the model cannot tag: it was counted on no Chinese text; "
                "run `titlecore count` or `titlecore train` on some"
            )
        self.method = options.method or ("learned" if learned else "bayes")
        if self.method == "learned" and not learned:
            raise UsageError(
                "the model has no learned tagger; run `titlecore train` on Chinese text that has titles "
                "in 《》 or with --labelled, or use --method bayes"
            )
        self.tables, self.segmenter, self.options = tables, segmenter, options
        self.rules = Rules(tables)
        self.verifier = Verifier(tables, options.features, options.prior)
        self.learned = LearnedTagger(tables, learned) if self.method == "learned" else None
        corrected = options.always or options.never
        self._corrections = Corrections(options.always, options.never, segmenter) if corrected else None

    def weigh(self, passages: Passages) -> Decisions:
        """Every span that the method looked at, whether or not it is a title."""
        if self.learned:
            weighed = self.learned.decide(passages)
        else:
            weighed = self.rules.decide(passages, self.verifier if self.method == "bayes" else None)
        weighed = weighed._replace(scores=weighed.scores.round(4))
        if self._corrections:
            weighed = self._corrections.apply(passages, weighed, self.options.threshold)
        served = passages.have_han
        return weighed if served.all() else weighed.take(served[passages.owners(weighed.starts)])

    def tag(self, batch: Batch) -> list[list[Row] | str]:
        """For each document its titles, in order; or the reason why it cannot be served."""
        passages = Passages(batch.documents, self.segmenter)
        weighed = self.weigh(passages)
        results: list[Any] = [[] if served else NO_HAN for served in passages.have_han.tolist()]
        for owner, row in rows(passages, weighed.take(weighed.taken(self.options.threshold))):
            results[owner].append(row)
        return results

    def explain(self, text: str) -> dict[str, Any]:
        """Why each span of `text` was taken or refused."""
        from titlecore.tagging.explanation import explain

        return explain(self, text)


def rows(passages: Passages, spans: Decisions) -> list[tuple[int, Row]]:
    """Each span's document, and its row."""
    owners = passages.owners(spans.starts)
    in_text = spans.starts >= passages.text_starts[owners]
    origins = np.where(in_text, passages.text_starts[owners], passages.bounds[owners] + 1)
    columns = owners, in_text, spans.starts - origins, spans.ends - origins, spans.scores, spans.evidence
    documents: Any = passages.documents
    return [
        (
            owner,
            {
                "field": "text" if body else "title",
                "start": start,
                "end": end,
                "text": (documents[owner].text if body else documents[owner].title)[start:end],
                "score": score,
                "evidence": NAMES[evidence],
            },
        )
        for owner, body, start, end, score, evidence in zip(*(each.tolist() for each in columns), strict=True)
    ]
