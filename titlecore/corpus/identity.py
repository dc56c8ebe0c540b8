"""Knows input files again by their content. Output folders and models share this one idea of identity."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from titlecore.corpus.content import AsListed, Content, glance, measure, range_digest
from titlecore.corpus.listing import covers
from titlecore.formats.compression import SUFFIX
from titlecore.storage import FileInfo, FileSystem, is_url, real

T = TypeVar("T")
R = TypeVar("R")

_REQUESTS_AT_ONCE = 10  # To an object store, where waiting is most of the cost of a glance.
_ONE_DOCUMENT = ("text", "markdown", "html")  # Two such files may well begin alike.


@dataclass(eq=False, slots=True)
class Known:
    """Content that has been read. `names` has the signature of each file that held it."""

    content: Content
    names: dict[str, str]


@dataclass(eq=False, slots=True)
class Found:
    """Listed files with one content. It is that of `known`, begins with that if `grown`, or is new.

    `moved_from` has the names that the content has left. In a `branch`, a file has grown while a copy of it
    still holds the known content.
    """

    files: list[FileInfo]
    content: Content
    known: Known | None = None
    grown: bool = False
    is_branch: bool = False
    moved_from: list[str] = field(default_factory=list)

    @property
    def names(self) -> dict[str, str]:
        return {file.path: file.signature for file in self.files}


class Head(NamedTuple):
    """What a glance at a file gave."""

    head: str
    is_compressed: bool


def may_be_continued(content: Content) -> bool:
    """Whether a file that begins with this content is taken to have grown from it."""
    return bool(content.size) and content.format not in _ONE_DOCUMENT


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
    moved, found = moved_along(missing, homes), {}
    for path in missing:
        if linked and (new := linked.pop(real(path), None)):
            found[path] = new
        elif new := moved.get(path):
            is_meant = any(covers(name, new) and not covers(name, path) for name in named)
            if new not in paths and (is_meant or files.info(new)):
                found[path] = new
    return found


def moved_along(paths: Iterable[str], homes: tuple[str | None, str]) -> dict[str, str]:
    """Where each path would be, had it moved with a folder from the first of `homes` to the second."""
    old_root, new_root = _roots(*homes)
    below = (path for path in paths if path.startswith(old_root + "/")) if old_root != new_root else ()
    return {path: new_root + path.removeprefix(old_root) for path in below}


def _roots(old_home: str | None, new_home: str) -> tuple[str, str]:
    old, new = (home.split("/")[:-1] for home in (old_home or new_home, new_home))
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


def recognise(
    known: Sequence[Known],
    listed: Sequence[FileInfo],
    files: FileSystem,
    has_ids: Callable[[FileInfo], bool] | None = None,
    heads: Mapping[str, Head] | None = None,
) -> list[Found]:
    """Groups the listed files by content, in their order. Only a branch has another group's `Known`.

    A file whose signature is remembered is not opened. Any other is read in full only if it begins like
    something known, or like another of them; the workers hash the rest. `heads` has, by path, the
    glances that have been taken already.

    Without `has_ids`, files share exactly their whole contents, so the outcome is the same whatever came
    before. With it they share the records that have ids of their own, which allows branches.
    """
    matches = _Matches(files, {file.path for file in listed})
    by_signature = {name: each for each in known for name in each.names.items()}
    for file in listed:
        if each := by_signature.get((file.path, file.signature)):
            matches.take(
                file, each, each.content if each.content.head else _upgraded(each.content, file, files)
            )
    if others := [file for file in listed if file not in matches.by_file]:
        contents = [(matches.by_known.get(each) or each).content for each in known]
        examined = _examine(others, contents, heads or {}, files)
        _match_moves(examined, [each for each in known if each not in matches.by_known], matches)
        left = [one for one in examined if one.file not in matches.by_file]
        _find_beginnings(left, known, matches, files)
        _match_the_rest(left, known, matches, has_ids)
    found = list(dict.fromkeys(matches.by_file[file] for file in listed))
    for group in found:
        group.moved_from = matches.names_left(group)
    return found


def _upgraded(content: Content, file: FileInfo, files: FileSystem) -> Content:
    """Content of format 1 as it is known now. A compressed file has to be read once more for that."""
    first = glance(file, files)
    size, digest, _ = measure(file, files) if first.is_compressed else (content.size, content.digest, None)
    return Content(size, digest, first.head, content.format)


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

    def is_free(self, known: Known, file: FileInfo) -> bool:
        """Whether the content is no longer where it was, so that `file` may be what became of it."""
        bases = {_base(file.path)}
        return known not in self.by_known and all(
            self._has_left(*name, bases) for name in known.names.items()
        )

    def names_left(self, found: Found) -> list[str]:
        """A copy that is merely gone keeps its claim. One that has moved, or been compressed, does not."""
        paths = {file.path for file in found.files}
        if not found.known or found.is_branch or not (others := found.known.names.keys() - paths):
            return []
        names, stems, bases = found.known.names, set(map(stem, paths)), set(map(_base, paths))
        has_moved = found.grown or not paths <= names.keys()
        related = (path for path in sorted(others) if has_moved or stem(path) in stems)
        return [path for path in related if self._has_left(path, names[path], bases)]

    def _has_left(self, path: str, signature: str, bases: set[str]) -> bool:
        if path not in self._listed and _base(path) in bases:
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

    def measure(self, files: FileSystem, sizes: Collection[int] = ()) -> dict[int, str]:
        size, digest, beginnings = measure(self.file, files, sizes)
        self.content = replace(self.content, size=size, digest=digest)
        self.digests.append(digest)
        return beginnings


def for_each(work: Callable[[T], R], items: Sequence[T], path: str) -> list[R]:
    """For work on files that lie where `path` does."""
    if not is_url(path):
        return list(map(work, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(work, items))


def _examine(
    others: list[FileInfo], contents: list[Content], glanced: Mapping[str, Head], files: FileSystem
) -> list[_Examined]:
    """Hashes the files that may equal one of `contents`, or each other."""
    heads, sizes = {each.head for each in contents}, {(each.head, each.size) for each in contents}

    def examine(file: FileInfo) -> _Examined:
        view = AsListed(file, files)
        first = glanced.get(file.path) or glance(file, view)
        one = _Examined(file, Content(file.size, head=first.head), first.is_compressed)
        either = (one.content.head, None)
        if any(head in heads if first.is_compressed else (head, file.size) in sizes for head in either):
            one.measure(view)
        if first.is_compressed and (None, file.size) in sizes:
            one.digests.append(range_digest(file, 0, file.size, view))  # As format 1 knew it.
        return one

    examined = for_each(examine, others, others[0].path)
    compressed = {one.content.head for one in examined if one.is_compressed}

    def likeness(one: _Examined) -> tuple[str | None, int]:
        return one.content.head, 0 if one.content.head in compressed else one.file.size

    alike = Counter(map(likeness, examined))
    twins = [one for one in examined if not one.digests and alike[likeness(one)] > 1]
    for_each(lambda one: one.measure(files), twins, others[0].path)
    return examined


def _match_moves(examined: list[_Examined], missing: list[Known], matches: _Matches) -> None:
    """Pairs files with equal content that has left its place: by path, then by name, then anyhow."""
    digests = {digest for one in examined for digest in one.digests}
    missing = [each for each in missing if each.content.digest in digests]
    for name in (str, _base, lambda path: ""):
        alike = defaultdict(list)
        for each in reversed(missing):
            for key in dict.fromkeys(map(name, each.names or [""])):
                alike[each.content.digest, key].append(each)
        for one in examined:
            for digest in one.digests:
                candidates = alike.get((digest, name(one.file.path)), [])
                while candidates and one.file not in matches.by_file:
                    each = candidates.pop()
                    if one.file.path in each.names or matches.is_free(each, one.file):
                        matches.take(one.file, each, replace(one.content, format=each.content.format))


def _find_beginnings(
    left: list[_Examined], known: Sequence[Known], matches: _Matches, files: FileSystem
) -> None:
    """Notes in each file the known contents that it begins with: its own, and those that are missing."""
    paths = {one.file.path for one in left}
    sizes: defaultdict[str | None, set[int]] = defaultdict(set)  # By head, and by path.
    beginnings, trials = defaultdict(list), defaultdict(list)
    for each in known:
        content = each.content
        if each in matches.by_known and paths.isdisjoint(each.names):
            continue
        if not content.beginning:  # Cut short by `--limit`, and never hashed.
            for mark in (content.size, *map(_base, each.names)):
                trials[content.head, mark].append(each)
        elif may_be_continued(content):
            for mark in (content.head, *paths.intersection(each.names)):
                sizes[mark].add(content.size)
            beginnings[content.size, content.beginning].append(each)

    def find(one: _Examined) -> None:
        view = AsListed(one.file, files)
        marks = {None, one.file.path, *glance(one.file, view).earlier_heads()} & sizes.keys() if sizes else ()
        if wanted := {size for mark in marks for size in sizes[mark]}:
            one.earlier += (
                each for key in one.measure(view, wanted).items() for each in beginnings.get(key, ())
            )
        for mark in (one.file.size, _base(one.file.path)):
            one.earlier += trials.get((one.content.head, mark), ())

    if left:
        for_each(find, left, left[0].file.path)


def _match_the_rest(
    left: list[_Examined],
    known: Sequence[Known],
    matches: _Matches,
    has_ids: Callable[[FileInfo], bool] | None,
) -> None:
    """Each file that is left is a copy, has grown, or is new. A file that grew in its place comes first."""
    originals: dict[str, Known | Found] = {each.content.digest: each for each in known}
    originals |= {found.content.digest: found for found in matches.by_known.values()}
    namesakes = {(found.content.digest, stem(file.path)): found for file, found in matches.by_file.items()}
    for one in sorted(left, key=lambda one: not any(one.file.path in each.names for each in one.earlier)):
        file, digest = one.file, one.content.digest
        original = next(filter(None, map(originals.get, one.digests)), None)
        own = [each for each in one.earlier if file.path in each.names and not each.content.is_partial]
        if namesake := digest and namesakes.get((digest, stem(file.path))):
            matches.join(file, namesake)
        elif original and (not has_ids or has_ids(file)):
            if isinstance(original, Found):
                matches.join(file, original)
            else:
                matches.take(file, original, replace(one.content, format=original.content.format))
        elif earlier := [each for each in one.earlier if matches.is_free(each, file)]:
            start = max(earlier, key=lambda each: (file.path in each.names, each.content.size))
            matches.take(file, start, one.content, grown=True)
            originals.pop(start.content.digest, None)
        elif own and has_ids and has_ids(file):
            start = max(own, key=lambda each: each.content.size)
            matches.join(file, Found([], one.content, start, grown=True, is_branch=True))
        else:
            matches.join(file, Found([], one.content))
        if digest:
            originals[digest] = namesakes[digest, stem(file.path)] = matches.by_file[file]
