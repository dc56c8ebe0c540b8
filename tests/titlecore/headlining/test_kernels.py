"""Each compiled loop, and the features made from them, against the same thing in plain Python."""

import itertools
import math
import random
import re
import unicodedata
from collections import Counter, defaultdict

import numpy as np
import pytest

from titlecore.headlining import groups, layout, statistics
from titlecore.headlining.bmw import ordering
from titlecore.headlining.layout import Layout
from titlecore.headlining.learned import associations, context_rates, features
from titlecore.headlining.learned.morphology import LONGEST_ENDING, SHORTEST_STEM, Rewrites, stem_keys
from titlecore.headlining.words import SegmentedTexts
from titlecore.headlining.writing import features as writing_features
from titlecore.headlining.writing import search, word_classes
from titlecore.headlining.writing.alignment import align
from titlecore.headlining.writing.candidates import Candidates
from titlecore.headlining.writing.sentences import Sentences
from titlecore.metrics.headlines import rouge_l
from titlecore.text.batch import Texts
from titlecore.text.codes import encode
from titlecore.text.keys import string_keys
from titlecore.text.segmenter import default_segmenter

pytestmark = [pytest.mark.kernels, pytest.mark.parametrize("seed", range(4))]

WORDS = "oil Oil OIL A x rose Über Нефть нефть 7 42nd ౭౮ ५ వేడుకలు שלום 经济 了"
GAPS = [" "] * 8 + [", ", ". ", "...", "!》", "。」", "\n", " (", ") ", " - ", "、", " 😀 ", ": “"]


def random_words(seed):
    rng = random.Random(seed)
    texts = [
        rng.choice(["", *GAPS]) + "".join(rng.choice(WORDS.split()) + rng.choice(GAPS) for _ in range(size))
        for size in rng.choices([0, 1, 2, 12, 60], k=25)
    ]
    return SegmentedTexts(texts, default_segmenter())


def ranges(bounds):
    return [range(start, end) for start, end in itertools.pairwise(bounds)]


def flat(lists, kind):
    return np.array([each for own in lists for each in own], kind), groups.bounds_of([*map(len, lists)])


def test_operations_on_groups(seed):
    rng = np.random.default_rng(seed)
    bounds, wanted_bounds = (groups.bounds_of(rng.integers(0, 40, 30) * rng.integers(0, 2, 30)) for _ in "ab")
    alphabet = string_keys([str(n) for n in range(25)])
    keys, wanted = rng.choice(alphabet, bounds[-1]), rng.choice(alphabet, wanted_bounds[-1])
    scores = rng.integers(0, 5, bounds[-1])
    best, firsts, found = [], [], []
    for group in range(30):
        rows = range(bounds[group], bounds[group + 1])
        best += sorted(rows, key=lambda row: -scores[row])[:4]
        first = {keys[row]: row for row in reversed(rows)}
        firsts += [first[keys[row]] for row in rows]
        found += [first.get(key, -1) for key in wanted[wanted_bounds[group] : wanted_bounds[group + 1]]]
    assert groups.best(scores, bounds, 4)[0].tolist() == best
    assert groups.locate(keys, bounds, wanted, wanted_bounds).tolist() == found
    numbers, first_rows, _ = groups.distinct(keys, bounds)
    assert first_rows[numbers].tolist() == firsts
    values, size = scores.astype(np.float32), len(first_rows)
    assert groups.total(values, numbers, size).tolist() == [values[numbers == n].sum() for n in range(size)]
    assert groups.highest(values, numbers, size).tolist() == [values[numbers == n].max() for n in range(size)]


@pytest.mark.parametrize("most", [0, 1, 7, 500])
def test_the_best_rows_among_ties_and_missing_scores(seed, most):
    rng = np.random.default_rng(seed)
    bounds = groups.bounds_of(rng.integers(0, 300, 12))
    scores = rng.choice([0, 0, 0, -np.inf, np.nan, 1, 1 + 1e-15], bounds[-1])
    scores += rng.random(bounds[-1]) * (rng.random(bounds[-1]) < 0.02)
    ranked = np.where(np.isnan(scores), np.inf, -scores)
    rows, kept = groups.best(scores, bounds, most)
    expected = [sorted(own, key=ranked.__getitem__)[:most] for own in ranges(bounds)]
    assert [rows[own].tolist() for own in ranges(kept)] == expected


def test_ranges_owners_and_running_counts(seed):
    starts, sizes = np.random.default_rng(seed).integers(0, 20, (2, 50)).tolist()
    expected = [start + i for start, size in zip(starts, sizes, strict=True) for i in range(size)]
    assert groups.ranges(np.array(starts), np.array(sizes)).tolist() == expected
    owners = [group for group, size in enumerate(sizes) for _ in range(size)]
    assert groups.owners_of(groups.bounds_of(sizes)).tolist() == owners
    marked = [size > 9 for size in sizes]
    assert groups.running_count(np.array(marked)).tolist() == list(itertools.accumulate(marked))


def test_counts_of_contexts(seed):
    rng = np.random.default_rng(seed)
    alphabet, counts = string_keys(list("abcdefgh")), context_rates.empty_counts(10_000)
    keys, labels = rng.choice(alphabet[:-1], 40), rng.random(40) < 0.4
    context_rates.count_contexts(counts, keys, labels, 1)
    asked = rng.choice(alphabet, 100)
    seen, titled = context_rates.ContextRates.learn(counts).counts(asked)
    assert seen.tolist() == [sum(keys == key) for key in asked]
    assert titled.tolist() == [sum(labels[keys == key]) for key in asked]


def test_spellings_and_spans_are_those_of_the_texts_as_given(seed):
    rng = random.Random(seed)
    texts = [rng.choices(["oil", "Cafe\u0301", "经济", "\uf900"], k=rng.randrange(5)) for _ in range(40)]
    spans, opens, inside = [], [], []
    for own in texts:
        first, end = sorted(rng.choices(range(len(own) + 1), k=2))
        start, stop = (sum(len(word) + 2 for word in own[:count]) for count in (first, end))
        spans.append([(start, stop - 2 if end < len(own) else stop + 9)] if first < end else [])
        opens += [i == first < end for i in range(len(own))]
        inside += [first < i < end for i in range(len(own))]
    words = SegmentedTexts([", ".join(own) for own in texts], default_segmenter())
    assert words.spell(np.arange(len(words.keys))) == [word for own in texts for word in own]
    assert [each.tolist() for each in words.within(spans)] == [opens, inside]


@pytest.mark.parametrize("language", ["en", "zh", "te"])
def test_classes_of_words(seed, language):
    rng, segmenter = random.Random(seed), default_segmenter().in_language(language)
    lists = word_classes.lists_of(language)
    lists["verb"] += [verb + ending for ending in lists.pop("verb_endings", ()) for verb in lists["verb"]]
    entries = [(entry, name) for name, listed in lists.items() for entry in listed]
    spelt = [unicodedata.normalize("NFC", entry.strip("-").replace("_", " ")) for entry, _ in entries]
    texts = [
        "".join(each + rng.choice(["", " ", " ", "𠀀"]) for each in rng.choices(spelt, k=4))
        for _ in range(20)
    ]
    words, folded = SegmentedTexts(texts, segmenter), segmenter.fold(spelt).decode()
    whole, limits, ends = (
        "".join(words.normal.folded.decode()),
        words.normal.raw.bounds,
        set(words.ends.tolist()),
    )
    expected = []
    for start, end, owner in zip(words.starts, words.ends, words.owners, strict=True):
        onwards, backwards, classes = whole[start : limits[owner + 1]], whole[limits[owner] : end], 0
        for (entry, name), text in zip(entries, folded, strict=True):
            opens = onwards.startswith(text) and (entry.endswith("-") or start + len(text) in ends)
            classes |= word_classes.BITS[name] * (
                backwards.endswith(text) if entry.startswith("-") else opens
            )
        if classes & word_classes.BITS["affirmative"]:
            classes &= ~word_classes.bits_of("negation condition claim")
        expected.append(classes)
    untagged = Layout(words)
    untagged.tags[:] = -1
    assert word_classes.classify(words, untagged, np.arange(len(words.keys))).tolist() == expected


def test_the_texts_that_nfc_changes(seed):
    rng = random.Random(seed)
    doubtful = "\u0301\u0338\u2000\u2126\u3099\uf900\u0c46\u0c56\u1100\u1161"
    texts = ["".join(rng.choices("e=か经，—" * 3 + doubtful, k=rng.randrange(5))) for _ in range(500)]
    changed = [i for i, text in enumerate(texts) if unicodedata.normalize("NFC", text) != text]
    assert statistics._unnormal(Texts(texts, default_segmenter())) == changed


def plain_gap(gap):
    bits = 0
    for end, mark in enumerate(gap, 1):
        bits |= next((bit for bit, marks in layout._MARKS.items() if mark in marks), layout.OTHER)
        if gap[:end].endswith("..."):
            bits |= layout.ELLIPSIS
        if mark in "〉》」』" and not bits & layout.OWN_STOP:
            bits &= ~(layout.STOP | layout.DOT | layout.ELLIPSIS)
    return bits


def plain_shape(word):
    script = unicodedata.name(word[0]).split()[0]
    if script == "CJK" or word[0].isdigit():
        return layout.IDEOGRAPH if script == "CJK" else layout.NUMBER
    return (
        layout.LATIN * (script == "LATIN")
        | layout.LOWER * word[0].islower()
        | layout.CAPITAL * word[0].isupper()
        | layout.CAPITALS * (len(word) > 1 and word.isupper())
    )


def test_punctuation_and_shapes(seed):
    words = random_words(seed)
    before, after, shapes = [], [], []
    for text, folded in zip(words.normal.texts, words.normal.folded.decode(), strict=True):
        word = r"[\w\u0c00-\u0c7f]+"
        shapes += map(plain_shape, re.findall(word, text))
        first, *rest = re.split(word, folded)
        if rest:
            inner = [plain_gap(gap) for gap in rest[:-1]]
            before += [layout.BORDER | plain_gap(first), *inner]
            after += [*inner, layout.BORDER | plain_gap(rest[-1][:3])]
    found = Layout(words)
    assert (found.before.tolist(), found.after.tolist(), found.shapes.tolist()) == (before, after, shapes)


def test_features_of_words_and_phrases(seed):
    words = random_words(seed)
    bodies = features.Bodies(words, Layout(words), string_keys([]))
    chances = np.random.default_rng(seed).random(len(words.firsts), np.float32)
    found = features._own_features(bodies) | features.phrase_features(
        bodies, chances, np.arange(len(chances))
    )
    sentences, expected = bodies.layout.sentences.tolist(), defaultdict(list)

    def chance_of_neighbours(at, steps):
        near = [at + step for step in steps if 0 <= at + step < len(sentences)]
        return sum(chances[words.types[i]] for i in near if sentences[i] == sentences[at])

    for text in ranges(words.bounds):
        occurrences = defaultdict(list)
        for at in text:
            occurrences[words.keys[at]].append(at)
        for own in occurrences.values():
            first, places = own[0], [at - text.start for at in own]
            sentence = [at for at in text if sentences[at] == sentences[first]]
            logged = {
                "frequency: count": len(own),
                "frequency: early": sum(1 / (place + 10) for place in places),
                "frequency: length of the text": len(text),
                "position: first": places[0] + 1,
                "position: second": (1 / (places[1] + 10) if places[1:] else 0) + 0.001,
                "position: sentence": sentences[first] - sentences[text.start] + 1,
                "position: in the sentence": sentence.index(first) + 1,
                "position: to the sentence's end": len(sentence) - sentence.index(first),
                "phrase: first words before": chance_of_neighbours(first, (-1, -2, -3)) + 0.01,
                "phrase: best words after": max(chance_of_neighbours(at, (1, 2, 3)) for at in own) + 0.01,
                "rivals: all": sum(chances[words.types[each[0]]] for each in occurrences.values()) + 0.01,
                "rivals: best": max(chances[words.types[text]]) + 0.01,
            }
            for name, value in logged.items():
                expected[name].append(pytest.approx(math.log(value), abs=0.061))
            expected["position: relative"].append(pytest.approx(places[0] / len(text)))
            expected["position: last"].append(pytest.approx(places[-1] / len(text)))
    for name, values in expected.items():
        assert found[name].tolist() == values, name


def test_the_nearest_marked_words_in_a_sentence(seed):
    words = random_words(seed)
    text = Sentences(words, Layout(words), np.ones(len(words.firsts), np.float32))
    marked = np.random.default_rng(seed).random(len(text.keys)) < 0.2
    latest, earliest = [], []
    for own in ranges(text.bounds):
        latest += [max((i for i in own if marked[i] and i <= at), default=own[0]) for at in own]
        earliest += [min((i for i in own if marked[i] and i >= at), default=own[-1]) for at in own]
    assert (text.latest(marked).tolist(), text.earliest(marked).tolist()) == (latest, earliest)


def test_marks_before_and_after_a_word(seed):
    words = random_words(seed)
    text = Sentences(words, Layout(words), np.ones(len(words.firsts), np.float32))
    marked, stops = np.random.default_rng(seed).random((2, len(text.keys))) < 0.15
    pairs = [(at, own) for own in ranges(text.bounds) for at in own]
    since = [any(marked[i] and not stops[i + 1 : at + 1].any() for i in own if i < at) for at, own in pairs]
    until = [any(marked[i] and not stops[at:i].any() for i in own if i > at) for at, own in pairs]
    assert (text.since(marked, stops).tolist(), text.until(marked, stops).tolist()) == (since, until)


def test_sums_over_candidates(seed):
    words, rng = random_words(seed), np.random.default_rng(seed)
    text = Sentences(words, Layout(words), np.ones(len(words.firsts), np.float32))
    paths = [
        [i for i in own if rng.random() < 0.7 or i == own[0]] for own in ranges(text.bounds) for _ in "ab"
    ]
    places, bounds = flat(paths, np.int64)
    found = Candidates(places, bounds, None, bounds[:-1], None, None, None)
    gains, marks = rng.random(len(text.keys)), rng.random((8, len(text.keys))) < 0.4
    counts = [[own[path].sum() for path in paths] for own in marks]
    assert writing_features._counts(found, *marks).tolist() == counts
    for path, sums in zip(paths, writing_features._gains(text, gains, found).T, strict=True):
        distinct = {text.keys[word]: gains[word] for word in reversed(path)}
        pieces = sum(word - 1 not in path for word in path)
        assert sums.tolist() == pytest.approx([sum(distinct.values()), gains[path].max(), pieces], rel=1e-5)


def test_stems(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("aabb1", k=rng.randint(1, 11))) for _ in range(200)]
    endings, codes = ["a", "ba", "abb", "a" * LONGEST_ENDING], encode(words)

    def stem(word):
        stems = (word.removesuffix(ending) for ending in endings if not word[0].isdigit())
        return min((each for each in stems if len(each) >= SHORTEST_STEM), key=len, default=word)

    found = stem_keys(codes.codes, codes.starts, codes.ends, string_keys(endings))
    assert found.tolist() == string_keys(list(map(stem, words))).tolist()


def test_rewritten_endings(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abc", k=rng.randint(1, 9))) for _ in range(60)]
    rules = [("", "ing"), ("a", ""), ("a", "es"), ("bc", "x"), ("abc", "ally")]
    codes = encode(words)
    forms = Rewrites.learn(Counter(rules * 2), 1).apply(codes.codes, codes.starts, codes.ends)
    expected = [
        (number, int(string_keys([word.removesuffix(old) + new])[0]))
        for number, word in enumerate(words)
        for old, new in rules
        if word.endswith(old) and len(word) - len(old) >= SHORTEST_STEM
    ]
    assert sorted(zip(forms.sources.tolist(), forms.keys.tolist(), strict=True)) == sorted(expected)


def test_associations(seed):
    rng, size = random.Random(seed), 40
    keys = string_keys([str(n) for n in range(12)]).tolist()
    cues = [rng.sample(keys[:-1], rng.randrange(4)) for _ in range(300)]
    # Title words follow the first cue, so that some cues have more targets than the table keeps.
    targets = [rng.sample(range(own[0] % 20, own[0] % 20 + 20), 6) if own else [] for own in cues]
    used = [rng.random() < 0.8 for _ in cues]
    learned = associations.CueIndex(flat(cues, np.uint64), flat(targets, np.int32), size).learn(
        np.array(used)
    )

    pairs = list(itertools.compress(zip(cues, targets, strict=True), used))
    base = [sum(target in own for _, own in pairs) / len(pairs) for target in range(size)]
    table = defaultdict(dict)
    for key, listed, stored in zip(
        *(learned.arrays[n].tolist() for n in ("keys", "targets", "lifts")), strict=True
    ):
        titles = [own for cued, own in pairs if key in cued]
        lifts = [
            (sum(target in own for own in titles) - 0.9 - len(titles) * base[target]) / (len(titles) + 3)
            for target in range(size)
        ]
        table[key] = {target: lifts[target] for target in listed if target >= 0}
        strongest = sorted((lift for lift in lifts if lift > 0), reverse=True)[: associations.TARGETS_OF_CUE]
        assert list(table[key].values()) == pytest.approx(strongest, abs=1e-6)
        assert stored[: len(strongest)] == pytest.approx(strongest, abs=1e-6)
    assert max(map(len, table.values())) == associations.TARGETS_OF_CUE

    asked = [{key: rng.random() for key in rng.sample(keys, rng.randrange(6))} for _ in range(300)]
    (wanted, bounds), weights = flat(asked, np.uint64), flat([own.values() for own in asked], np.float32)[0]
    found = learned.propose(wanted, weights, bounds, size)
    for own, rows in zip(asked, ranges(found.bounds), strict=True):
        proposed = {*learned.arrays["usual"].tolist(), *(target for key in own for target in table[key])}
        assert sorted(found.targets[rows]) == sorted(proposed)
        for row, target in zip(rows, found.targets[rows], strict=True):
            lifts = {key: table[key][target] for key in own if target in table[key]}
            strongest, second, *_ = sorted([*lifts.values(), 0, 0], reverse=True)
            expected = {
                "strongest cue": strongest,
                "second cue": second,
                "all cues": sum(lifts.values()),
                "weighted cues": sum(lift * own[key] for key, lift in lifts.items()),
                "number of cues": len(lifts),
                "squared cues": sum(lift**2 for lift in lifts.values()),
            }
            evidence = dict(zip(associations.EVIDENCE, found.evidence[:, row], strict=True))
            assert evidence == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("size", "most_words", "most_chars"), [(0, 0, 9), (8, 8, 999), (8, 5, 12), (40, 6, 25)]
)
def test_the_beam_search(seed, size, most_words, most_chars):
    rng = np.random.default_rng(seed)
    steps, gains, lengths = -rng.random((size + 1, size + 1)), -rng.random(size), -rng.random(size + 1)
    widths, spaced = rng.integers(1, 7, size), rng.random(size) < 0.7

    def log_probability(path):
        return sum(steps[last, word] + gains[word] for last, word in itertools.pairwise((size, *path)))

    def fits(path):
        spaces = sum(spaced[a] and spaced[b] for a, b in itertools.pairwise(path))
        return sum(widths[word] for word in path) + spaces <= most_chars

    beam, expected = [()], {}
    for length in range(1, most_words + 1):
        longer = [(*path, word) for path in beam for word in range(size) if word not in path]
        beam = sorted(filter(fits, longer), key=log_probability, reverse=True)[: ordering._BEAM]
        for path in beam:
            expected[path] = (log_probability(path) + steps[path[-1], size]) / length + lengths[length]
    found = ordering._search(ordering._Words(steps, gains, widths, spaced), lengths, most_words, most_chars)
    assert scored_paths(*found) == pytest.approx(expected)


def scored_paths(paths, scores):
    pairs = zip(paths, scores, strict=True)
    return {tuple(path[path >= 0].tolist()): score for path, score in pairs if score > -np.inf}


def plain_cost(lattice, drops, path):
    """Of the cheapest run of drops across each gap."""

    def across(first, following):
        costs = (
            cost + across(to, following)
            for (at, to), cost in drops.items()
            if at == first and to <= following
        )
        return 0 if first == following else min(costs, default=math.inf)

    gaps = sum(across(last + 1, word) for last, word in itertools.pairwise(path))
    return lattice.start[path[0]] + gaps + lattice.end[path[-1]]


def test_the_search_finds_the_best_path_to_each_end(seed):
    rng = np.random.default_rng(seed)
    bounds = groups.bounds_of(rng.integers(1, 9, 40))
    size, sentences = bounds[-1], ranges(bounds)
    pairs = (pair for own in sentences for pair in itertools.combinations(own[1:], 2))
    drops = {pair: rng.uniform(0, 0.8) for pair in pairs if rng.random() < 0.4}
    firsts, nexts = np.array(list(drops)).T
    lattice = search.Lattice(
        bounds=bounds,
        gains=rng.random(size),
        bits=1 << np.arange(size) % 63,
        widths=np.ones(size, np.int64),
        gaps=np.ones(size, np.int64),
        start=rng.choice([0, 0.3, np.inf], size) + rng.random(size) / 100,
        end=rng.choice([0, 0.4, np.inf], size),
        drop_bounds=np.searchsorted(firsts, np.arange(size + 1)),
        drop_nexts=nexts.copy(),
        drop_costs=np.array(list(drops.values())),
    )
    goal = search.Goal(
        rng.random((2, 7)), np.array([0.9, 0.1]), np.array([0, 2, 5]), most_chars=9, usual_gain=0.7
    )
    paths = search.best_paths(lattice, goal)
    for sentence, own in enumerate(sentences):
        rivals = defaultdict(list)
        for path in (path for words in range(1, 6) for path in itertools.combinations(own, words)):
            gain, cost = lattice.gains[list(path)].sum(), plain_cost(lattice, drops, path)
            if cost < math.inf:
                rivals[len(path), path[-1]].append((gain - goal.usual_gain * cost, gain, cost, path))
        for shortlist, slots in enumerate(ranges(goal.slot_bounds)):
            factors, power = goal.factors[shortlist], goal.powers[shortlist]
            winners = map(max, rivals.values())
            scored = [
                (gain * factors[len(path)] * math.exp(-power * cost), path) for _, gain, cost, path in winners
            ]
            expected = [path for _, path in sorted(scored, reverse=True)[: len(slots)]]
            words, sizes = paths.words[sentence], paths.sizes[sentence]
            filled = [i for i in slots if sizes[i]]
            assert [tuple(words[i, : sizes[i]].tolist()) for i in filled] == expected
            for slot, path in zip(filled, expected, strict=True):
                edges = lattice.start[path[0]] + lattice.end[path[-1]]
                dropped = plain_cost(lattice, drops, path) - edges
                assert paths.drop_costs[sentence, slot] == pytest.approx(dropped, abs=1e-9)
                assert paths.chars[sentence, slot] == 2 * len(path) - 1


def test_the_search_gives_a_tie_to_the_earlier_end(seed):
    size = seed + 3
    zeros, ones, no_drops = np.zeros(size), np.ones(size, np.int64), np.zeros(size + 1, np.int64)
    lattice = search.Lattice(
        np.array([0, size]), zeros + 1, ones, ones, ones, zeros, zeros, no_drops, ones[:0], zeros[:0]
    )
    goal = search.Goal(np.ones((1, 2)), np.ones(1), np.array([0, 2]), most_chars=9, usual_gain=0.7)
    assert search.best_paths(lattice, goal).words[0, :, 0].tolist() == [0, 1]


def test_alignment_is_a_longest_common_subsequence(seed):
    rng = random.Random(seed)
    runs, titles = ([rng.choices(range(5), k=rng.randrange(9)) for _ in range(40)] for _ in "ab")
    (keys, bounds), (title_keys, title_bounds) = flat(runs, np.uint64), flat(titles, np.uint64)
    places = align(keys, bounds, np.arange(40), title_keys, title_bounds)
    for own, theirs, run, title in zip(ranges(bounds), ranges(title_bounds), runs, titles, strict=True):
        pairs = [(i, places[i]) for i in own if places[i] >= 0]
        assert all(keys[i] == title_keys[j] and j in theirs for i, j in pairs)
        assert all(a[1] < b[1] for a, b in itertools.pairwise(pairs))
        assert 2 * len(pairs) == pytest.approx(rouge_l(run, title) * (len(run) + len(title)))
