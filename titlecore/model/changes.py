"""Decides what an update has to read, keep and withdraw."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from titlecore.corpus import growth
from titlecore.corpus.content import Content
from titlecore.corpus.identity import Found, Known, recognise, relocated, stem
from titlecore.corpus.listing import covers, retired_parts
from titlecore.corpus.splits import Slice
from titlecore.corpus.waves import Wave
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions, stored_options
from titlecore.model.signatures import Signatures
from titlecore.model.state import BATCH, Source
from titlecore.storage import FileInfo, FileSystem, absolute


@dataclass
class Addition:
    """A content to count, which all of `files` hold. With a `base`, `slice` is what was appended to that.

    A batch of documents has a name where a file has a path, and lies in the `spooled` files for a while.
    """

    slice: Slice
    content: Content
    files: list[FileInfo]
    reading: dict[str, Any]
    base: Source | None = None
    spooled: list[Slice] | None = None

    @property
    def slices(self) -> list[Slice]:
        """What there is to read."""
        return [self.slice] if self.spooled is None else self.spooled

    @property
    def options(self) -> ReadOptions:
        return stored_options(self.reading)

    def read_whole(self) -> None:
        self.slice, self.base = Slice.whole(self.slice.file, self.slice.role), None


@dataclass
class Changes:
    """`kept` need no reading. `told` has the paths for the closing summary, by what became of them."""

    kept: list[Source] = field(default_factory=list)
    additions: list[Addition] = field(default_factory=list)
    told: dict[str, list[str]] = field(default_factory=dict)

    @property
    def counted(self) -> list[Source]:
        """The sources whose counts stay in the totals."""
        return [*self.kept, *(each.base for each in self.additions if each.base)]

    def tell(self, what: str, path: str) -> None:
        self.told.setdefault(what, []).append(path)


@dataclass(frozen=True)
class Request:
    """By role: the names that the user gave, the files that those list, and the read options that are set.

    `kinds` has, by path, the kinds that whole catalogues are given. With a `wave`, `listed` has only its
    files.
    """

    named: Mapping[str, Sequence[str]]
    listed: Mapping[str, Sequence[FileInfo]]
    reading: Mapping[str, dict[str, Any]]
    forget: Sequence[str] = ()
    append: bool = False
    full: bool = False
    batch: Addition | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    wave: Wave | None = None

    def forgets(self, path: str) -> bool:
        return bool(self.forget and self.names_that_forget(path))

    def names_that_forget(self, path: str) -> list[str]:
        return [name for name in self.forget if name == path or covers(name, path)]


def check_forgotten(request: Request, paths: Iterable[str]) -> None:
    """Raises unless each name to forget takes in one of the paths."""
    found = {name for path in paths for name in request.names_that_forget(path)}
    for name in request.forget:
        if name not in found:
            raise UsageError(f"--forget {name}: the model has no such source; `titlecore inspect` lists them")


def find_changes(
    sources: Sequence[Source],
    request: Request,
    homes: tuple[str | None, str],
    signatures: Signatures,
    files: FileSystem,
) -> Changes:
    """`homes` are where the model stood when it listed `sources`, and where it stands now."""
    listed = {file.path for found in request.listed.values() for file in found}
    named = [name for names in (*request.named.values(), request.forget) for name in names]
    new = relocated((each.path for each in sources if each.format != BATCH), listed, named, homes, files)
    sources = [replace(each, path=new[each.path]) if each.path in new else each for each in sources]
    if not request.wave:
        check_forgotten(request, (source.path for source in sources))
    changes = Changes()
    # A name stands for one content, so a file replaces a batch of its name, and a batch replaces a file.
    batches = [each for each in sources if each.format == BATCH and each.path not in listed]
    _enter_batches(changes, batches, request)
    taken = request.batch and request.batch.slice.path
    sources = [each for each in sources if each.format != BATCH and each.path != taken]
    for role in dict.fromkeys([*request.listed, *(source.role for source in sources)]):
        own = {source.path: source for source in sources if source.role == role}
        wanted = [file for file in request.listed.get(role, ()) if not request.forgets(file.path)]
        if role == "text":
            # A file that lies among the corpus may have been named as a catalogue before.
            catalogues = {source.path for source in sources if source.role == "catalogue"}
            catalogues -= {*map(absolute, request.named.get(role, ())), *own}
            wanted = [file for file in wanted if file.path not in catalogues]
        for reading, group in _by_reading(role, wanted, own, request):
            _enter_listed(changes, role, group, own, reading, signatures, files, request.wave)
        _enter_unlisted(changes, role, list(own.values()), request, files)
    return changes


def _enter_batches(changes: Changes, known: list[Source], request: Request) -> None:
    """A batch stays until it is forgotten, or another is counted under its name."""
    batch = request.batch
    for source in known:
        if request.forgets(source.path):
            changes.tell("forgotten", source.path)
        elif not batch or source.path != batch.slice.path:
            changes.kept.append(source)
    if batch and (same := next((each for each in known if each.digest == batch.content.digest), None)):
        changes.kept.append(same.held_by(batch.files[0], batch.content))
    elif batch:
        changes.additions.append(batch)


def _by_reading(
    role: str, listed: list[FileInfo], own: Mapping[str, Source], request: Request
) -> list[tuple[dict[str, Any], list[FileInfo]]]:
    """A catalogue that is given another kind is counted again. Any other change of options needs `--full`."""
    reading, groups = request.reading.get(role, {}), defaultdict(list)
    for file in listed:
        if file.path in own and not request.full:
            earlier = {name: value for name, value in own[file.path].reading.items() if name != "kind"}
            if earlier != reading:
                raise UsageError(_other_reading(file.path, earlier, reading))
        groups[request.kinds.get(file.path) if role == "catalogue" else None].append(file)
    return [({**reading, "kind": kind} if kind else reading, group) for kind, group in groups.items()]


def _enter_listed(
    changes: Changes,
    role: str,
    listed: list[FileInfo],
    own: dict[str, Source],
    reading: dict[str, Any],
    signatures: Signatures,
    files: FileSystem,
    wave: Wave | None,
) -> None:
    """Takes out of `own` the sources that these files stand for."""
    alike = defaultdict(list)
    for earlier in own.values():
        if earlier.reading == reading:
            alike[earlier.digest].append(earlier)
    known = {
        Known(group[0].content, {each.path: signatures.of(each) for each in group}): group[0]
        for group in alike.values()
    }
    found = recognise(list(known), listed, files, heads=wave.heads if wave else None)
    for each in found:
        source = known[each.known] if each.known else None
        for number, file in enumerate(each.files):
            if what := _what_became_of(file, each, number, own):
                changes.tell(what, file.path)
        if source and not each.grown:
            changes.kept += (signatures.note(source.held_by(file, each.content)) for file in each.files)
            continue
        part = Slice.whole(each.files[0], role)
        if source:
            part = growth.tail(part, source.content, source.counters, stored_options(reading), files)
        base = source if part.start or part.before else None
        changes.additions.append(Addition(part, each.content, each.files, reading, base))
    for each in found:
        for path in [*each.moved_from, *(file.path for file in each.files)]:
            own.pop(path, None)
    # A file may have been changed and compressed, or unpacked, at once.
    stems = {stem(file.path) for each in found if not each.known for file in each.files}
    for path in [path for path in own if stem(path) in stems and not files.info(path)]:
        changes.tell("withdrawn", own.pop(path).path)


def _what_became_of(file: FileInfo, found: Found, number: int, own: Mapping[str, Source]) -> str | None:
    if found.known and not found.grown:
        return None if file.path in found.known.names else "moved or copied"
    if number:
        return "moved or copied"
    if found.known and not found.known.content.is_partial:
        return "grown"
    return "changed" if file.path in own else "new"


def _enter_unlisted(
    changes: Changes, role: str, sources: list[Source], request: Request, files: FileSystem
) -> None:
    listed = [file.path for file in request.listed.get(role, ())]
    listed += request.wave.witnesses if request.wave and role == "text" else ()
    retired = retired_parts((source.path for source in sources), listed, files)
    # A watched folder may be empty, as when its disk is not mounted. That withdraws nothing.
    named = request.named.get(role, ()) if sources and not request.append else ()
    named = [name for name in named if any(covers(name, path) for path in listed)]
    for source in sources:
        path = source.path
        if request.forgets(path):
            changes.tell("forgotten", path)
        elif path in retired or (any(covers(name, path) for name in named) and not files.info(path)):
            changes.tell("withdrawn", path)
        else:
            changes.kept.append(source)


def _other_reading(path: str, earlier: dict[str, Any], reading: dict[str, Any]) -> str:
    def flags(options: dict[str, Any]) -> str:
        typed = {
            name: ",".join(value) if isinstance(value, list) else value for name, value in options.items()
        }
        return (
            " ".join(f"--{name.replace('_', '-')} {value}" for name, value in typed.items())
            or "no read options"
        )

    return (
        f"{path} was counted with {flags(earlier)}, and this run has {flags(reading)}, so the "
        "counts would not agree. Pass the same options, or add --full to count it again"
    )
