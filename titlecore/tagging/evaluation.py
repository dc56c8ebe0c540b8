"""Measures a tagger against labelled documents."""

import itertools
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning.logistic import probability
from titlecore.metrics.bootstrap import interval
from titlecore.metrics.spans import Gold, Span, precision_recall_f1
from titlecore.records import Document, Row, batched
from titlecore.tables import table
from titlecore.tagging import decisions
from titlecore.tagging.decisions import NAMES, Decisions
from titlecore.tagging.marks import MARKED, PLAIN, QUOTED, title_keys
from titlecore.tagging.matching import StringSet
from titlecore.tagging.options import FEATURES
from titlecore.tagging.passages import Passages
from titlecore.tagging.published.rules import Rules, RulesWithBayes
from titlecore.tagging.routing import route
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers
from titlecore.tagging.work_evaluation import WorkScores
from titlecore.text.view import ReadingView

_RIGHT, _WRONG, _MISSED = range(3)
_MEASURES = ["right", "wrong", "missed", "precision", "recall", "F1"]
_MARKINGS = {MARKED: "title marks", QUOTED: "quotes", PLAIN: "unmarked"}
_THRESHOLDS = [step / 20 for step in range(1, 20)]
_COMBINATIONS = {
    " + ".join(FEATURES[feature] for feature in chosen): chosen
    for size in range(1, len(FEATURES) + 1)
    for chosen in itertools.combinations(range(len(FEATURES)), size)
}
_BINS = 5
_LOWEST_CALIBRATED = 0.05
_MOST_ERRORS = 200
_CONTEXT = 30
_NO_SPANS = Decisions.of(np.zeros(0, np.int64), np.zeros(0, np.int64), 0, 0, 0)


def evaluate(tagger: Taggers, documents: Iterable[Document]) -> dict[str, Any]:
    """Scores exact spans of `text`, micro-averaged. A document's `title` is read, but has no labels.

    The titles of a document that cannot be served count as missed.
    """
    scores, works, unserved = _Scores(tagger.options.threshold), WorkScores(), Counter[str]()
    for batch in map(tagger.batch, batched(documents)):
        codes, _ = route(batch, ())
        unserved.update(filter(None, map(tagger.refusal, codes)))
        for code in dict.fromkeys(codes):
            view = batch.view.take([i for i, each in enumerate(codes) if each == code])
            own = tagger.first if tagger.refusal(code) else tagger.of_language(code)
            passages = Passages(view.documents, own.segmenter)
            weighed = _NO_SPANS if tagger.refusal(code) else own.weigh(passages)
            scores.add(own, view, passages, weighed)
            works.add(own.identifier, passages, weighed.take(weighed.taken(tagger.options.threshold)))
    per_document = np.concatenate([np.zeros((0, 3)), *scores.per_document])
    right, wrong, missed = (int(total) for total in per_document.sum(axis=0))
    precision, recall, f1 = precision_recall_f1(right, wrong, missed)
    low, high = interval(per_document, lambda sums: precision_recall_f1(*sums).f1)
    row = [tagger.method, right, wrong, missed, precision, recall, f1, low, high]
    columns = ["method", *_MEASURES, "low", "high"]
    return {
        "task": "tag",
        "method": tagger.method,
        "documents": len(per_document),
        "unserved": dict(unserved),
        "titles": right + missed,
        "threshold": tagger.options.threshold,
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "f1_interval": [low, high],
        **works.figures(),
        "tables": [
            table("overall", "Overall, with F1's 95% interval", columns, [row]),
            *works.tables(),
            *scores.tables(),
        ],
        "errors": list(scores.errors.values()),
    }


class _Scores:
    """Running counts. `outcomes` maps the name of any slice of the spans to its right, wrong and missed."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.per_document: list[Array] = []
        self.outcomes: defaultdict[Any, list[int]] = defaultdict(lambda: [0, 0, 0])
        self.tree: Counter[tuple[str, bool]] = Counter()  # By rule, and whether the string is a title.
        self.calibration = np.zeros((_BINS, 3))
        self.errors: dict[int, Row] = {}  # By number. Those whose numbers have the highest hashes are kept.
        self._numbers = itertools.count(1)

    def add(self, tagger: Tagger, view: ReadingView, passages: Passages, weighed: Decisions) -> None:
        gold = Gold(*(np.column_stack(passages.labels(name)).tolist() for name in ("titles", "neutral")))
        self._add_outcomes(tagger.tables, view, passages, gold, weighed)
        for threshold in _THRESHOLDS:
            self._add(threshold, gold, _titles(passages, weighed, threshold), len(gold.titles))
        for span, position in _titles(passages, weighed, _LOWEST_CALIBRATED).items():
            if (verdict := gold.judge(span)) is not None:
                score = weighed.scores[position]
                self.calibration[min(int(score * _BINS), _BINS - 1)] += 1, score, verdict
        self._add_published(tagger, passages, gold)

    def _add(self, name: Any, gold: Gold, found: Iterable[Span], titles: int) -> None:
        verdicts = Counter(map(gold.judge, found))
        for outcome, count in enumerate((verdicts[True], verdicts[False], titles - verdicts[True])):
            self.outcomes[name][outcome] += count

    def _add_outcomes(
        self, tables: Arrays, view: ReadingView, passages: Passages, gold: Gold, weighed: Decisions
    ) -> None:
        found = _titles(passages, weighed, self.threshold)
        spans = sorted(span for span in {*found, *gold.titles} if gold.judge(span) is not None)
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T.copy()
        entries = StringSet.stored(tables, "known").find(title_keys(passages.codes, starts, ends))
        attested = tables["known_documents"][entries][:, [IN_MARKS, IN_CATALOGUE, IN_LABELS]]
        markings = dict(zip(_spans(passages.enclosed), passages.enclosed.markings.tolist(), strict=True))
        positions = {span: position for position, span in enumerate(_spans(weighed))} | found
        counts = np.zeros((len(passages.documents), 3))
        for span, owner, seen in zip(spans, passages.owners(starts), attested.sum(axis=1), strict=True):
            outcome = _MISSED if span not in found else _RIGHT if span in gold.titles else _WRONG
            counts[owner, outcome] += 1
            self.outcomes[_MARKINGS[min(markings.get(span, PLAIN), PLAIN)]][outcome] += 1
            self.outcomes["seen" if seen else "unseen"][outcome] += 1
            if outcome != _RIGHT:
                error = _error(view, passages, span, outcome, weighed, positions.get(span))
                self.errors[next(self._numbers)] = error
        self.per_document.append(counts)
        for number in sorted(self.errors, key=lambda number: -zlib.crc32(b"%d" % number))[_MOST_ERRORS:]:
            del self.errors[number]

    def _add_published(self, tagger: Tagger, passages: Passages, gold: Gold) -> None:
        """The paper's tables 2 to 4, which describe the rules and naive Bayes whatever the method."""
        rules, published = (
            Rules(tagger.tables, {}, tagger.options),
            RulesWithBayes(tagger.tables, {}, tagger.options),
        )
        verifier = published.verifier
        weighed = rules.decide(passages)
        by_tree = _titles(passages, weighed, 1)
        rule_of = {
            span: evidence
            for span, evidence in zip(_spans(weighed), weighed.evidence.tolist(), strict=True)
            if evidence in (decisions.SENTENCE, decisions.COLON, decisions.POSSIBLE, decisions.BOILERPLATE)
        } | {span: int(weighed.evidence[position]) for span, position in by_tree.items()}
        in_text = _in_text(passages, np.array([start for start, _ in rule_of], np.int64))
        left = 0
        for (span, evidence), counted in zip(rule_of.items(), in_text, strict=True):
            if counted and (verdict := gold.judge(span)) is not None:
                self.tree[NAMES[evidence], verdict] += 1
                left += verdict and evidence == decisions.POSSIBLE
        self.tree["unquoted", True] += len(gold.titles - rule_of.keys())

        possible = rules.possible(passages)
        possible = possible.take(_in_text(passages, possible.starts))
        evidence = verifier.evidence(passages, possible)
        for name, features in _COMBINATIONS.items():
            posterior = probability(verifier.prior_weight + evidence[:, features].sum(axis=1))
            self._add(name, gold, _spans(possible.take(posterior >= 0.5)), left)
        self._add("decision tree", gold, by_tree, len(gold.titles) - left)
        self._add("naive Bayes", gold, _spans(possible.take(verifier.posterior(evidence) >= 0.5)), left)
        self._add("total", gold, _titles(passages, published.decide(passages), 0.5), len(gold.titles))

    def tables(self) -> list[Row]:
        seen = "Titles that training saw marked, catalogued or labelled, and the rest"
        curve = [[each, *precision_recall_f1(*self.outcomes[each])] for each in _THRESHOLDS]
        stages = ["decision tree", "naive Bayes", "total"]
        by_features = "Naive Bayes by features (the paper's table 3)"
        return [
            self._table("by-marking", "By marking", "marking", _MARKINGS.values()),
            self._table("seen-unseen", seen, "titles", ["seen", "unseen"]),
            table("precision-recall", "By threshold", ["threshold", "precision", "recall", "F1"], curve),
            self._calibration_table(),
            self._tree_table(),
            self._table("bayes-features", by_features, "features", _COMBINATIONS),
            self._table("published-totals", "The published method (the paper's table 4)", "stage", stages),
        ]

    def _table(self, name: str, title: str, heading: str, slices: Iterable[str]) -> Row:
        rows = [[each, *self.outcomes[each], *precision_recall_f1(*self.outcomes[each])] for each in slices]
        return table(name, title, [heading, *_MEASURES], rows)

    def _calibration_table(self) -> Row:
        rows = []
        for i, (size, total, right) in enumerate(self.calibration.tolist()):
            if size:
                scores = f"{max(i / _BINS, _LOWEST_CALIBRATED):g} to {(i + 1) / _BINS:g}"
                rows.append([scores, int(size), total / size, right / size])
        return table("calibration", "Calibration", ["scores", "spans", "mean score", "share right"], rows)

    def _tree_table(self) -> Row:
        """HR3 refuses nearly every substring of the text, so only its mistakes are counted."""
        steps = [
            ("boilerplate", "boilerplate", False),
            ("HR1", "marks", True),
            ("HR2", "lexicon", True),
            ("HR3", "unquoted", False),
            ("HR4", "sentence", False),
            ("HR5", "colon", False),
        ]
        titles = sum(count for (_, is_title), count in self.tree.items() if is_title)
        others = sum(self.tree[name, False] for name in ("sentence", "colon", "possible"))
        rows: list[list[Any]] = []
        for position, (rule, name, accepts) in enumerate(steps):
            correct, wrong = self.tree[name, accepts], self.tree[name, not accepts]
            titles -= self.tree[name, True]
            others -= correct if name in ("sentence", "colon") else 0
            decided = [None, None] if name == "unquoted" else [correct + wrong, correct]
            kind = "title" if accepts else "non-title"
            rows.append([rule, kind, *decided, wrong, titles, others if position >= 3 else None])
        columns = [
            "rule",
            "decision",
            "decided",
            "correct",
            "wrong",
            "undecided titles",
            "undecided non-titles",
        ]
        return table("rules", "The decision tree (the paper's table 2)", columns, rows)


def _error(
    view: ReadingView, passages: Passages, span: Span, outcome: int, weighed: Decisions, position: int | None
) -> Row:
    """`position` is the span's in `weighed`, if the method looked at it."""
    [owner] = passages.owners(np.array(span[:1]))
    document, origin = view.given[owner], int(passages.text_starts[owner])
    start, end = view.field(owner, "text").source_span(span[0] - origin, span[1] - origin)
    return {
        "id": document.id,
        "kind": "wrong" if outcome == _WRONG else "missed",
        "start": start,
        "end": end,
        "before": document.text[max(start - _CONTEXT, 0) : start],
        "text": document.text[start:end],
        "after": document.text[end : end + _CONTEXT],
        "score": None if position is None else max(float(weighed.scores[position]), 0.0),
        "evidence": None if position is None else NAMES[weighed.evidence[position]],
    }


def _spans(spans: Any) -> list[Span]:
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))


def _in_text(passages: Passages, starts: Array) -> Array:
    return starts >= passages.text_starts[passages.owners(starts)]


def _titles(passages: Passages, weighed: Decisions, threshold: float) -> dict[Span, int]:
    """The spans taken in the documents' texts, with their positions in `weighed`."""
    taken = weighed.taken(threshold)
    taken = taken[_in_text(passages, weighed.starts[taken])]
    return dict(zip(_spans(weighed.take(taken)), taken.tolist(), strict=True))
