"""Sends each document to the language that tags it, and keeps the counts of the languages apart."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.counts.table import Table
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Reduced, Totals
from titlecore.formats.languages import language_code
from titlecore.kernels.jit import Array
from titlecore.records import Document
from titlecore.tagging.languages import FIRST, LANGUAGES, stored_name
from titlecore.tagging.passages import Passages
from titlecore.tagging.segmenters import segmenter_of
from titlecore.text import language
from titlecore.text.batch import Batch
from titlecore.text.codes import Strings
from titlecore.text.view import ReadingView

NO_HAN = ""  # In place of a language: the document states none that can be tagged, and has no Han character.
_OWN_USE_OF_HAN = "ko"  # Han characters in the text of any other script are taken for Chinese or Japanese.
_DEFAULT_OF_SOFTWARE = "en"  # Feeds and pages in every language state it.


class Routed(NamedTuple):
    """The documents at `positions` of a batch, as their language reads them."""

    code: str
    positions: Array
    passages: Passages


def languages_of(batch: Batch, passages: Passages) -> list[str]:
    """Each document's language for tagging, which may have no profile. `passages` are those of the batch.

    `ingest` states the language of a document's main script, so only another one overrules its Han text.
    """
    documents, have_han = batch.documents, passages.have_han
    codes = [FIRST if has_han else NO_HAN for has_han in have_han.tolist()]
    texts = Strings(passages.raw, passages.bounds)
    stated = np.array([each.language not in (None, FIRST) for each in documents], bool)
    doubtful = np.flatnonzero(stated | language.may_not_be_chinese(texts))
    if not len(doubtful):
        return codes
    scripts = Batch(ReadingView([documents[i] for i in doubtful]), batch.segmenter).script_languages
    japanese = language.leanings(texts.take(doubtful)) > 0
    for i, script, is_japanese in zip(doubtful.tolist(), scripts, japanese.tolist(), strict=True):
        own = language_code(documents[i].language or "") or script
        if own != FIRST and own in LANGUAGES:
            codes[i] = own
        elif have_han[i] and own != FIRST:
            is_foreign = own == _OWN_USE_OF_HAN or own not in (script, _DEFAULT_OF_SOFTWARE)
            codes[i] = own if is_foreign else "ja" if is_japanese else FIRST
    return codes


def route(batch: Batch, wanted: Iterable[str] = tuple(LANGUAGES)) -> tuple[list[str], list[Routed]]:
    """`languages_of`, and the documents of each `wanted` language that has some."""
    whole = Passages(batch.documents, batch.segmenter)
    codes, routed = languages_of(batch, whole), []
    for code in filter(set(codes).__contains__, wanted):
        positions = np.flatnonzero([each == code for each in codes])
        if code == FIRST and len(positions) == len(codes):
            routed.append(Routed(code, positions, whole))
        else:
            documents = [batch.documents[i] for i in positions.tolist()]
            routed.append(Routed(code, positions, Passages(documents, segmenter_of(code, batch.segmenters))))
    return codes, routed


def _renamed(name: str, code: str) -> str:
    return name.replace("tag/", f"{stored_name('tag', code)}/")


class LanguageTally(Tally):
    """Adds to `tally` under a language's own names. The owners that it is given are places in `positions`."""

    def __init__(self, tally: Tally, code: str, positions: Array) -> None:
        self._tally, self._code, self._positions = tally, code, positions

    def add(self, name: str, keys: Array, subs: Array | int = 0, *, owners: Array) -> None:
        self._tally.add(_renamed(name, self._code), keys, subs, owners=self._positions[owners.astype(int)])

    def sample(
        self, group: str, keys: Array, documents: Sequence[Document], *, owners: Array, labelled: bool = False
    ) -> None:
        group, owners = _renamed(group, self._code), self._positions[owners]
        self._tally.sample(group, keys, documents, owners=owners, labelled=labelled)


class LanguageTotals(Totals):
    """What `LanguageTally` added, under the names that it was given."""

    def __init__(self, totals: Totals, code: str) -> None:
        self._totals, self._code = totals, code

    def names(self) -> list[str]:
        own = _renamed("tag/", self._code)
        return [name.replace(own, "tag/") for name in self._totals.names() if own in name]

    def scan(self, name: str) -> Iterator[Table]:
        return self._totals.scan(_renamed(name, self._code))

    def sample(self, group: str) -> list[Document]:
        return self._totals.sample(_renamed(group, self._code))

    def renamed(self, reduced: Reduced) -> Reduced:
        """Tables that were reduced from these totals, under the names that they are stored by."""
        return ((_renamed(name, self._code), rows) for name, rows in reduced)
