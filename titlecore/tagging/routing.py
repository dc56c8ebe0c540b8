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
from titlecore.tagging.passages import Passages, have_han
from titlecore.tagging.segmenters import segmenter_of
from titlecore.text import language
from titlecore.text.batch import Batch
from titlecore.text.codes import Strings

NO_HAN = ""  # In place of a language: the document states none that can be tagged, and has no Han character.
_OWN_USE_OF_HAN = "ko"  # Han characters in the text of any other script are taken for Chinese or Japanese.
_DEFAULT_OF_SOFTWARE = "en"  # Feeds and pages in every language state it.


class Routed(NamedTuple):
    """The documents at `positions` of a batch, as their language reads them."""

    code: str
    positions: Array
    passages: Passages


def languages_of(batch: Batch) -> Array:
    """Each document's language for tagging, which may have no profile.

    `ingest` states the language of a document's main script, so only another one overrules its Han text.
    """
    documents, titles, texts = batch.documents, batch.view.titles, batch.view.texts
    with_han = have_han(texts, batch.segmenter) | have_han(titles, batch.segmenter)
    codes = np.array([NO_HAN, FIRST], object)[with_han.view(np.uint8)]
    is_doubtful = language.may_not_be_chinese(texts) | language.may_not_be_chinese(titles)
    if not {None, FIRST}.issuperset(documents.languages):
        is_doubtful |= [each not in (None, FIRST) for each in documents.languages]
    if not len(doubtful := np.flatnonzero(is_doubtful)):
        return codes
    view = batch.view.take(doubtful.tolist())
    scripts, passages = Batch(view, batch.segmenter).script_languages, Passages(view, batch.segmenter)
    japanese = language.leanings(Strings(passages.raw, passages.bounds)) > 0
    for i, script, is_japanese in zip(doubtful.tolist(), scripts, japanese.tolist(), strict=True):
        own = language_code(documents.languages[i] or "") or script
        if own != FIRST and own in LANGUAGES:
            codes[i] = own
        elif with_han[i] and own != FIRST:
            is_foreign = own == _OWN_USE_OF_HAN or own not in (script, _DEFAULT_OF_SOFTWARE)
            codes[i] = own if is_foreign else "ja" if is_japanese else FIRST
    return codes


def route(batch: Batch, wanted: Iterable[str] = tuple(LANGUAGES)) -> tuple[list[str], list[Routed]]:
    """`languages_of`, and the documents of each `wanted` language that has some."""
    codes, routed = languages_of(batch), []
    for code in filter(set(codes).__contains__, wanted):
        positions = np.flatnonzero(codes == code)
        passages = Passages(batch.view, segmenter_of(code, batch.segmenters), positions)
        routed.append(Routed(code, positions, passages))
    return codes.tolist(), routed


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
