"""Classes of words, from the lists in `words/`. docs/headlines.md says what each class means.

An entry is a whole word, an ending (`-ed`) or a beginning (`un-`). It may run over several words, with `_`
for a space, so it does not matter how a segmenter cuts it.
"""

import functools
import tomllib
import unicodedata
from collections import defaultdict
from importlib import resources
from typing import NamedTuple

import numpy as np

from titlecore.headlining.layout import Layout
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array, hot
from titlecore.text.characters import WORD_JOINER
from titlecore.text.segmenter import Segmenter

# The cut model reads those before `affirmative`, so a change to them needs it fitted again.
_NAMES = """
    article determiner preposition postposition partitive possessive conjunction subordinator relative
    pronoun auxiliary copula verb past participle adverb particle adjunct argument time rank name negation
    says claim affirmative hedge condition denial authority itself wrongdoing restrictive numeral designator
    fronting quotative modal boilerplate credit agency advert complementizer intransitive
"""
BITS = {name: 1 << bit for bit, name in enumerate(_NAMES.split())}
GRAMMAR = BITS["affirmative"] - 1
# The classes that jieba's parts of speech stand for.
_TAGS = {"verb": "v vd", "adverb": "d ad", "preposition": "p", "name": "nr nrt nrfg"}
_FORWARDS, _BACKWARDS = 1, 2


class _Trie(NamedTuple):
    """The entries, read forwards from the node `_FORWARDS`, and the endings, read backwards from theirs."""

    letters: Array  # By code point: its column of `children`, or 0. The last stands for all higher ones.
    children: Array  # By node and letter. Node 0 is a dead end.
    whole: Array  # By node: the classes of the entry if it ends where a word does, and if it ends anywhere.
    partial: Array


class _Places(NamedTuple):
    """Where each of some words starts and ends, and where its text does."""

    starts: Array
    ends: Array
    text_starts: Array
    text_ends: Array


@functools.cache
def bits_of(names: str) -> int:
    return sum(BITS[name] for name in names.split())


def classify(words: SegmentedTexts, layout: Layout, at: Array) -> Array:
    """The classes of the words `at`, as bits."""
    segmenter, found = words.segmenter, np.empty(len(at), np.int64)
    owners, limits = words.owners[at], words.normal.raw.bounds
    places = _Places(words.starts[at], words.ends[at], limits[owners], limits[owners + 1])
    _match(words.folded, words.last_letters, places, _trie(segmenter), found)
    found |= _tag_classes(segmenter)[layout.tags[at]] * (found & GRAMMAR == 0)
    found[found & BITS["affirmative"] > 0] &= ~bits_of("negation condition claim")
    return found


@functools.lru_cache(64)
def _tag_classes(segmenter: Segmenter) -> Array:
    """By part of speech, and then for a word that has none."""
    chinese = segmenter.language != "ja"
    bits = {tag: BITS[name] for name, tags in _TAGS.items() for tag in tags.split() if chinese}
    return np.array([*(bits.get(tag, 0) for tag in segmenter.tag_names), 0], np.int64)


@functools.cache
def _files() -> dict[str, dict[str, str]]:
    folder = resources.files(__package__) / "words"
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir()
    }


def traits_of(language: str) -> list[str]:
    return _files().get(language, {}).get("traits", "").split()


def lists_of(language: str) -> dict[str, list[str]]:
    own = _files().get(language) or _files()["und"]
    lists = defaultdict(list, {name: listed.split() for name, listed in own.items() if name != "traits"})
    # Text in Latin letters counts as English where nobody stated its language.
    for other in ("und", "de", "es", "fr") if language == "en" else ():
        lists["negation"] += [
            each for each in _files()[other]["negation"].split() if each not in ("n", "non")
        ]
    lists["boilerplate"] += _files()["en"]["boilerplate"].split()  # Web pages of every language have these.
    return lists


@functools.lru_cache(64)
def _trie(segmenter: Segmenter) -> _Trie:
    lists = lists_of(segmenter.language)
    lists["verb"] += [verb + ending for ending in lists.pop("verb_endings", ()) for verb in lists["verb"]]
    edges: dict[tuple[int, int], int] = {}  # From a node, by a code point.
    ends = []
    for name, listed in lists.items():
        spelt = [unicodedata.normalize("NFC", each.strip("-").replace("_", " ")) for each in listed]
        for entry, text in zip(listed, segmenter.fold(spelt).decode(), strict=True):
            node, text = (_BACKWARDS, text[::-1]) if entry.startswith("-") else (_FORWARDS, text)
            for letter in text:
                node = edges.setdefault((node, ord(letter)), _BACKWARDS + 1 + len(edges))
            ends.append(("-" in (entry[0], entry[-1]), node, BITS[name]))
    parents, codes = np.array(list(edges)).T
    alphabet, size = np.unique(codes), _BACKWARDS + 1 + len(edges)
    letters, children = np.zeros(alphabet[-1] + 2, np.uint16), np.zeros((size, len(alphabet) + 1), np.uint32)
    letters[alphabet] = 1 + np.arange(len(alphabet))
    children[parents, letters[codes]] = list(edges.values())
    classes, (is_partial, nodes, bits) = np.zeros((2, size), np.int64), np.array(ends).T
    np.bitwise_or.at(classes, (is_partial, nodes), bits)
    return _Trie(letters, children, *classes)


@hot
def _match(codes: Array, last_letters: Array, words: _Places, trie: _Trie, found: Array) -> None:
    highest = np.uint32(len(trie.letters) - 1)
    for word in range(len(found)):
        classes = 0
        node, i = np.uint32(_FORWARDS), words.starts[word]
        while node and i < words.text_ends[word]:
            code = codes[np.uint64(i)]
            if code != WORD_JOINER:
                node = trie.children[node, trie.letters[min(code, highest)]]
                classes |= trie.partial[node] | trie.whole[node] * last_letters[np.uint64(i)]
            i += 1
        node, i = np.uint32(_BACKWARDS), words.ends[word] - 1
        while node and i >= words.text_starts[word]:
            code = codes[np.uint64(i)]
            if code != WORD_JOINER:
                node = trie.children[node, trie.letters[min(code, highest)]]
                classes |= trie.partial[node]
            i -= 1
        found[word] = classes
