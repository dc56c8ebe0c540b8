"""Title words that the body lacks: other forms of its words, and words that its cues point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.headlining.groups import best, distinct, highest, locate, owners_of, total
from titlecore.headlining.learned.associations import EVIDENCE, Associations
from titlecore.headlining.learned.features import Bodies, Features, log
from titlecore.headlining.learned.morphology import Rewrites, inflects, stem_keys
from titlecore.headlining.tables import WordCounts
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.text.codes import Strings, encode
from titlecore.text.keys import build_index, find_all

CountsOf = Callable[[Array, Array], WordCounts]  # The counts of some keys, which bounds group by document.

MOST_TITLE_WORDS = 50_000
_PROPOSED = 28
_ASSOCIATED = 14
_REWRITTEN_WORDS = 12
_FORMS = 12


class TitleLexicon:
    """The training titles' words: `keys`, `stems`, and the spelling that titles use most."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.keys, self.stems = arrays["keys"], arrays["stems"]
        self.spellings = Strings(arrays["codes"], arrays["bounds"])

    @classmethod
    def learn(cls, titles: Sequence[SegmentedTexts], endings: Array) -> TitleLexicon:
        """Numbers are left out, since a number that the body lacks would be made up."""
        counted: Counter[tuple[int, str]] = Counter()
        for words in titles:
            counted.update(zip(words.type_keys.tolist(), words.spell(words.firsts), strict=True))
        spellings: dict[int, str] = {}
        for (key, spelling), _ in counted.most_common():
            if not spelling.isnumeric() and len(spellings) < MOST_TITLE_WORDS:
                spellings.setdefault(key, spelling)
        keys, strings = np.array(list(spellings), np.uint64), encode(list(spellings.values()))
        stems = stem_keys(titles[0].segmenter.fold(strings).codes, strings.starts, strings.ends, endings)
        arrays = {"keys": keys, "index": build_index(keys), "stems": stems}
        return cls({**arrays, "codes": strings.codes, "bounds": strings.bounds})

    def find(self, keys: Array) -> Array:
        return find_all(self.arrays["index"], self.keys, keys)


class NewWords(NamedTuple):
    """Grouped by document.

    A form has the type that it is made from, the length of stem that it keeps, and a rewrite. Any other word
    has -1 for each.
    """

    keys: Array
    stems: Array
    sources: Array
    kept: Array
    rewrites: Array
    bounds: Array
    features: Features


def new_words(
    bodies: Bodies,
    chances: Array,
    counts_of: CountsOf,
    lexicon: TitleLexicon,
    associations: Associations,
    rewrites: Rewrites,
) -> NewWords:
    words, cues = bodies.words, bodies.cues
    proposals = associations.propose(cues.keys, chances[cues.types], cues.bounds, _PROPOSED)
    proposed = lexicon.keys[proposals.targets]
    absent = np.flatnonzero(locate(words.type_keys, words.type_bounds, proposed, proposals.bounds) < 0)
    owners = owners_of(proposals.bounds)[absent]
    absent = absent[np.arange(len(absent)) - np.searchsorted(absent, proposals.bounds)[owners] < _ASSOCIATED]
    form_keys, sources, kept, used, weights = _forms(bodies, chances, counts_of, rewrites)

    # One row for each distinct word, whichever way it was proposed. A form's row comes first.
    owners = np.concatenate([words.type_owners[sources], owners_of(proposals.bounds)[absent]])
    order = np.argsort(owners, kind="stable")
    keys = np.concatenate([form_keys, proposed[absent]])[order]
    numbers, firsts, bounds = distinct(keys, np.searchsorted(owners[order], np.arange(len(words) + 1)))
    keys, origins, size = keys[firsts], order[firsts], len(firsts)
    rows = np.empty_like(numbers)
    rows[order] = numbers
    form_rows, cue_rows = rows[: len(sources)], rows[len(sources) :]
    owners, origins = owners[origins], np.minimum(origins, len(sources))

    def of_form(values: Array, otherwise: float) -> Array:
        return np.append(values, values.dtype.type(otherwise))[origins]

    entries = lexicon.find(keys)
    is_form = origins < len(sources)
    listed_stems = np.append(lexicon.stems, np.uint64(0))[entries]
    stems = np.where(is_form, of_form(bodies.stems[sources], 0), listed_stems)
    relatives = locate(bodies.stems, words.type_bounds, stems, bounds)
    family = highest(chances, bodies.families, len(chances))[bodies.families]
    evidence = np.zeros((len(EVIDENCE), size), np.float32)
    evidence[:, cue_rows] = proposals.evidence[:, absent]
    counts = counts_of(keys, bounds)
    base = np.append(associations.base, np.float32(0))[entries]
    cued = dict(zip(EVIDENCE, evidence, strict=True))
    squares = cued["squared cues"]
    features = {f"cues: {name}": log(row + 0.003) for name, row in cued.items()}
    features |= {
        "cues: strongest, plain": cued["strongest cue"],
        "cues: against the best": squares / (highest(squares, owners, len(words))[owners] + 1e-4),
        "cues: how many the text has": log(np.diff(cues.bounds)[owners] + 1),
        "title rate: when not in the body": log(base + 1e-4),
        "title rate: titles": log(counts.titles + 0.5),
        "title rate: titles without it in the body": log(np.maximum(counts.titles - counts.both, 0) + 0.5),
        "title rate: word": log((counts.both + 0.2) / (counts.titled + 4)),
        "rarity: corpus": log(counts.bodies + 0.5),
        "morphology: is a form": is_form,
        "morphology: weight": log(total(weights, form_rows, size) + 1e-6),
        "morphology: chance of its source": log(of_form(chances[sources], 0) + 0.01),
        "morphology: use of the rewrite": log(of_form(rewrites.counts[used], 0) + 1e-4),
        "morphology: share of the rewrite": of_form(rewrites.shares[used], 0),
        "morphology: length of the stem": log(of_form(kept, 1)),
        "morphology: only shortened": of_form(rewrites.replacements.lengths[used] == 0, 0),
        "morphology: chance of its stem": log(np.append(family, np.float32(0))[relatives] + 0.01),
        "rivals: all": log(total(chances, words.type_owners, len(words))[owners] + 0.01),
    }
    return NewWords(keys, stems, of_form(sources, -1), of_form(kept, -1), of_form(used, -1), bounds, features)


def _forms(bodies: Bodies, chances: Array, counts_of: CountsOf, rewrites: Rewrites) -> tuple[Array, ...]:
    """The best forms of the best words: keys, source types, stem lengths, rewrites and weights."""
    words = bodies.words
    types, _ = best(chances, words.type_bounds, _REWRITTEN_WORDS)
    types = types[inflects(words, words.firsts[types])]
    forms = rewrites.apply(words.folded, bodies.starts[types], bodies.ends[types])
    sources = types[forms.sources]
    bounds = np.searchsorted(words.type_owners[sources], np.arange(len(words) + 1))
    counts = counts_of(forms.keys, bounds)
    # Only a word that the corpus has is proposed, so that no rewrite invents one.
    absent = locate(words.type_keys, words.type_bounds, forms.keys, bounds) < 0
    usable = absent & (counts.bodies + counts.titles > 0)
    support = rewrites.counts[forms.rewrites] * (counts.titles + 0.5) / (counts.titled + 2)
    weights = chances[sources] * np.sqrt(support)
    chosen, _ = best(weights * usable, bounds, _FORMS)
    chosen = chosen[usable[chosen]]
    sources = sources[chosen]
    kept = forms.cuts[chosen] - bodies.starts[sources]
    return forms.keys[chosen], sources, kept, forms.rewrites[chosen], weights[chosen].astype(np.float32)
