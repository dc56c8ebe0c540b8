"""The counts of n-grams, and the features that compare a span with its rivals, against plain Python."""

import math
from collections import Counter

import numpy as np
import pytest

from tests.titlecore.tagging.references import LF, rows_of
from titlecore.tagging.learned import crf, features, habits, ngrams
from titlecore.tagging.learned.spans import enclosed_spans, plain_spans, unmarked_spans

pytestmark = pytest.mark.kernels


def window(plain, start, end):
    """The three characters before a span, its own (six from each end), and the three after."""
    before, after = plain.letters[:start][::-1] + [LF], plain.letters[end:] + [LF]
    before, after = ((side[: side.index(LF)] + [LF] * 3)[:3] for side in (before, after))
    own = plain.letters[start:end]
    return tuple(before[::-1]), tuple(own if len(own) <= 12 else own[:6] + own[-6:]), tuple(after)


def runs(letters, size):
    return [tuple(letters[i : i + size]) for i in range(len(letters) - size + 1)]


def test_the_features_of_ngrams(plain):
    enclosed = enclosed_spans(plain.passages)
    spans = plain_spans(plain.passages, enclosed.starts, enclosed.ends)
    counts, expected = ngrams.no_counts(), Counter()
    ngrams.count_plain(plain.analysis.letters, np.ones(len(plain.letters), bool), counts)
    ngrams.count_titles(plain.analysis.letters, spans.starts, spans.ends, counts, in_context=True)
    windows = [window(plain, span.starts, span.ends) for span in rows_of(spans)]
    for size in (1, 2, 3):
        expected.update(("plain", run) for run in runs(plain.letters, size))
        for before, own, after in windows:
            expected.update(("inside", run) for run in runs(own, size))
            expected.update([("before", before[-size:]), ("after", after[:size])])
            expected.update([("first", own[:size]), ("last", own[-size:])] * (len(own) >= size))
    found = ngrams.features(plain.analysis, spans, ngrams.stored(counts), in_context=True)

    def log(place, run):
        return round(16 * math.log1p(expected[place, run])) / 64

    right = []
    for i, (before, own, after) in enumerate(windows):
        for size, name, usual in ((1, "characters", 1.5), (2, "pairs", 0.75), (3, "triples", 0.25)):
            inner, whole = runs(own, size), before + own + after
            values = {
                f"its rarest {name} in plain text": min((log("plain", run) for run in inner), default=0),
                f"its {name} in titles": np.mean([log("inside", run) for run in inner] or [0]),
                f"its first {name} at the start of titles": log("first", own[:size]) if inner else 0,
                f"its last {name} at the end of titles": log("last", own[-size:]) if inner else 0,
                f"the {name} before it before titles": log("before", before[-size:]),
                f"the {name} after it after titles": log("after", after[:size]),
                f"the {name} after it in plain text": log("plain", after[:size]),
                f"the {name} across its start in plain text": log("plain", whole[2 : 2 + size]) * (size > 1),
                f"the {name} across its end in plain text": log("plain", whole[-2 - size : -2]) * (size > 1),
            }
            right += [abs(found[each][i] + usual - value) < 1e-5 for each, value in values.items()]
    assert np.mean(right) > 0.995  # A few n-grams share a place in the table.


def test_counts_stop_at_their_most_and_come_back_nearly_whole():
    counts = ngrams.no_counts()
    counts[:4] = 0, 1, 300, 40_000
    assert ngrams.added(counts, counts)[:4].tolist() == [0, 2, 600, 65_535]
    assert ngrams.restored(ngrams.stored(counts))[:4] == pytest.approx(counts[:4], rel=0.032)


def test_the_features_of_rivals_and_of_the_writer(model, plain):
    posterior = crf.run(plain.analysis, model.learned["sequence"])
    spans = unmarked_spans(plain.analysis, posterior)
    chances, listed = posterior.of_spans(spans.starts, spans.ends)[0], rows_of(spans)
    marks = habits.marks_titles(plain.analysis, enclosed_spans(plain.passages))
    found = features.of_rivals(spans, posterior) | habits.of_writer(plain.analysis, spans, marks)
    for i, span in enumerate(listed):
        rivals = [
            j for j, it in enumerate(listed) if j != i and it.starts < span.ends and span.starts < it.ends
        ]
        longer = [j for j in rivals if listed[j].ends - listed[j].starts > span.ends - span.starts]
        first, end = plain.passages.bounds[span.owners : span.owners + 2]
        classes = [plain.analysis.cue_names[note.cue_starts] for note in plain.notes[first:end]]
        enjoying = classes.count("enjoying")
        expected = {
            "chance of the spans that overlap it": 2 * chances[rivals].sum(),
            "chance of a longer span": 2 * chances[longer].max(initial=0),
            "the writer uses no punctuation": not set(plain.text[first:end]) & set(",。!?;"),
            "words of enjoying in the document": math.log1p(100 * enjoying / (end - first + 100)),
        }
        assert {name: found[name][i].item() for name in expected} == pytest.approx(expected)
