"""The year of a catalogue's work, which tables give in a field such as `year` or 上映日期."""

import datetime
import functools
import re
import unicodedata

from titlecore.formats import field_names
from titlecore.records import Document

# Best first.
_FIELDS = (
    re.compile(
        "(original)?(pub|publish|publication|release|production|start)?year|year(of)?(publi|release)\\w*"
        "|(出版|上映|[发發]行|出品|首播|首演|[创創][作刊]|公開|[発刊]行|発[表売]|放送|[制製]作)?(年[份代度]?|西元年)"
    ),
    re.compile(
        "(pub|publish|published|publication|release|firstair|air)date|published|released|issued"
        "|(出版|上映|[发發]行|首播|首演|[创創]刊|公開|[発刊]行|発売)(日期?|[时時][间間]|年月)"
    ),
    re.compile("date|日期"),
)
_YEAR = re.compile(r"(?<!\d)(1,?\d{3}|2,?0\d\d)(?:\d\d){0,2}(?!\d)|民[国國]?\s*(\d{1,3})(?!\d)")
_REPUBLIC = 1911  # The year before the first of the Republic of China's calendar.
_DAY_ZERO = datetime.date(1899, 12, 30)  # A spreadsheet's date is the number of days since then.


def year_of(record: Document) -> int | None:
    meta = record.meta or {}
    return next(filter(None, (year_in(str(meta[field])) for field in _fields(tuple(meta)))), None)


@functools.lru_cache(maxsize=4096)
def _fields(names: tuple[str, ...]) -> list[str]:
    return field_names.matching(names, *_FIELDS)


@functools.lru_cache(maxsize=4096)
def year_in(date: str) -> int | None:
    """The first year of a date such as `c1994`, `19940803`, `3/8/1994` or 民國83年."""
    if serial := re.fullmatch(r"([1-5][0-9]{4})(\.[0-9]+)?", date.strip()):
        return (_DAY_ZERO + datetime.timedelta(int(serial[1]))).year
    if not (found := _YEAR.search(unicodedata.normalize("NFKC", date))):
        return None
    return int(found[1].replace(",", "")) if found[1] else _REPUBLIC + int(found[2])
