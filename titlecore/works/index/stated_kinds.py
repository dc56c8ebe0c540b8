"""Whether a text says outright what kind of work a title names, as in 電影《圍城》 and 映画『羅生門』."""

import functools
from collections.abc import Iterable

from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.languages.profile import WordLists
from titlecore.works.index.keys import folded, folds

_REACH = 9


@functools.cache
def _nouns(side: str) -> list[dict[str, str]]:
    """For each language, the kinds that each noun allows."""
    lists: Iterable[WordLists] = (getattr(language.kinds, side) for language in LANGUAGES.values())
    return [
        {folded(noun, folds()): kinds for kinds, listed in own.items() for noun in listed.split()}
        for own in lists
    ]


def stated_kinds(text: str, start: int, end: int) -> list[str]:
    """Those that the nouns beside the title allow, in any language."""
    return [*_of_last_noun(text[max(start - _REACH, 0) : start]), *_of_first_noun(text[end : end + _REACH])]


def _of_longest(side: str, words: list[str]) -> list[str]:
    return next((own[word] for word in words for own in _nouns(side) if word in own), "").split()


@functools.lru_cache(1 << 14)
def _of_last_noun(before: str) -> list[str]:
    words = folded(before.rstrip("《〈「『"), folds())
    return _of_longest("nouns_before", [words[i:] for i in range(len(words))])


@functools.lru_cache(1 << 14)
def _of_first_noun(after: str) -> list[str]:
    words = folded(after.lstrip("》〉」』"), folds())
    return _of_longest("nouns_after", [words[:i] for i in range(len(words), 0, -1)])
