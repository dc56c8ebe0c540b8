"""Tags the passages of one language, by any of the methods."""

import itertools
import pkgutil
from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.records import Row
from titlecore.tagging import decisions
from titlecore.tagging.corrections import Corrections
from titlecore.tagging.decisions import NAMES, REFUSED, Decisions
from titlecore.tagging.explanation import explain, explain_works
from titlecore.tagging.identification import Identifier
from titlecore.tagging.learned.kinds.classifier import KindClassifier, has_kinds
from titlecore.tagging.marks import LISTED
from titlecore.tagging.methods import METHODS, Method, default_method
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.text.segmenter import Segmenter
from titlecore.text.view import ReadingView
from titlecore.works.catalogue import Catalogue


def _with_listed_refused(weighed: Decisions, passages: Passages) -> Decisions:
    """No method takes a source's headline or a word's reading, though it may take a title inside one."""
    listed = passages.enclosed.take(passages.enclosed.markings == LISTED)
    if not len(listed.starts):
        return weighed
    size = len(passages.codes)
    same = np.isin(weighed.starts * size + weighed.ends, listed.starts * size + listed.ends)
    refused = Decisions.of(listed.starts, listed.ends, REFUSED, decisions.LISTED, LISTED)
    return Decisions.join([weighed.take(~same | (weighed.evidence == decisions.LABELLED)), refused])


class Tagger:
    def __init__(
        self,
        tables: Arrays,
        learned: Arrays,
        segmenter: Segmenter,
        options: TagOptions,
        catalogue: Catalogue | None = None,
    ) -> None:
        self.method = options.method or default_method(bool(learned))
        self.tables, self.segmenter, self.options = tables, segmenter, options
        self.scorer: Method = pkgutil.resolve_name(METHODS[self.method].path)(tables, learned, options)
        corrected = options.always or options.never
        self._corrections = Corrections(options.always, options.never, segmenter) if corrected else None
        with_kinds = METHODS[self.method].trained and has_kinds(learned)
        classifier = KindClassifier(tables, learned) if with_kinds else None
        self.identifier = Identifier(classifier, catalogue, getattr(self.scorer, "kind_evidence", None))

    def weigh(self, passages: Passages) -> Decisions:
        """Every span that the method looked at, whether or not it is a title."""
        weighed = self.scorer.decide(passages)
        weighed = _with_listed_refused(weighed._replace(scores=weighed.scores.round(4)), passages)
        if self._corrections:
            weighed = self._corrections.apply(passages, weighed, self.options.threshold)
        return weighed

    def titles(self, passages: Passages) -> Decisions:
        weighed = self.weigh(passages)
        return weighed.take(weighed.taken(self.options.threshold))

    def rows(self, passages: Passages, view: ReadingView, positions: Array) -> dict[int, list[Row]]:
        """The passages are those of the documents at `positions` of `view`. Gives the titles by position."""
        spans = self.titles(passages)
        owners = passages.owners(spans.starts)
        in_text = spans.starts >= passages.text_starts[owners]
        origins = np.where(in_text, passages.text_starts[owners], passages.bounds[owners] + 1)
        owners = positions[owners]
        columns = owners, in_text, spans.starts - origins, spans.ends - origins, spans.scores, spans.evidence
        fields, edited, titles = (view.given.titles, view.given.texts), view.edited, []
        for owner, body, start, end, score, evidence in zip(*map(np.ndarray.tolist, columns), strict=True):
            if owner in edited:
                start, end = edited[owner][body].source_span(start, end)
            row = {
                "field": "text" if body else "title",
                "start": start,
                "end": end,
                "text": fields[body][owner][start:end],
                "score": score,
                "evidence": NAMES[evidence],
                "kind": None,
                "record": None,
                "same_as": None,
            }
            titles.append(row)
        self.identifier.add_fields(titles, self.identifier.identify(passages, spans.starts, spans.ends))
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        groups = itertools.starmap(slice, itertools.pairwise([*firsts.tolist(), len(titles)]))
        return dict(zip(owners[firsts].tolist(), map(titles.__getitem__, groups), strict=True))

    def explain(self, passages: Passages, view: ReadingView) -> dict[str, Any]:
        """Of a view of one document."""
        weighed, weights = self.weigh(passages), dict(self.scorer.weights(passages))
        explained = explain(view, passages, weighed, weights, self.options.threshold)
        titles = weighed.take(weighed.taken(self.options.threshold))
        identified = self.identifier.identify(passages, titles.starts, titles.ends)
        explain_works(explained, self.identifier, identified)
        return explained
