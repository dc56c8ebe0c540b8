"""Whether a catalogue or a labelled file is Japanese. One title or sentence is often too short to tell."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from titlecore.records import Document
from titlecore.text import language
from titlecore.text.codes import Strings, encode

_EARLY_RECORDS = 1000
_LEAST_SHARE = 0.1  # Of the records of a Japanese file, at least so many are clearly Japanese.


def _texts(records: Sequence[Document]) -> Strings:
    return encode([f"{each.title or ''}\n{each.text}" for each in records])


class FileLanguage:
    """Only the file's first records decide, so that every split agrees."""

    def __init__(self, from_the_start: Callable[[], Iterable[Document]]) -> None:
        self._from_the_start = from_the_start

    @cached_property
    def _is_japanese(self) -> bool:
        early = itertools.islice(self._from_the_start(), _EARLY_RECORDS)
        texts = _texts([each for each in early if each.language is None])
        japanese, chinese = (language.leanings(texts) > 0).sum(), language.are_surely_chinese(texts).sum()
        return bool(japanese > chinese and japanese >= _LEAST_SHARE * len(texts.starts))

    def given_to(self, records: list[Document]) -> list[Document]:
        """In a Japanese file, a record that states no language is Japanese unless it is clearly Chinese."""
        unstated = [each for each in records if each.language is None]
        if unstated and self._is_japanese:
            for record, is_chinese in zip(
                unstated, language.are_surely_chinese(_texts(unstated)), strict=True
            ):
                record.language = None if is_chinese else "ja"
        return records
