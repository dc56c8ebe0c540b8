"""A group: the records of many input files, put away in a file that never changes.

A job reads a group's index to tell whether anything has happened to its members, and opens it only then. The
file is an `.npz` that is named after its checksum. It is stored twice, so that either copy mends the other.
"""

import contextlib
import hashlib
import io
import zipfile
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.corpus.content import Content
from titlecore.corpus.identity import may_be_continued, stem
from titlecore.kernels.jit import Array
from titlecore.storage import FileSystem, from_json, join, to_json

MANY_FILES = 5000  # A job with more works in waves, and puts files away in groups.
FEWEST_MEMBERS = 16

# A row for each member. It begins with marks of its path with its signature, its stem, head and digest.
INDEX = np.dtype(
    [
        ("name", "<u8"),
        ("stem", "<u8"),
        ("head", "<u8"),
        ("digest", "<u8"),
        ("size", "<i8"),
        ("has_head", "?"),
        ("may_grow", "?"),
        ("was_gone", "?"),
    ]
)


class Member(NamedTuple):
    """One name of a content that has been read. It `was_gone` if the last job found no such file."""

    path: str
    signature: str
    content: Content
    was_gone: bool = False


def marks(texts: Iterable[str]) -> Array:
    """A 64-bit hash of each."""
    digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in texts)
    return np.fromiter(digests, "S8").view("<u8")


def index_of(members: Sequence[Member]) -> Array:
    index = np.zeros(len(members), INDEX)
    index["name"] = marks(f"{each.signature} {each.path}" for each in members)
    index["stem"] = marks(stem(each.path) for each in members)
    index["head"] = [int(each.content.head or "0", 16) for each in members]
    index["digest"] = marks(each.content.digest for each in members)
    index["size"] = [each.content.size for each in members]
    index["has_head"] = [each.content.head is not None for each in members]
    index["may_grow"] = [may_be_continued(each.content) or not each.content.beginning for each in members]
    index["was_gone"] = [each.was_gone for each in members]
    return index


def file_names(checksum: str) -> tuple[str, str]:
    return f"group-{checksum}.npz", f"group-copy-{checksum}.npz"


def write(members: Sequence[Member], texts: dict[str, bytes], folder: str, files: FileSystem) -> str:
    """Stores the members' index and paths, and whatever `texts` their owner has. Returns the checksum."""
    texts = {"paths": to_json([each.path for each in members]), **texts}
    arrays = {"index": index_of(members)} | {name: np.frombuffer(text, "u1") for name, text in texts.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as stream:
                np.save(stream, array)
    checksum = hashlib.sha256(data := buffer.getvalue()).hexdigest()
    _write_missing(data, checksum, folder, files)
    return checksum


def _write_missing(data: bytes, checksum: str, folder: str, files: FileSystem) -> None:
    for path in (join(folder, name) for name in file_names(checksum)):
        if not _sound(path, checksum, files):
            with files.create(path) as stream:
                stream.write(data)


def _sound(path: str, checksum: str, files: FileSystem) -> bytes | None:
    with contextlib.suppress(FileNotFoundError), files.open(path) as stream:
        return data if hashlib.sha256(data := stream.read()).hexdigest() == checksum else None
    return None


class GroupFile:
    def __init__(self, data: bytes) -> None:
        self._arrays = np.load(io.BytesIO(data))

    @property
    def index(self) -> Array:
        return self._arrays["index"]

    @property
    def paths(self) -> list[str]:
        return from_json(self.text("paths"))

    def text(self, name: str) -> bytes:
        return self._arrays[name].tobytes()


def read(checksum: str, folder: str, files: FileSystem, *, mend: bool = False) -> GroupFile | None:
    """None if neither copy is sound."""
    copies = (_sound(join(folder, name), checksum, files) for name in file_names(checksum))
    if not (data := next(filter(None, copies), None)):
        return None
    if mend:
        _write_missing(data, checksum, folder, files)
    return GroupFile(data)
