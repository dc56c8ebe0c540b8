"""Finds a document's date among its fields, and reads it in the spellings that people use."""

import calendar
import datetime
import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from titlecore.formats.field_names import find, plain

# Best first: when it was published, any date, when it was made, and when it was last changed.
_NAMES = """
    published pubdate publishdate publisheddate publicationdate datepublished publishedat publishedon
    publishtime publishedtime pubtime publishat publishdatetime postdate posttime postedat posted releasedate
    issued 发布时间 發布時間 發佈時間 发布日期 發布日期 發佈日期 发表时间 發表時間 发表日期 發表日期 出版日期
    出版时间 出版時間 刊登日期 刊登時間 刊登时间 刊出日期 见报日期 見報日期 报道日期 報導日期 上版日期
    发稿时间 發稿時間 公開日 掲載日 配信日 発行日
    date 日期 日付 newsdate articledate 新闻日期 新聞日期 dcdate datetime 日期时间 日期時間 年月日
    createdat created createddate createdtime createtime createdutc creationdate 创建时间 建立時間 建立日期
    timestamp time 时间 時間 day yearmonth 年月
    updated updatedat modified lastmodified datemodified 更新时间 更新時間 更新日期
"""
_RANKS = {name: rank for rank, name in enumerate(_NAMES.split())}
_ANNOTATION = re.compile(r"\(.*\)$")

AMBIGUOUS, UNREADABLE = "ambiguous", "unreadable"

_ROC_YEAR_0 = 1911
_ERA_YEARS_0 = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_ERA = re.compile(rf"({'|'.join(_ERA_YEARS_0)}) ?(\d\d?)(?= ?年)")
_HAN_DIGITS = str.maketrans("〇零○一二三四五六七八九元", "0001234567891")
_HAN_TENS = re.compile(r"(\d?)十(\d?)")
# A time of day may follow. It does not change the date, which stays that of the writer's own zone.
_YEAR_FIRST = re.compile(
    r"(?:西元|公元|(?P<roc>(?:中[華华])?民[國国]))? ?(?P<year>(?(roc)\d{1,3}|(?:[12]\d{3}|[01]\d\d)))"
    r"(?: ?年|(?: ?[-/.年] ?| )(?P<month>\d\d?)(?: ?月份?| ?[-/.月 ] ?(?P<day>\d\d?)(?:[^\d/月].*)?)?)?"
)
_COMPACT = re.compile(r"(19\d\d|20\d\d|1[01]\d|0[5-9]\d)(\d\d)(\d\d)(?:[T ]\d.*|(?:[0-5]\d){2,3}|\.0)?")
_PREAMBLE = re.compile(
    r"^(?:(?:[发發][布佈表]|更新|刊登)?(?:[于於]|日期|[时時][间間])|(?:星期|[周週]).)[ :,]*"
)
_COMPACT_MONTH = re.compile(r"(19\d\d|20\d\d)(\d\d)")
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")
_SPREADSHEET_DAY_0, _SPREADSHEET_DAYS = datetime.date(1899, 12, 30), range(10_000, 73_000)


class Period(NamedTuple):
    """A day, a month or a year: as ISO 8601 writes it, and its first and last days as YYYYMMDD."""

    text: str
    first: int
    last: int

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> "Period":
        """Raises `ValueError` unless the calendar has it."""
        first = datetime.date(year, 1 if month is None else month, 1 if day is None else day)
        last = first.replace(month=month or 12, day=day or calendar.monthrange(year, month or 12)[1])
        text = first.isoformat()[: 10 if day else 7 if month else 4]
        return cls(text, *(each.year * 10_000 + each.month * 100 + each.day for each in (first, last)))


def date_fields(fields: Mapping[str, Any], named: str | None) -> list[tuple[str, Any]]:
    """The fields that may hold the date, the best first, with their values. Nested ones are a last resort."""
    if names := _date_names(tuple(fields), named):
        return [(name, fields[name]) for name in names]
    nested = dict(_nested(fields))
    return [(name, nested[name]) for name in _date_names(tuple(nested), named)]


def _nested(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", each) for inner, each in [*value.items(), *_nested(value)])


@functools.lru_cache(1024)
def _date_names(names: tuple[str, ...], named: str | None) -> list[str]:
    if named:
        return list(filter(None, [find(names, named)]))
    ranks = {name: _RANKS.get(_ANNOTATION.sub("", plain(name.rpartition(".")[2]))) for name in names}
    return [name for _, name in sorted((rank, name) for name, rank in ranks.items() if rank is not None)]


@functools.lru_cache(1 << 14)
def read_date(written: str, order: str | None = None) -> Period | str:
    """The period, or else `AMBIGUOUS` or `UNREADABLE`. `order` settles 01/02/03: `dmy`, `mdy` or `ymd`."""
    text = " ".join(unicodedata.normalize("NFKC", written[:100]).split())
    text = _PREAMBLE.sub("", text)
    if "年" in text:
        text = re.sub("一百零?(?=.*年)", "百", text.replace("廿", "二十").replace("卅", "三十"))
        text = re.sub("(?<![西公])元|[^元]", lambda found: found[0].translate(_HAN_DIGITS), text)
        text = _HAN_TENS.sub(lambda found: (found[1] or "1") + (found[2] or "0"), text)
        text = re.sub(r"百(\d*)", lambda found: f"1{found[1]:0>2}", text)
        text = _ERA.sub(lambda found: str(_ERA_YEARS_0[found[1]] + int(found[2])), text)
    try:
        found = _year_first(text) or _counted(text)
        readings = {found} if found else _readings(text, order)
    except (ValueError, OverflowError):
        return UNREADABLE
    return readings.pop() if len(readings) == 1 else AMBIGUOUS if readings else UNREADABLE


def _year_first(text: str) -> Period | None:
    """A year of three digits is one of the Republic of China, as Taiwan writes it."""
    if found := _YEAR_FIRST.fullmatch(text):
        numbers = found.group("year", "month", "day")
    elif found := _COMPACT.fullmatch(text) or _COMPACT_MONTH.fullmatch(text):
        numbers = found.groups()
    else:
        return None
    year, *rest = (int(each) for each in numbers if each)
    return Period.of(year + _ROC_YEAR_0 * (year < 1000), *rest)


def _counted(text: str) -> Period | None:
    """A spreadsheet's count of days, or Unix time in seconds, milliseconds or finer units."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    number, digits = int(found[1]), len(found[1])
    if number in _SPREADSHEET_DAYS:
        day = _SPREADSHEET_DAY_0 + datetime.timedelta(number)
    elif digits in (9, 10, 12, 13, 16, 19) and not re.match(r"(199|20[0-3])\d[01]\d[0-3]", text):
        day = datetime.datetime.fromtimestamp(number // 1000 ** ((digits - 8) // 3), datetime.UTC)
    else:
        raise ValueError(text)
    return Period.of(day.year, day.month, day.day)


def _readings(text: str, order: str | None) -> set[Period]:
    """Each date that the text may mean. What it leaves out shows as a difference between two defaults."""
    from dateutil import parser

    if re.search("[A-Za-z]{3}", re.split(r"\d:", text)[0]):
        orders = [order or "dmy"]  # The month is named.
    elif re.fullmatch(r"\d\d?[-/. ]+\d{4}|\d\d?[-/. ]+\d\d?[-/. ]+(\d\d|\d{4})([ T,].*)?", text):
        orders = [order] if order else ["dmy", "mdy", "ymd"]
    else:
        return set()
    readings = set()
    for each in orders:
        info = parser.parserinfo(dayfirst=each == "dmy", yearfirst=each == "ymd")
        a, b = (
            parser.parse(text, info, default=datetime.datetime(*default), ignoretz=True)
            for default in ((2000, 1, 1), (2004, 3, 2))
        )
        if a.year == b.year and a.month == b.month:
            readings.add(Period.of(a.year, a.month, a.day if a.day == b.day else None))
    return readings
