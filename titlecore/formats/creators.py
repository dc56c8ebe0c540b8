"""Who made a catalogue's work, as bare names that a text would write."""

import functools
import re
import unicodedata

from titlecore.formats import field_names
from titlecore.records import Document
from titlecore.text.wrapping import WIDE

_FIELD = re.compile(
    "(creator|author|writer|director|artist|singer|performer|composer|lyricist|playwright|painter|developer)"
    "(s|names?)?|(created|directed|written)by|(主要|第一)?([创創原著]?作者|著者|[责責]任者)|作家|原著|[导導]演"
    "|[编編][剧劇者]|歌手|演唱者?|[艺藝]人|作[曲词詞][者家]?|[画畫]家|[艺藝][术術]家|[开開][发發][商者]|著者名|監督|アーティスト"
)
_ROLE = (
    "[主合原]?[编編著译譯撰绘繪][著译譯撰绘繪写寫辑輯剧劇图圖]?者?|原?作者|[导導]演|[执執][导導]|[主演][演唱奏]"
    "|作[曲词詞]|[监監][制製]|校[注註点點订訂]|口述|整理|[摄攝]影|翻[译譯]|改[编編]|監督|監修|翻?訳"
)
_NOTES = re.compile(
    r"[(\[【〔].*?[)\]】〕]|(?:\b(?:ca|fl|b|d)\. ?)?\b\d{3,4}\??\s*[-–~]\s*(?:\d{2,4}\??)?|\b\d{4}\b"
    r"|, *(?:author|editor|director|translator|illustrator|composer)\b|\bet al\b"
    rf"|\b(?:\w+ed |written )?by\b|(?:{_ROLE}):"
)
_PEOPLE = re.compile(
    rf"[;、/|&\n]| and |(?<=[{WIDE}]{{2}})[ ,]+(?![{WIDE}]$)(?=\w)|(?<=[a-z]{{2}}) (?=[{WIDE}])"
)
_ROLES_AFTER = re.compile(rf"(?<=..)(?:\s*等?\s*(?:{_ROLE}))+$|(?<=..)\s*等$")
_SURNAME_APART = re.compile(rf"(?<=^[{WIDE}])[ ,]+(?=[{WIDE}])|(?<=^[{WIDE}]{{2}})[ ,]+(?=[{WIDE}]$)")
_DOTTED = re.compile(rf".+[·・‧•.] ?([{WIDE}]{{2,}})")
_NO_NAME = re.compile(
    rf"(?:[A-Z]\.[ -]?)*.?|等?(?:{_ROLE})|佚名|[无無]名氏|群星|(?i:unknown|anonymous|various.*)"
)
_BARE_NAME = re.compile(f"(?!.*(?:{_ROLE}|等|名|星))[一-鿿]{{2,4}}")  # Most names, which need no cleaning.


def creators(record: Document) -> tuple[str, ...]:
    meta = record.meta or {}
    statements = [each for field in _fields(tuple(meta)) for each in field_names.texts(meta[field])]
    return names_in(";".join(statements))


@functools.lru_cache(maxsize=4096)
def _fields(names: tuple[str, ...]) -> list[str]:
    return field_names.matching(names, _FIELD)


def names_in(statement: str) -> tuple[str, ...]:
    """Without dates, nationalities and roles. 珍·奧斯汀 also gives 奧斯汀, as texts call her."""
    if _BARE_NAME.fullmatch(statement):
        return (statement,)
    names: list[str] = []
    for part in _PEOPLE.split(_NOTES.sub(" ", unicodedata.normalize("NFKC", statement))) if statement else ():
        for written in _in_order(_SURNAME_APART.sub("", part.strip(" ,.:"))):
            if not _NO_NAME.fullmatch(name := _ROLES_AFTER.sub("", written).strip(" .")):
                names += [name, dotted[1]] if (dotted := _DOTTED.fullmatch(name)) else [name]
    return tuple(dict.fromkeys(names))


def _in_order(names: str) -> list[str]:
    """`Austen, Jane` is one person, and `Joel Coen, Ethan Coen` are two."""
    if "," not in names:
        return [names]
    parts = [each.strip() for each in names.split(",") if each.strip()]
    if len(parts) == 2 and (any(" " not in each for each in parts) or len(parts[1].split()[-1]) == 1):
        return [f"{parts[1]} {parts[0]}"]
    return parts
