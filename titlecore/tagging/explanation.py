"""Why each span of a text was taken or refused."""

from typing import Any

import numpy as np

from titlecore.records import Row
from titlecore.tables import table
from titlecore.tagging.decisions import EVIDENCE, UNMARKED, Decisions
from titlecore.tagging.identification import UNIDENTIFIED, Identified, Identifier
from titlecore.tagging.passages import Passages
from titlecore.text.view import ReadingView
from titlecore.works.kinds import KINDS

_LEAST_SHOWN = 0.02  # The score under which unmarked text is not worth a line.
_SPAN_COLUMNS = ["start", "end", "text", "decision", "score", "why"]
_WEIGHT_COLUMNS = ["start", "text", "feature", "value", "weight"]
_WORK_COLUMNS = ["start", "text", "kind", "record", "same_as", "likeliest", "chance", "next"]
_LEAST_LEAD = 0.05


def explain(
    view: ReadingView,
    passages: Passages,
    weighed: Decisions,
    weights: dict[tuple[int, int], Any],
    threshold: float,
) -> Row:
    """Of one passage. `spans` has a row for each span weighed, whose weights add up to its log odds."""
    taken = np.zeros(len(weighed.starts), bool)
    taken[weighed.taken(threshold)] = True
    text, origin = view.given[0].text, int(passages.text_starts[0])
    spans: dict[tuple[int, int], Row] = {}
    for i in np.lexsort((weighed.ranks, ~taken, -weighed.ends, weighed.starts)).tolist():
        start, end, score = int(weighed.starts[i]), int(weighed.ends[i]), float(weighed.scores[i])
        negligible = weighed.evidence[i] == UNMARKED and score < _LEAST_SHOWN and not taken[i]
        if negligible or (start, end) in spans:
            continue
        evidence, reason = list(EVIDENCE.items())[weighed.evidence[i]]
        if 0 <= score < threshold:
            reason += "; it scores under the threshold"
        elif score >= threshold and not taken[i]:
            reason += "; a span that overlaps it was preferred"
        first, last = view.field(0, "text").source_span(start - origin, end - origin)
        spans[start, end] = {
            "start": first,
            "end": last,
            "text": text[first:last],
            "taken": bool(taken[i]),
            "score": max(score, 0.0),
            "evidence": evidence,
            "reason": reason,
            "weights": weights.get((start, end), []) if score >= 0 else [],
        }
    return {"spans": list(spans.values()), "tables": _tables(spans)}


def nothing_weighed(reason: str | None) -> Row:
    return {"spans": [], "reason": reason, "tables": [table("reason", "Not tagged", ["reason"], [[reason]])]}


def explain_works(explained: Row, identifier: Identifier, identified: Identified) -> None:
    """Adds to the result of `explain` which work each title names, and why it is of its likeliest kind."""
    titles = [span for span in explained["spans"] if span["taken"]]
    for title in titles:
        title.update(UNIDENTIFIED)
    identifier.add_fields(titles, identified)
    works, reasons = [], []
    for i, title in enumerate(titles):
        chances = identified.chances[i]
        best, second = np.argsort(-chances, kind="stable")[:2]
        guesses = [KINDS[best], float(chances[best]), KINDS[second]] if identified.terms else [None] * 3
        works.append([*(title[name] for name in _WORK_COLUMNS[:-3]), *guesses])
        leads = {name: float(terms[i, best] - terms[i, second]) for name, terms in identified.terms.items()}
        shown = [
            name for name in sorted(leads, key=lambda name: -leads[name]) if abs(leads[name]) >= _LEAST_LEAD
        ]
        title["kind_weights"] = [[name, leads[name]] for name in shown]
        reasons += [[title["start"], title["text"], *each] for each in title["kind_weights"]]
    if works:
        explained["tables"].append(table("works", "Works", _WORK_COLUMNS, works))
    if reasons:
        heading = "Evidence for the likeliest kind, as log odds against the next"
        explained["tables"].append(
            table("kind-weights", heading, ["start", "text", "evidence", "weight"], reasons)
        )


def _tables(spans: dict[tuple[int, int], Row]) -> list[Row]:
    verdicts = {True: "taken", False: "refused"}
    decisions = [
        [row["start"], row["end"], row["text"], verdicts[row["taken"]], row["score"], row["reason"]]
        for row in spans.values()
    ]
    weights = [[row["start"], row["text"], *weight] for row in spans.values() for weight in row["weights"]]
    tables = [table("spans", "Spans weighed (all other text is no title)", _SPAN_COLUMNS, decisions)]
    if weights:
        tables.append(table("weights", "Weights, as log odds of a title", _WEIGHT_COLUMNS, weights))
    return tables
