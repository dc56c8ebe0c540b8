"""Which field or column plays which part, going by the names that people use."""

import contextlib
import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

import orjson

from titlecore.formats.options import ReadOptions

PARTS = ("id", "title", "text", "language")
# Best first. Names on one line are equally good, so a table with two of them is ambiguous.
_NAMES = {
    "id": """
        id
        docid documentid docno articleid newsid itemid recordid newid uid uuid guid pageid postid bookid
        编号 編號 文章编号 文章編號 记录号 記錄號 控制号 控制號 識別碼 标识
        登录号 登錄號 书目号 書目號 書誌id
    """,
    "title": """
        title
        headline 标题 標題 书名 書名 题名 題名 正题名 正題名 శీర్షిక タイトル 見出し
        contenttitle newstitle articletitle booktitle doctitle posttitle pagetitle movietitle filmtitle
        新闻标题 新聞標題 文章标题 文章標題 图书名称 圖書名稱 书籍名称 書籍名稱 作品名称 作品名稱 作品名
        中文片名 片名 电影名称 電影名稱 电影名 電影名 影片名称 影片名稱 歌名 歌曲名称 歌曲名稱 曲名
        游戏名称 遊戲名稱 剧名 劇名 篇名 题目 題目 heading headlines titles 书刊名 書刊名 邦題
        名称 名稱 中文名 主旨
        name
        subject
    """,
    "text": """
        text
        content body 正文 テキスト 内容 內容 内文 內文 全文 文本 本文 fulltext maintext bodytext articlebody
        articletext contents newscontent articlecontent newstext plaintext rawtext rawcontent textcontent
        contenttext 新闻内容 新聞內容 文章内容 文章內容 正文内容 正文內容 新闻正文 新聞正文 新聞內文 వార్త విషయం
        contenthtml shorttext article story document passage paragraph paragraphs sentence message 文章
        summary abstract 摘要 内容简介 內容簡介 内容提要 內容提要 内容摘要 內容摘要 提要 abst
        description desc 简介 簡介 剧情简介 劇情簡介 描述 あらすじ 概要 synopsis snippet intro excerpt
    """,
    "language": """
        language
        lang languagecode langcode 语言 語言 语种 語種 言語
        locale
    """,
}
_RANKS = {
    name: (part, rank)
    for part, lines in _NAMES.items()
    for rank, line in enumerate(lines.strip().splitlines())
    for name in line.split()
}
_ANNOTATION = re.compile(r"\s*[(\[].*[)\]]\s*$")
FILLER = re.compile(r"\W*|[暂暫]?[无無]|不[详詳]|n/?a|none|null|nan|\\N", re.IGNORECASE)


def plain(name: str) -> str:
    """`Article Title`, `article_title` and `ArticleTitle` are one name."""
    return re.sub(r"[\s_\-:*\"'\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


@functools.lru_cache(maxsize=4096)
def part_of(name: str) -> tuple[str, int] | None:
    """The part that a field of this name usually plays, and the name's rank (0 is best)."""
    if len(name) > 60:
        return None
    name = unicodedata.normalize("NFKC", name)
    return _RANKS.get(plain(name)) or _RANKS.get(plain(_ANNOTATION.sub("", name)))


def candidates(names: Iterable[str], part: str) -> list[str]:
    """The best-ranked names for `part`, in their own order."""
    ranked = [(found[1], name) for name in names if (found := part_of(name)) and found[0] == part]
    best = min((rank for rank, _ in ranked), default=0)
    return [name for rank, name in ranked if rank == best]


def matching(names: Sequence[str], *patterns: re.Pattern[str]) -> list[str]:
    """The names that fit a pattern, as `plain` has them and without a note in brackets; by pattern."""
    bare = {name: plain(_ANNOTATION.sub("", unicodedata.normalize("NFKC", name))) for name in names}
    return [name for pattern in patterns for name in names if pattern.fullmatch(bare[name])]


def texts(value: object) -> list[str]:
    """What a field says: one string or several. Fillers such as 無 and N/A say nothing."""
    if isinstance(value, str) and value.startswith('["'):  # As a list is written into a cell.
        with contextlib.suppress(ValueError):
            value = orjson.loads(value)
    if isinstance(value, str):
        return [] if FILLER.fullmatch(value := value.strip()) else [value]
    return [text for each in value for text in texts(each)] if isinstance(value, list) else []


def named(options: ReadOptions) -> dict[str, str]:
    """The field that the user named for each part."""
    return {part: name for part in PARTS if (name := getattr(options, f"{part}_field")) is not None}


def find(names: Iterable[str], wanted: str) -> str | None:
    """The name that is `wanted`, exactly or else but for case and spacing."""
    names = list(names)
    return wanted if wanted in names else next((n for n in names if plain(n) == plain(wanted)), None)


def listing(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(repr(name[:40]) for name in names[:30]) + (", …" if len(names) > 30 else "")


def is_byline(title: str | None, text: str | None, role: str) -> bool:
    """Beside a full text, `name` is more often its writer's. Beside a description, it is the work's."""
    if role == "catalogue" or plain(title or "") != "name" or text is None:
        return False
    return not is_summary(text)


def is_summary(name: str) -> bool:
    """Whether a field of this name usually holds less than the whole text."""
    found = part_of(name)
    return found is not None and found[0] == "text" and found[1] >= _RANKS["summary"][1]


def mostly_prose(values: Sequence[object]) -> bool:
    return 2 * sum(map(_is_prose, values)) > len(values)


def _is_prose(value: object) -> bool:
    """Whether a value reads like a document's text rather than like a name, a list of tags or an address."""
    if not isinstance(value, str) or value.startswith(("http://", "https://")):
        return False
    return bool(re.search(r"[。！？]", value) and len(value) > 10) or (len(value) > 120 and ". " in value)
