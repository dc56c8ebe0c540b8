"""What a MARC record says of its work beside the title: other names, creators, the year and the kind."""

import re
from typing import Any

from titlecore.formats.creators import names_in
from titlecore.formats.decoding import UNDECODED
from titlecore.formats.marc_fields import Field, first, leader, title_proper, values
from titlecore.formats.years import year_in

# The subfields that hold a name by themselves, by tag.
_MARC21_NAMES = {"245": "ap", "246": "a", "130": "a", "240": "a", "505": "t"}
_UNIMARC_NAMES = {"200": "acdi", "500": "a", "510": "a", "512": "a", "516": "a", "517": "a"}
_UNIFORM_TITLES = ("130", "240")
_QUALIFIER = re.compile(r"\s*[(（].*[)）]\W*$")  # As in `Hero (Motion picture : 2002)`.
_TELEVISION = re.compile(r"television|episodes|[电電][视視]|テレビ|\d\d ?集", re.IGNORECASE)
TAGS = frozenset((*_MARC21_NAMES, *_UNIMARC_NAMES)) | frozenset(
    ("008", "100", "110", "210", "260", "264", "300", "380", "655", "700", "701", "710", "711")
)


def of_marc21(fields: list[Field], title: str) -> dict[str, Any]:
    """`fields` has each 880 under the tag that it is linked to."""
    fixed = first(fields, "008", "").ljust(40)
    # Of a reissue, or of a film released long after it was made, the second date is the earlier one.
    dates = [
        fixed[11:15] * (fixed[6] in "pr"),
        fixed[7:11],
        first(fields, "264", "c"),
        first(fields, "260", "c"),
    ]
    people = [name for tag in ("100", "110", "700") for name in values(fields, tag, "a")]
    people += values(fields, "245", "c")
    names = [*_names(fields, _MARC21_NAMES), *_joined(fields, "245", "bnp"), *_joined(fields, "246", "bnp")]
    return _facts(title, names, _marc21_kind(fields, fixed), dates, people)


def of_unimarc(fields: list[Field], title: str) -> dict[str, Any]:
    people = values(fields, "200", "f") + [
        ", ".join(value for code, value in subfields if code in ("a", "b"))
        for tag, subfields in fields
        if tag in ("700", "701", "710", "711")
    ]
    names = [*_names(fields, _UNIMARC_NAMES), *_joined(fields, "200", "ehi")]
    dates = [first(fields, "100", "a")[9:13], first(fields, "210", "d")]
    return _facts(title, names, _unimarc_kind(fields), dates, people)


def _facts(
    title: str, names: list[str], kind: str | None, dates: list[str], people: list[str]
) -> dict[str, Any]:
    def sound(found: list[str]) -> list[str] | None:
        return [
            each
            for each in dict.fromkeys(found)
            if (len(each) > 1 or each > "\u2e7f") and not UNDECODED.search(each)
        ] or None

    return {
        "aliases": sound([name for name in map(title_proper, names) if name != title]),
        "kind": kind,
        "year": next(filter(None, map(year_in, dates)), None),
        "creators": sound([name for each in people for name in names_in(each)]),
    }


def _names(fields: list[Field], codes: dict[str, str]) -> list[str]:
    return [
        _QUALIFIER.sub("", value) if tag in _UNIFORM_TITLES else value.strip("-= ")
        for tag, subfields in fields
        for code, value in subfields
        if code and code in codes.get(tag, "")
    ]


def _joined(fields: list[Field], tag: str, codes: str) -> list[str]:
    """A title with its subtitle, part number and part name, which have these `codes`, as texts write them."""
    names = []
    for field in (each for each in fields if each[0] == tag):
        raw = first([field], tag, "a")
        title, (subtitle, number, part) = (
            title_proper(raw),
            (title_proper(first([field], tag, c)) for c in codes),
        )
        # After these, what follows is a title in another language, or another work's.
        if (first([field], tag, "h") * (tag != "200") or raw).rstrip().endswith(("=", ";")):
            names.append(subtitle)
            subtitle = ""
        numbered = f"{title} {number}".strip()
        names.append(numbered)
        for head, tail in ((title, subtitle), (title, part), (numbered, part)):
            if head and tail and not tail.startswith(title):
                names += [f"{head}{': ' if head.isascii() else '：'}{tail}", f"{head} {tail}"]
    return names


def _marc21_kind(fields: list[Field], fixed: str) -> str | None:
    form, level = leader(fields)[1:]
    if form in "at":
        return _of_text(level, is_law=bool({"l", "z"} & set(fixed[24:28])))
    if form == "g" and fixed[33] not in "fst":  # Those are filmstrips, slides and transparencies.
        genres = [*values(fields, "655", "a"), *values(fields, "380", "a"), *values(fields, "130", "a")]
        genres += [*values(fields, "300", "a"), *values(fields, "245", "n")]
        return "tv" if level == "s" or _TELEVISION.search(" ".join(genres)) else "film"
    if (form, fixed[26]) == ("m", "g") or (form, fixed[33]) == ("r", "g"):
        return "game"
    return "art" if form == "k" or (form == "r" and fixed[33] in "ac") else "music" if form in "cdj" else None


def _unimarc_kind(fields: list[Field]) -> str | None:
    form, level = leader(fields)[1:]
    if form in "ab":
        return _of_text(level)
    return {"g": "tv" if level == "s" else "film", "k": "art", **dict.fromkeys("cdj", "music")}.get(form)


def _of_text(level: str, *, is_law: bool = False) -> str | None:
    """By its bibliographic level. An integrating resource is most often a website."""
    return "periodical" if level == "s" else "law" if is_law else None if level == "i" else "book"
