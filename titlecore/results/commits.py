"""A worker commits a part by writing its manifest last. The launcher then enters it in the ledger."""

from __future__ import annotations

import hashlib

from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Part
from titlecore.storage import to_json


def commit(part: Part, path: str, folder: OutputFolder) -> None:
    folder.files.write_json(path, {"sha256": _checksum(part), "part": part})


def committed(path: str, folder: OutputFolder) -> Part | None:
    """None if the manifest is missing or damaged. The split is then simply done again."""
    try:
        stored = folder.files.read_json(path)
        part = Part.from_json(stored["part"])
        return part if stored["sha256"] == _checksum(part) else None
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _checksum(part: Part) -> str:
    return hashlib.sha256(to_json(part)).hexdigest()
