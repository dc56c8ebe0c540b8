"""The folding and the keys of `works/names.py` in plain Python, since a look-up has no time to load Numba."""

import functools
import re
import unicodedata

from titlecore.records import Row
from titlecore.text import html_fields, wrapping
from titlecore.text.edits import rewritten

Folds = dict[int, int | None]

_LIGATURE = re.compile("[ﬀ-ﬆ]|.[\u3099\u309a\uff9e\uff9f]")  # Kana with a voicing mark are one letter too.
_DECIMAL_POINT = re.compile("(?<=[0-9０-９])[.．](?=[0-9０-９])")


@functools.cache
def folds() -> Folds:
    """For `str.translate`: what each character folds to, if that is another, and None if it is ignored."""
    import numpy as np

    from titlecore.text.segmenter import default_segmenter
    from titlecore.works.names import IGNORED, name_folds

    table = name_folds(default_segmenter())
    changed = np.flatnonzero((table != np.arange(len(table))) | (table == IGNORED))
    pairs = zip(changed.tolist(), table[changed].tolist(), strict=True)
    return {code: None if to == IGNORED else to for code, to in pairs}


def folded(name: str, table: Folds) -> str:
    return ".".join([piece.translate(table) for piece in _DECIMAL_POINT.split(name)])


@functools.lru_cache(1 << 16)
def as_read(title: str) -> str:
    """A tagged title without the tags, entities, ligatures and line ends that it was written with."""
    if title.isalnum() and not _LIGATURE.search(title):
        return title
    rules = html_fields.tags, html_fields.entities, wrapping.hyphens, wrapping.breaks_in_marks
    plain = rewritten(f"《{title}》", *rules)[1:-1]
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), plain)


@functools.lru_cache(1 << 16)
def work_key(title: str) -> str:
    """Equal for titles that differ only in script, width, case, spaces or middle dots."""
    return folded(as_read(title), folds())


def rank(row: Row) -> tuple[int, int, str]:
    """The order of works: those in most documents first."""
    return -row["documents"], -row["mentions"], row["title"]


def hashed(key: str) -> int:
    """The number by which a catalogue knows a folded name. It keeps nothing else of an alias."""
    value = 0x243F6A8885A308D3
    for character in key:
        value = (value + ord(character)) * 0x9E3779B97F4A7C15 % 2**64
        value ^= value >> 29
    return value
