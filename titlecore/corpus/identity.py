"""Knows input files again by their content. Output folders and models share this one idea of identity."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from titlecore.corpus.content import AsListed, Content, glance, measure, range_digest
from titlecore.corpus.listing import covers
from titlecore.formats.compression import SUFFIX
from titlecore.storage import FileInfo, FileSystem, is_url, real

_REQUESTS_AT_ONCE = 10  # To an object store, where waiting is most of the cost of a glance.
_ONE_DOCUMENT = ("text", "markdown", "html")  # Two such files may well begin alike.


@dataclass(eq=False, slots=True)
class Known:
    """Content that has been read. `names` has the signature of each file that held it."""

    content: Content
    names: dict[str, str]


@dataclass(eq=False, slots=True)
class Found:
    """Listed files with one content. It is that of `known`, begins with that if `grown`, or is new."""

    files: list[FileInfo]
    content: Content
    known: Known | None = None
    grown: bool = False
    moved_from: list[str] = field(default_factory=list)


def stem(path: str) -> str:
    """The one name of a file before and after it is compressed."""
    return SUFFIX.sub("", path).removesuffix(".zip")


def relocated(
    paths: Iterable[str],
    listed: Collection[str],
    named: Sequence[str],
    homes: tuple[str | None, str],
    files: FileSystem,
) -> dict[str, str]:
    """The path that this run has for each of `paths`, where it has another.

    A link gives a file two paths. And where the folder that remembers them has moved, from the first of
    `homes` to the second, the inputs may have come along.
    """
    paths = set(paths)
    missing, unknown = sorted(path for path in paths if path not in listed), set(listed) - paths
    linked = {real(path): path for path in unknown} if missing else {}
    old_root, new_root = _roots(*homes)
    found = {}
    for path in missing:
        if linked and (new := linked.pop(real(path), None)):
            found[path] = new
        elif old_root != new_root and path.startswith(old_root + "/"):
            new = new_root + path.removeprefix(old_root)
            is_meant = any(covers(name, new) and not covers(name, path) for name in named)
            if new not in paths and (is_meant or files.info(new)):
                found[path] = new
    return found


def _roots(old_home: str | None, new_home: str) -> tuple[str, str]:
    old, new = (home.split("/")[:-1] for home in (old_home or new_home, new_home))
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


def recognise(
    known: Sequence[Known],
    listed: Sequence[FileInfo],
    files: FileSystem,
    is_mere_copy: Callable[[FileInfo], bool] = lambda file: True,
) -> list[Found]:
    """Groups the listed files by content, in their order. No two groups have the same `Known`.

    A file whose signature is remembered is not opened. Any other is read in full only if it begins like
    something known, or like another of them; the workers hash the rest. `is_mere_copy` says whether a file
    whose content stands under another name too has the same records as that one.
    """
    matches = _Matches(files, {file.path for file in listed})
    by_signature = {name: each for each in known for name in each.names.items()}
    for file in listed:
        if each := by_signature.get((file.path, file.signature)):
            matches.take(file, each, _with_head(each.content, file, files))
    if others := [file for file in listed if file not in matches.by_file]:
        contents = [found.content for found in matches.by_known.values()]
        missing = [each for each in known if each not in matches.by_known]
        examined = _examine(others, contents, missing, files)
        _match_moves(examined, missing, matches)
        _match_the_rest(examined, known, matches, is_mere_copy)
    return list(dict.fromkeys(matches.by_file[file] for file in listed))


def _with_head(content: Content, file: FileInfo, files: FileSystem) -> Content:
    """Completes content of format 1. That of a compressed file waits until the file has to be read anyway."""
    if content.head or stem(file.path) != file.path or (first := glance(file, files)).is_compressed:
        return content
    return replace(content, head=first.head)


class _Matches:
    def __init__(self, files: FileSystem, listed: set[str]) -> None:
        self._files, self._listed = files, listed
        self.by_file: dict[FileInfo, Found] = {}
        self.by_known: dict[Known, Found] = {}

    def take(self, file: FileInfo, known: Known, content: Content, *, grown: bool = False) -> None:
        self.join(file, self.by_known.setdefault(known, Found([], content, known, grown)))

    def join(self, file: FileInfo, found: Found) -> None:
        found.files.append(file)
        self.by_file[file] = found
        names = found.known.names if found.known else {}
        for path, signature in names.items():
            is_related = file.path not in names or found.grown or stem(path) == stem(file.path)
            if path != file.path and is_related and self._has_left(path, signature, file):
                found.moved_from.append(path)

    def is_free(self, known: Known, file: FileInfo | None = None) -> bool:
        """Whether the content is no longer where it was, so that `file` may be what became of it."""
        return known not in self.by_known and all(self._has_left(*name, file) for name in known.names.items())

    def _has_left(self, path: str, signature: str, file: FileInfo | None) -> bool:
        if file and path not in self._listed and _base(path) == _base(file.path):
            return True  # The job now names a copy of the folder.
        now = self._files.info(path)
        return not now or now.signature != signature


def _base(path: str) -> str:
    return os.path.basename(stem(path))


@dataclass(slots=True)
class _Examined:
    """`digests` are those that the file would have been remembered by, `earlier` what it begins with."""

    file: FileInfo
    content: Content
    is_compressed: bool
    digests: list[str] = field(default_factory=list)
    earlier: list[Known] = field(default_factory=list)

    def measure(self, candidates: list[Known], files: FileSystem) -> None:
        size, digest, beginnings = measure(self.file, files, {each.content.size for each in candidates})
        self.content = replace(self.content, size=size, digest=digest)
        self.digests.append(digest)
        self.earlier = [
            each
            for each in candidates
            if beginnings.get(each.content.size) == each.content.digest
            or (each.content.is_partial and each.content.head)
        ]


def _examine(
    others: list[FileInfo], present: list[Content], missing: list[Known], files: FileSystem
) -> list[_Examined]:
    """Reads as much of each file as it takes to tell it from all the rest."""
    heads = {content.head for content in present} | {each.content.head for each in missing}
    headless = [each.content for each in missing if not each.content.head]
    stored_sizes = {content.size for content in [*present, *headless] if not content.head}
    growing = defaultdict(list)
    for each in missing:
        if each.content.is_partial or (each.content.size and each.content.format not in _ONE_DOCUMENT):
            growing[each.content.head].append(each)

    def examine(file: FileInfo) -> _Examined:
        first = glance(file, view := AsListed(file, files))
        one = _Examined(file, Content(file.size, head=first.head), first.is_compressed)
        earlier_heads = {None, *first.earlier_heads()} if growing else ()
        candidates = [each for head in earlier_heads for each in growing.get(head, ())]
        if candidates or headless or one.content.head in heads:
            one.measure(candidates, view)
        if first.is_compressed and file.size in stored_sizes:
            one.digests.append(range_digest(file, 0, file.size, view))
        return one

    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        examined = list((threads.map if any(is_url(file.path) for file in others) else map)(examine, others))
    compressed = {one.content.head for one in examined if one.is_compressed}

    def likeness(one: _Examined) -> tuple[str | None, int]:
        return one.content.head, 0 if one.content.head in compressed else one.file.size

    alike = Counter(map(likeness, examined))
    for one in examined:
        if not one.digests and alike[likeness(one)] > 1:
            one.measure([], files)
    return examined


def _match_moves(examined: list[_Examined], missing: list[Known], matches: _Matches) -> None:
    """Pairs files with equal content that has left its place: by path, then by name, then anyhow."""
    digests = {digest for one in examined for digest in one.digests}
    missing = [each for each in missing if each.content.digest in digests]
    for name in (str, _base, lambda path: ""):
        alike = defaultdict(list)
        for each in reversed(missing):
            for path in each.names or [""]:
                alike[each.content.digest, name(path)].append(each)
        for one in examined:
            for digest in one.digests:
                candidates = alike.get((digest, name(one.file.path)), [])
                while candidates and one.file not in matches.by_file:
                    each = candidates.pop()
                    if one.file.path in each.names or matches.is_free(each, one.file):
                        matches.take(one.file, each, _known_as(one, each))


def _known_as(one: _Examined, known: Known) -> Content:
    return replace(one.content, format=known.content.format) if one.content.digest else known.content


def _match_the_rest(
    examined: list[_Examined],
    known: Sequence[Known],
    matches: _Matches,
    is_mere_copy: Callable[[FileInfo], bool],
) -> None:
    """Each file that is left is a copy, has grown, or is new. A file that grew in its place comes first."""
    originals: dict[str, Known | Found] = {each.content.digest: each for each in known}
    originals |= {found.content.digest: found for found in matches.by_known.values()}
    namesakes = {(found.content.digest, stem(file.path)): found for file, found in matches.by_file.items()}
    left = [one for one in examined if one.file not in matches.by_file]
    for one in sorted(left, key=lambda one: not any(one.file.path in each.names for each in one.earlier)):
        file, digest = one.file, one.content.digest
        original = next(filter(None, map(originals.get, one.digests)), None)
        if namesake := digest and namesakes.get((digest, stem(file.path))):
            matches.join(file, namesake)
        elif isinstance(original, Found) and is_mere_copy(file):
            matches.join(file, original)
        elif isinstance(original, Known) and is_mere_copy(file):
            matches.take(file, original, _known_as(one, original))
        elif earlier := [each for each in one.earlier if matches.is_free(each, file)]:
            start = max(earlier, key=lambda each: (file.path in each.names, each.content.size))
            matches.take(file, start, one.content, grown=True)
            originals.pop(start.content.digest, None)
        else:
            matches.join(file, Found([], one.content))
        if digest:
            originals[digest] = namesakes[digest, stem(file.path)] = matches.by_file[file]
