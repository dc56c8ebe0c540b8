"""Why each span of a text was taken or refused."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from titlecore.records import Document, Row
from titlecore.tagging.decisions import EVIDENCE, UNMARKED
from titlecore.tagging.learned import features, network
from titlecore.tagging.learned.tagger import NETWORKS, LearnedTagger
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import bayes, rules
from titlecore.text.codes import Strings

if TYPE_CHECKING:
    from titlecore.tagging.tagger import Tagger

_LEAST_SHOWN = 0.02  # The score under which unmarked text is not worth a line.
_LEAST_WEIGHT = 0.1
_WEIGHT_COLUMNS = ["start", "text", "feature", "value", "weight"]
_SpanWeights = tuple[tuple[int, int], list[list[Any]]]


def explain(tagger: Tagger, text: str) -> dict[str, Any]:
    """`spans` has a row for each span weighed. Its weights add up to the verifier's log odds."""
    passages = Passages([Document("", None, text)], tagger.segmenter)
    weighed = tagger.weigh(passages)
    taken = np.zeros(len(weighed.starts), bool)
    taken[weighed.taken(tagger.options.threshold)] = True
    if tagger.learned:
        weights = dict(_learned_weights(tagger.learned, passages))
    else:
        weights = (
            dict(_bayes_weights(tagger.verifier, passages, tagger.rules)) if tagger.method == "bayes" else {}
        )

    origin = int(passages.text_starts[0])
    spans: dict[tuple[int, int], Row] = {}
    for i in np.lexsort((weighed.ranks, ~taken, -weighed.ends, weighed.starts)).tolist():
        start, end, score = int(weighed.starts[i]), int(weighed.ends[i]), float(weighed.scores[i])
        if (start, end) in spans or (
            weighed.evidence[i] == UNMARKED and score < _LEAST_SHOWN and not taken[i]
        ):
            continue
        evidence, reason = list(EVIDENCE.items())[weighed.evidence[i]]
        if not taken[i] and score >= 0:
            passes = score >= tagger.options.threshold
            reason += (
                "; a span that overlaps it was preferred" if passes else "; it scores under the threshold"
            )
        spans[start, end] = {
            "start": start - origin,
            "end": end - origin,
            "text": text[start - origin : end - origin],
            "taken": bool(taken[i]),
            "score": max(score, 0.0),
            "evidence": evidence,
            "reason": reason,
            "weights": weights.get((start, end), []) if score >= 0 else [],
        }
    return {"task": "tag", "method": tagger.method, "spans": list(spans.values()), "tables": _tables(spans)}


def _tables(spans: dict[tuple[int, int], Row]) -> list[Row]:
    decisions = [
        [
            row["start"],
            row["end"],
            row["text"],
            "taken" if row["taken"] else "refused",
            row["score"],
            row["reason"],
        ]
        for row in spans.values()
    ]
    weights = [[row["start"], row["text"], *weight] for row in spans.values() for weight in row["weights"]]
    return [
        {
            "name": "spans",
            "title": "Spans weighed (all other text is no title)",
            "columns": ["start", "end", "text", "decision", "score", "why"],
            "rows": decisions,
        },
        {
            "name": "weights",
            "title": "Weights, as log odds of a title",
            "columns": _WEIGHT_COLUMNS,
            "rows": weights,
        },
    ][: 2 if weights else 1]


def _bayes_weights(verifier: bayes.Verifier, passages: Passages, tree: rules.Rules) -> Iterator[_SpanWeights]:
    spans, segmenter = tree.possible(passages), passages.segmenter
    values, places, bounds = rules.observe(passages, spans)
    weights, features = verifier.weights(values), bayes.feature_of(values)
    for span, (start, end, opening) in enumerate(zip(*(each.tolist() for each in spans[:3]), strict=True)):
        rows: list[list[Any]] = [["prior", f"{verifier.prior:g}", verifier.prior_weight]]
        for i in sorted(range(bounds[span], bounds[span + 1]), key=lambda i: (features[i], places[i])):
            if features[i] in (bayes.CONTEXT, bayes.COMPONENT):
                at = int(places[i])
                limit = opening if at < opening else end if at < end else at + 100
                rest = Strings(passages.codes[at:limit], np.array([0, len(passages.codes[at:limit])]))
                value = "".join(map(chr, passages.raw[at : at + segmenter.tokens(rest).ends[0]]))
            else:
                value = str(values[i] >> np.uint64(2))
            if verifier.switches[features[i]]:
                rows.append([bayes.FEATURES[features[i]], value, float(weights[i])])
        yield (start, end), rows


def _learned_weights(learned: LearnedTagger, passages: Passages) -> Iterator[_SpanWeights]:
    for spans, measured, _, habits in learned.weigh(passages)[1]:
        for span, marking in enumerate(spans.markings.tolist()):
            name = NETWORKS[marking]
            own = learned.inputs(name, {each: values[span : span + 1] for each, values in measured.items()})
            (inputs,) = features.matrix(own)
            base, shares = network.contributions(
                learned.arrays[f"{name}_network"], inputs, learned.arrays[f"{name}_usual"]
            )
            shown = [i for i in np.argsort(-np.abs(shares)) if abs(shares[i]) >= _LEAST_WEIGHT]
            rows: list[list[Any]] = [[f"a usual {name} span", None, base]]
            rows += [[list(own)[i], f"{inputs[i]:.2f}", float(shares[i])] for i in shown]
            rows.append(["all other features", None, float(shares.sum() - shares[shown].sum())])
            if habits[span]:
                rows.append(["the writer has title marks for titles", None, float(habits[span])])
            yield (int(spans.starts[span]), int(spans.ends[span])), rows
