"""MediaWiki XML dumps: the last revision of each article, as plain text."""

import html
import re
from collections.abc import Iterator
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from titlecore.formats import markup
from titlecore.formats.faults import BadRecord, too_deep
from titlecore.formats.input_file import InputFile
from titlecore.records import Document

_REDIRECT = re.compile(r"\s*#\s*(?:redirect|重定向|దారిమార్పు)", re.IGNORECASE)
_NOT_PROSE = re.compile(
    "ref|references|table|gallery|math|timeline|imagemap|score|graph|style|syntaxhighlight|source"
    "|templatestyles|mapframe|includeonly"
)
_MEDIA = {"file", "image", "category", "media"}
_MEDIA |= {"文件", "档案", "檔案", "图像", "圖像", "分类", "分類", "బొమ్మ", "ఫైలు"}
# Templates that show one of their arguments in running text, and which.
_SHOWN = re.compile(
    r"(?P<second>lang|tsl|translink)|(?P<first>lang-[\w-]+|link-\w+|le|lj|ilh|ill|nowrap|nihongo|small|big|ruby)"
)
_VARIANTS = re.compile(r"-\{((?:(?!-\{|\}-).){0,500})\}-", re.DOTALL)


def read(infile: InputFile) -> Iterator[Document]:
    head = infile.head_text
    # English is the default, and heads exports in every language, so it is left to the script.
    stated = re.search(r'xml:lang="(?!en")([\w-]+)"', head[:2048])
    namespaces = dict(re.findall(r'<namespace key="(-?\d+)"[^<>]*>([^<]+)<', head))
    media = _MEDIA | {namespaces[key].lower() for key in ("-2", "6", "14") if key in namespaces}
    for number, text in markup.records(infile, "page"):
        with infile.rejecting(number, text):
            page = markup.parse(text)
            title = page.findtext("title") or ""
            wikitext = page.findtext("revision[last()]/text") or ""
            # Old dumps have no <ns>.
            prefixed = ":" in title and title.partition(":")[0] in namespaces.values()
            if page.findtext("ns", "1" if prefixed else "0").strip() != "0":
                infile.skip("other namespace")
            elif page.find("redirect") is not None or _REDIRECT.match(wikitext):
                infile.skip("redirect")
            else:
                meta = {"date": page.findtext("revision[last()]/timestamp")}
                id, language = page.findtext("id"), stated[1] if stated else None
                yield infile.document(
                    number, title, prose(wikitext, media), id=id, language=language, meta=meta
                )


def prose(wikitext: str, media: set[str]) -> str:
    """`media` holds the link prefixes, in lower case, of pictures and categories."""
    # Dropped first, since the parser takes an unclosed or faulty one of these for text.
    wikitext = re.sub(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>", "", wikitext, flags=re.DOTALL)
    try:
        text = _plain(mwparserfromhell.parse(wikitext, skip_style_tags=True), media)
    except (RecursionError, mwparserfromhell.parser.ParserError):
        raise BadRecord(*too_deep()) from None
    text = _VARIANTS.sub(_first_variant, re.sub(r"'{2,5}|__[A-Z]+__", "", text))
    text = re.sub(r"[（(][\s,;，；、]*[)）]", "", text)  # What held only templates.
    return "\n".join(line for each in text.split("\n") if (line := each.strip()))


def _first_variant(found: re.Match[str]) -> str:
    """`-{zh-cn:A;zh-tw:B}-` shows one form, `-{A}-` shows A, and `-{H|…}-` nothing."""
    flag, bar, rule = found[1].rpartition("|")
    if bar and flag.strip() in ("H", "T", "-"):
        return ""
    first = re.match(r"\s*zh[\w-]*\s*:([^;]*)", rule)
    return first[1].strip() if first else rule


def _plain(code: Any, media: set[str]) -> str:
    return "".join(_shown(node, media) for node in code.nodes) if code else ""


def _shown(node: Any, media: set[str]) -> str:
    if isinstance(node, nodes.Text):
        return str(node)
    if isinstance(node, nodes.HTMLEntity):
        return html.unescape(str(node))
    if isinstance(node, nodes.Heading | nodes.ExternalLink):
        return _plain(node.title, media)
    if isinstance(node, nodes.Wikilink):
        prefix, colon, _ = str(node.title).strip().partition(":")
        other_language = node.text is None and re.fullmatch(r"[a-z]{2,3}(-[a-z-]+)?|simple", prefix)
        if colon and (prefix.lower() in media or other_language):
            return ""
        return _plain(node.text, media) or _plain(node.title, media).lstrip(":")
    if isinstance(node, nodes.Tag):
        name = str(node.tag).lower()
        return "\n" if name == "br" else "" if _NOT_PROSE.fullmatch(name) else _plain(node.contents, media)
    if isinstance(node, nodes.Template):
        name = str(node.name).strip().lower()
        values = [parameter.value for parameter in node.params if not parameter.showkey]
        if name in ("《", "》", "〈", "〉"):
            return name
        if values and (shown := _SHOWN.fullmatch(name)):
            return _plain(values[-1 if shown["second"] else 0], media)
    return ""
