"""Tells the parts that another model scored than the one in use. Such parts are stale."""

import functools
import hashlib
import zipfile

from titlecore import starter
from titlecore.model.store import Version
from titlecore.results.ledger import MODEL, Ledger, Part
from titlecore.storage import to_json

# The parts of a model that each job's rows depend on. A headline must not cut a tagged title.
_TAGGING = ("segmenter", "tagging", "tagging-learned")
_READ = {"tag": _TAGGING, "headline": (*_TAGGING, "headlining", "headlining-learned")}


def model_checksum(job: str, version: Version | None) -> str | None:
    """Of all that `job` reads of the version, or of the starter model. None for a job that uses no model.

    It goes by content and not by number, so a rollback is the very model that it goes back to.
    """
    if job not in _READ:
        return None
    files = [version.parts.get(part) for part in _READ[job]] if version else _members(starter.PATH)
    return hashlib.sha256(to_json(files)).hexdigest()


@functools.cache  # A process loads the starter once, and keeps it through an upgrade of the package.
def _members(path: str) -> list[tuple[str, int, int]]:
    with zipfile.ZipFile(path) as archive:
        return sorted((each.filename, each.file_size, each.CRC) for each in archive.infolist())


def stale_parts(book: Ledger, checksum: str | None, version: Version | None) -> list[Part]:
    """A part from before these checksums goes by its version's number. Its starter is an earlier one."""

    def is_current(part: Part) -> bool:
        if MODEL in part.checksums:
            return part.checksums[MODEL] == checksum
        return version is not None and part.model_version == version.number

    return [part for part in book.present if checksum and part.documents and not is_current(part)]
