"""An HTML page as one document: its `<title>`, and its main text as trafilatura finds it."""

from __future__ import annotations

import functools
import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any

import lxml.etree
import lxml.html

from titlecore.formats import charsets
from titlecore.formats.faults import BadRecord
from titlecore.formats.source import Source
from titlecore.formats.wrapping import unwrapped_paragraph
from titlecore.records import Document

_BLOCKS = "p div br li tr td th dd dt h1 h2 h3 h4 h5 h6 pre blockquote section article table ul ol hr"
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAK = "\u2029"


@functools.cache
def _extractor() -> Any:
    with warnings.catch_warnings(action="ignore"):  # Its download code, which is not used, warns on import.
        import trafilatura
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # It logs each page that has no main text.
    return trafilatura.extract


def read(source: Source) -> Iterator[Document]:
    yield page(source.whole(), source, 0)


def page(
    data: bytes,
    source: Source,
    position: object,
    *,
    id: str | None = None,
    declared: str | None = None,
    meta: dict[str, Any] | None = None,
) -> Document:
    source.log.extracted = True
    html, damage = charsets.mended(source.decode(data, declared or charsets.declared_in(data)))
    tree = _tree(html)
    titles = ("//title[not(ancestor::svg)]", "//meta[@property='og:title']/@content", "//h1")
    title = next(filter(None, (_line(tree.xpath(f"string({path})")) for path in titles)), None)
    # Templates often state English whatever the page is in, so the stated language is only kept.
    meta = {**(meta or {}), "stated_language": tree.get("lang"), "undecodable_bytes": damage or None}
    for node in tree.xpath("//text()[contains(., '\n')][not(ancestor::pre)]/.."):
        node.text, node.tail = _flowing(node.text), _flowing(node.tail)
    try:
        text = _extractor()(tree, fast=True, include_comments=False, include_tables=False)
    except RecursionError:
        text = None
    # Old pages are laid out in tables, and short ones have no main text to tell from the rest.
    if not text or len(text) < 50:
        text = visible_text(html)
    if not title and not text:
        raise BadRecord("no text", "the page shows nothing")
    return source.document(position, title, text, id=id, meta=meta)


def _line(text: str) -> str:
    return re.sub(r"[ \t]+", " ", unwrapped_paragraph(text))


def _flowing(text: str | None) -> str | None:
    """A line end in the source is no space between Chinese characters, and may fall inside a title."""
    return text and re.sub(r"(?<=[\u3001-\u9fff])[ \t]*\n\s*(?=[\u3001-\u9fff])", "", _CONTROLS.sub("", text))


def _tree(html: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    html = re.sub(r"(?i)</(?:body|html)\s*>", "", _CONTROLS.sub("", html))  # Browsers read on past these.
    try:
        tree = lxml.html.document_fromstring(html.encode("utf-8", "replace"), parser)
    except lxml.etree.ParserError:
        return lxml.html.Element("html")
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise BadRecord("nested too deeply", "the HTML parser gave up part of the way")
    return tree


def visible_text(html: str) -> str:
    """All the text that a page or a fragment shows, one line a block."""
    tree = _tree(html)
    lxml.etree.strip_elements(tree, "head", "script", "style", "template", "svg", "select", with_tail=False)
    for block in tree.iter(*_BLOCKS.split()):
        block.text = _BREAK + _CONTROLS.sub("", block.text or "")
        block.tail = _BREAK + _CONTROLS.sub("", block.tail or "")
    return "\n".join(filter(None, map(_line, tree.text_content().split(_BREAK))))
