"""The names of the parts that a version has for each language that it tags."""

from __future__ import annotations

from typing import TYPE_CHECKING

from titlecore.tagging.languages import LANGUAGES, stored_name
from titlecore.text.segmenter import Segmenter

if TYPE_CHECKING:
    from titlecore.model.store import Store, Version


def segmenter(code: str) -> str:
    return stored_name("segmenter", code)


def tables(code: str) -> str:
    return stored_name("tagging", code)


def learned(code: str) -> str:
    return stored_name("tagging-learned", code)


ADAPTER = "tagging-neural"
TAGGING = (*(name(code) for code in LANGUAGES for name in (segmenter, tables, learned)), ADAPTER)


def segmenters(store: Store, version: Version) -> dict[str, Segmenter]:
    """By language, Chinese first. Every version has that one."""
    stored = [code for code in LANGUAGES if segmenter(code) in version.parts]
    return {code: Segmenter(store.arrays(version, segmenter(code))) for code in stored}
