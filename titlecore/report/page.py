"""Renders a report. Every value is escaped, and the page's policy lets it load nothing."""

import base64
import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from titlecore.records import Row
from titlecore.tables import cell, printable, table
from titlecore.tagging.decisions import EVIDENCE
from titlecore.text.codes import encode
from titlecore.text.language import leanings
from titlecore.version import __version__
from titlecore.works.index.keys import folds

MOST_WORKS = 2000
MOST_TABLE_ROWS = 200
_LONGEST = 1000  # Of any one value, so that the page's size has a bound.
_FOLDER = Path(__file__).parent
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass
class Page:
    """`sections` holds, in order, the data for macros of `sections.html`, by their names."""

    kind: str
    name: str
    subtitle: str = ""
    alerts: list[str] = field(default_factory=list)
    figures: list[tuple[str, Any]] = field(default_factory=list)
    sections: dict[str, Any] = field(default_factory=dict)


def render(page: Page) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"cell": cell, "clip": clip, "lang": _language, "basename": os.path.basename}
    environment.globals |= {"EVIDENCE": EVIDENCE, "MOST_TABLE_ROWS": MOST_TABLE_ROWS}
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
    policy += "base-uri 'none'; form-action 'none'"
    return (
        environment.get_template("page.html")
        .render(page=page, style=Markup(style), script=Markup(script), policy=policy, version=__version__)
        .encode()
    )


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def clip(text: str, length: int = _LONGEST) -> str:
    return text if len(text) <= length else text[:length] + "…"


def _shown(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return _CONTROLS.sub(lambda found: printable(found[0]), clip(value))
    return "" if value is None else value


def _language(text: str | None) -> str:
    """By script. A browser picks the regional forms of Han characters by it."""
    if re.search("[\u0c00-\u0c7f]", text or ""):
        return "te"
    if re.search("[\u3041-\u30fa]", text or "") and leanings(encode([text or ""]))[0] > 0:
        return "ja"
    han = re.findall("[\u3400-\u9fff]", text or "")
    return "" if not han else "zh-Hant" if any(ord(each) in folds() for each in han) else "zh-Hans"


def options_table(run: Row) -> Row:
    rows = [
        (name.replace("_", "-"), ", ".join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in run.get("options", {}).items()
        if value is not None and value is not False and value != []
    ]
    return table("options", "Options", ["option", "value"], rows)
