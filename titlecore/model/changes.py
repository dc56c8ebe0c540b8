"""Decides what an update has to read, keep and withdraw."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from titlecore.corpus.digests import Digests
from titlecore.corpus.listing import covers
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.model.state import Source
from titlecore.storage import FileInfo, FileSystem, absolute, real


@dataclass
class Changes:
    """`kept` need no reading. `twins` are files with the content of the slice beside them, which is in
    `to_read`.

    `told` has the paths for the closing summary, by what became of them.
    """

    kept: list[Source] = field(default_factory=list)
    to_read: list[Slice] = field(default_factory=list)
    twins: list[tuple[Slice, Slice]] = field(default_factory=list)
    told: dict[str, list[str]] = field(default_factory=dict)

    def tell(self, what: str, path: str) -> None:
        self.told.setdefault(what, []).append(path)


@dataclass(frozen=True)
class Request:
    """By role: the names that the user gave, the files that those list, and the read options that are set."""

    named: Mapping[str, Sequence[str]]
    listed: Mapping[str, Sequence[FileInfo]]
    reading: Mapping[str, dict[str, Any]]
    forget: Sequence[str] = ()
    append: bool = False
    full: bool = False


def find_changes(sources: Sequence[Source], request: Request, digests: Digests, files: FileSystem) -> Changes:
    changes = Changes()
    known = {(source.role, source.path): source for source in sources}
    for name in request.forget:
        if not any(covers(name, source.path) for source in sources):
            raise UsageError(f"--forget {name}: the model has no such source; `titlecore inspect` lists them")
    _follow_links(known, request)
    catalogues = {key for key in known if key[0] == "catalogue"}
    catalogues -= {("catalogue", absolute(name)) for name in request.named.get("text", ())}
    unknown = []
    for role, listed in request.listed.items():
        for file in listed:
            if any(covers(name, file.path) for name in request.forget):
                continue
            if role == "text" and ("catalogue", file.path) in catalogues and (role, file.path) not in known:
                continue  # It lies among the corpus, and was named as a catalogue before.
            source = known.pop((role, file.path), None)
            if source and source.reading != request.reading[role]:
                if not request.full:
                    raise UsageError(_other_reading(source, request.reading[role]))
            elif source and digests.same(file, source.size, source.stamp, source.digest):
                changes.kept.append(source)
                continue
            unknown.append((Slice.whole(file, role), file, "changed" if source else "new"))

    moved_from = _match_contents(unknown, sources, request, digests, changes)
    for source in known.values():
        named = () if request.append else request.named.get(source.role, ())
        listed = request.listed.get(source.role, ())
        if any(covers(name, source.path) for name in request.forget):
            changes.tell("forgotten", source.path)
        elif files.info(source.path):
            changes.kept.append(source)
        elif source.identity in moved_from:
            continue
        elif any(covers(name, source.path) and _has_files(name, listed) for name in named):
            changes.tell("withdrawn", source.path)
        else:
            changes.kept.append(source)
    return changes


def _has_files(name: str, listed: Sequence[FileInfo]) -> bool:
    """A watched folder may be empty, as when its disk is not mounted. That withdraws nothing."""
    return any(covers(name, file.path) for file in listed)


def _follow_links(known: dict[tuple[str, str], Source], request: Request) -> None:
    """Files a source under the path that this run has for it, where a link gives it two."""
    listed = {(role, file.path) for role, found in request.listed.items() for file in found}
    if others := known.keys() - listed:
        unknown = {(role, real(path)): path for role, path in listed - known.keys()}
        for role, path in sorted(others) if unknown else ():
            if new := unknown.pop((role, real(path)), None):
                known[role, new] = known.pop((role, path))


def _match_contents(
    unknown: list[tuple[Slice, FileInfo, str]],
    sources: Sequence[Source],
    request: Request,
    digests: Digests,
    changes: Changes,
) -> set[tuple[str, str, str]]:
    """Sorts out the files whose content is counted already, and returns the identities that were met again.

    Only a file of the same size as another is hashed here. The workers hash the rest as they read them.
    """
    sizes = Counter([source.size for source in sources] + [file.size for _, file, _ in unknown])
    counted = {(s.role, s.digest): s for s in sources if s.reading == request.reading.get(s.role)}
    first: dict[tuple[str, str], Slice] = {}
    met = set()
    for whole, file, what in unknown:
        content = (whole.role, digests.of(file) if sizes[file.size] > 1 else file.path)
        if source := counted.get(content):
            changes.kept.append(replace(source, path=file.path, stamp=file.stamp))
            met.add(source.identity)
            what = "moved or copied"
        elif content in first:
            changes.twins.append((whole, first[content]))
            what = "moved or copied"
        else:
            first[content] = whole
            changes.to_read.append(whole)
        changes.tell(what, file.path)
    return met


def _other_reading(source: Source, reading: dict[str, Any]) -> str:
    def flags(options: dict[str, Any]) -> str:
        return (
            " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
            or "no read options"
        )

    return (
        f"{source.path} was counted with {flags(source.reading)}, and this run has {flags(reading)}, so the "
        "counts would not agree. Pass the same options, or add --full to count it again"
    )
