"""Tells the parts that another model or catalogue gave than those in use. Such parts are stale."""

import functools
import hashlib
import zipfile

from titlecore import starter
from titlecore.model import parts
from titlecore.model.store import Version
from titlecore.results.ledger import MODEL, Ledger, Part
from titlecore.storage import to_json

# The parts of a model that each job's rows depend on. A headline must not cut a tagged title.
_CHINESE = ("segmenter", "tagging", "tagging-learned")
_READ = {"tag": parts.TAGGING, "headline": (*_CHINESE, "headlining", "headlining-learned")}
OTHER_MODEL = "by another model"


def model_checksum(
    job: str, version: Version | None, catalogue: str | None = None, method: str | None = None
) -> str | None:
    """Of all that `job` reads of the version, or of the starter model. None for a job that uses no model.

    It goes by content and not by number, so a rollback is the very model that it goes back to. The
    checksum of a `catalogue` follows a `+`, and then that of the starter, whose kinds linking may use.
    For headlines, that of the shipped writer follows the `+`.
    """
    if job not in _READ:
        return None
    read = [part for part in _READ[job] if part != parts.ADAPTER or method == "neural"]
    shipped = _hash([member for path in starter.PATHS.values() for member in _members(path)])
    model = _hash(_files(version, read)) if version else shipped
    if method == "neural" and not (version and parts.ADAPTER in version.parts):
        model = _hash([model, _digest(starter.ADAPTER_PATH)])
    if job == "headline":
        return f"{model}+{_hash(_members(starter.HEADLINES_PATH))}"
    return "+".join([model, catalogue, shipped]) if catalogue else model


def _files(version: Version, read: list[str]) -> list[str | None]:
    """A language that the model lacks leaves no trace, so that a new one makes no results stale."""
    always = _READ["headline"]
    return [version.parts.get(part) for part in read if part in version.parts or part in always]


def _hash(files: object) -> str:
    return hashlib.sha256(to_json(files)).hexdigest()


@functools.cache  # A process loads the starter once, and keeps it through an upgrade of the package.
def _members(path: str) -> list[tuple[str, int, int]]:
    with zipfile.ZipFile(path) as archive:
        return sorted((each.filename, each.file_size, each.CRC) for each in archive.infolist())


@functools.cache
def _digest(path: str) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stale_parts(book: Ledger, checksum: str | None, version: Version | None) -> list[Part]:
    return [part for part in book.present if checksum and part.documents and cause(part, checksum, version)]


def cause(part: Part, checksum: str, version: Version | None) -> str | None:
    """Why the part is stale, if it is: `OTHER_MODEL`, or else words that can follow "scored".

    A part from before these checksums goes by its version's number. Its starter is an earlier one.
    """
    (model, *linking), (own_model, *own) = checksum.split("+"), part.checksums.get(MODEL, "").split("+")
    if not (own_model == model if own_model else version and part.model_version == version.number):
        return OTHER_MODEL
    if own == linking:
        return None
    if len(linking) == 1:
        return "by the headline writer of another release"
    if not own or not linking:
        return "with a catalogue that this run does not name" if own else "without a catalogue"
    return "with another catalogue" if own[0] != linking[0] else "with the kinds of an older starter model"
