"""A model directory on disk. Data files never change, and a version exists once its manifest does."""

import contextlib
import hashlib
import io
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import orjson

from titlecore import locks, run_file
from titlecore.arrays import Arrays, load_arrays, write_arrays
from titlecore.corpus import groups
from titlecore.corpus.listing import MODEL_MARKER, STATE_FOLDER
from titlecore.counts import runs
from titlecore.counts.summing import Shard
from titlecore.errors import ModelError, UsageError
from titlecore.model.state import Group, Source, State, in_order
from titlecore.storage import LOCAL, UNFINISHED_PREFIX, FileSystem, absolute, from_json, is_url, join, to_json

FORMAT_VERSION = 4
_FORMAT_WITH_GROUPS = 5  # Only a version that has groups needs a reader that knows them.
_FORMAT = "titlecore-model"
_ATTEMPTS = 10
_MANIFEST = re.compile(r"(\d+)\.json")
_DATA_FILE = re.compile(r"[a-z-]+-[0-9a-f]{32,64}\.(npy|npz|jsonl?)")
_REJECTS = re.compile(r"rejects-([0-9a-f]{32})\.jsonl")

FaultFinder = Callable[["Store", dict[str, str]], dict[str, str]]  # Does what `Store.faults` does.


@dataclass(frozen=True)
class Version:
    """A manifest. `parts` names the data files of the state, its sources and each set of arrays. A name ends
    in the SHA-256 of its file.

    `model` is the same in all versions of one directory. `trained` says from what the learned parts were
    fitted. `home` is where the directory stood when the paths of the sources were listed.
    """

    model: str
    number: int
    created: str
    command: str
    dictionary: str
    options: dict[str, Any]
    parts: dict[str, str]
    documents: int
    candidates: str | None
    trained: dict[str, Any] | None
    home: str | None = None

    @property
    def files(self) -> dict[str, str]:
        return {name: name.rpartition("-")[2].partition(".")[0] for name in self.parts.values()}


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _seal(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS)).hexdigest()


def sources_text(sources: Iterable[Source]) -> bytes:
    lines = io.BytesIO()
    lines.writelines(to_json(source) + b"\n" for source in sources)
    return lines.getvalue()


def _sources(text: bytes) -> list[Source]:
    return [Source.from_json(from_json(line)) for line in io.BytesIO(text)]


class Store:
    def __init__(self, folder: str | os.PathLike[str], files: FileSystem = LOCAL) -> None:
        self.folder = absolute(os.fspath(folder)).rstrip("/")
        self.files = files
        self.data = join(self.folder, "data")
        self.scratch = join(self.folder, ".scratch")

    def manifest_path(self, number: int) -> str:
        return join(self.folder, "versions", f"{number:06d}.json")

    def numbers(self) -> list[int]:
        names = (os.path.basename(file.path) for file in self.files.walk(join(self.folder, "versions")))
        return sorted(int(found[1]) for name in names if (found := _MANIFEST.fullmatch(name)))

    def exists(self) -> bool:
        return bool(self.files.info(join(self.folder, MODEL_MARKER)) or self.numbers())

    def home(self, version: Version) -> str | None:
        """Format 1 has it only in `run.json`."""
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            return version.home or str(
                run_file.field(join(self.folder, "run.json"), "model", self.files)["path"]
            )
        return None

    def latest(self) -> Version | None:
        return self.version() if self.numbers() else None

    def version(self, number: int | None = None) -> Version:
        numbers = self.numbers()
        if not numbers:
            raise UsageError(
                f"no model at {self.folder}; make one with `titlecore count` or `titlecore train`"
            )
        if number is not None and number not in numbers:
            held = ", ".join(map(str, numbers))
            raise UsageError(f"the model {self.folder} has no version {number}; it has {held}")
        path = self.manifest_path(number or numbers[-1])
        try:
            manifest = dict(self.files.read_json(path))
            if (found := manifest["format_version"]) > _FORMAT_WITH_GROUPS:
                raise ModelError(
                    f"{path} has model format {found}, newer than this titlecore reads "
                    f"({_FORMAT_WITH_GROUPS}); upgrade titlecore"
                )
            if manifest.pop("checksum") != _seal(manifest):
                raise ValueError("its checksum is wrong")
            del manifest["format"], manifest["format_version"]
            version = Version(**manifest)
            self._check_names(version.parts.values())
            if missing := {"segmenter", "sources", "state"} - version.parts.keys():
                raise ValueError(f"it lacks the part {min(missing)!r}; count into a new folder")
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged: {error}") from error
        return version

    @contextlib.contextmanager
    def using(self, number: int | None = None) -> Iterator[Version]:
        """The newest version, or that of `number`. No update prunes it while this lasts."""
        with contextlib.ExitStack() as exits:
            for attempts_left in reversed(range(_ATTEMPTS)):
                try:
                    version = self.version(number)
                    exits.enter_context(locks.in_use(self.manifest_path(version.number)))
                    break
                except FileNotFoundError:  # An update has just pruned it, so there is a newer one.
                    if not attempts_left:
                        raise
            yield version

    def state(self, version: Version | None) -> State:
        """With every source, however many there are."""
        return self.opened(self.grouped_state(version))

    def grouped_state(self, version: Version | None) -> State:
        if version is None:
            return State()
        return replace(self.counts(version), sources=_sources(self._read(version, "sources")))

    def opened(self, state: State) -> State:
        """The same state without groups."""
        grouped = (source for group in state.groups for source in self.sources_in(group))
        return replace(state, sources=in_order([*state.sources, *grouped]), groups=[])

    def sources_in(self, group: Group) -> list[Source]:
        return _sources(self.group(group).text("sources"))

    def group(self, group: Group, *, mend: bool = False) -> groups.GroupFile:
        if not (found := groups.read(group.checksum, self.data, self.files, mend=mend)):
            path = join(self.data, groups.file_names(group.checksum)[0])
            raise self._damaged(f"{path} is missing or damaged, and so is its copy")
        return found

    def counts(self, version: Version) -> State:
        """The state without its sources, which may be very many."""
        stored = from_json(self._read(version, "state"))
        totals = {name: [Shard(**shard) for shard in shards] for name, shards in stored["totals"].items()}
        state = State([], totals, stored["checksums"], [Group(**each) for each in stored.get("groups", ())])
        self._check_names(state.files)
        return state

    def _read(self, version: Version, part: str) -> bytes:
        name = version.parts[part]
        self.verify({name: version.files[name]})
        with self.files.open(join(self.data, name)) as stream:
            return stream.read()

    def arrays(self, version: Version, part: str) -> Arrays:
        return load_arrays(join(self.data, version.parts[part]), self.files) if part in version.parts else {}

    def put_arrays(self, part: str, arrays: Arrays) -> str:
        buffer = io.BytesIO()
        write_arrays(buffer, arrays)
        return self._put(part, "npz", buffer.getbuffer())

    def put_state(self, state: State) -> dict[str, str]:
        """Returns the parts that hold it."""
        counts = {"totals": state.totals, "checksums": state.checksums}
        return {
            "sources": self._put("sources", "jsonl", sources_text(state.sources)),
            "state": self._put(
                "state", "json", to_json({**counts, "groups": state.groups} if state.groups else counts)
            ),
        }

    def _put(self, part: str, extension: str, data: bytes | memoryview) -> str:
        checksum = hashlib.sha256(data).hexdigest()
        name = f"{part}-{checksum}.{extension}"
        if self.fault(name, checksum):
            with self.files.create(join(self.data, name)) as stream:
                stream.write(data)
        return name

    def fault(self, name: str, checksum: str) -> str | None:
        """What is wrong with a data file, if anything."""
        path = join(self.data, name)
        if not (found := self.files.info(path)):
            return f"{path} is missing"
        with self.files.open(path) as stream:
            rows = (found.size - runs.HEADER_BYTES) // runs.ROW_BYTES
            sound = not name.endswith(".npy") or stream.read(runs.HEADER_BYTES) == runs.header(rows)
            content = hashlib.sha256()
            while block := stream.read(1 << 20):
                content.update(block)
        return None if sound and content.hexdigest() == checksum else f"{path} does not match its checksum"

    def faults(self, checksums: dict[str, str]) -> dict[str, str]:
        """By name, what is wrong with each of these data files that is not sound."""
        return {name: fault for name, checksum in checksums.items() if (fault := self.fault(name, checksum))}

    def verify(self, checksums: dict[str, str], find: FaultFinder = faults) -> None:
        for fault in find(self, checksums).values():
            raise self._damaged(fault)

    def _damaged(self, fault: str) -> ModelError:
        return ModelError(
            f"the model {self.folder} is damaged: {fault}. Restore that file, or go back to an "
            "earlier version with `titlecore rollback`"
        )

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if not _DATA_FILE.fullmatch(name):
                raise ModelError(f"the model {self.folder} is damaged: {name!r} is no data file's name")

    def claim(self) -> None:
        """Marks the directory as a model's, unless it holds something else."""
        if not is_url(self.folder) and os.path.isfile(self.folder):
            raise UsageError(f"the model {self.folder} is a file, and must be a folder")
        if not self.exists():
            ours = [self.data, self.scratch, join(self.folder, "versions"), join(self.folder, STATE_FOLDER)]
            if self.files.info(join(self.folder, "run.json")) or any(map(self.files.walk, ours)):
                raise UsageError(
                    f"{self.folder} holds other files than a model's; give the model its own folder"
                )
            self.files.write_json(join(self.folder, MODEL_MARKER), {"format": _FORMAT})

    @contextlib.contextmanager
    def updating(self) -> Iterator[None]:
        """Keeps other writers out. Every version is published inside this."""
        self.claim()
        with locks.sole_writer(join(self.folder, ".lock"), f"the model {self.folder}"):
            self.files.delete_folder(self.scratch)
            try:
                yield
            finally:
                with contextlib.suppress(OSError):
                    self.files.delete_folder(self.scratch)

    def format_of(self, version: Version) -> int:
        """That in which this release stores it."""
        return _FORMAT_WITH_GROUPS if self.counts(version).groups else FORMAT_VERSION

    def publish(self, version: Version, keep: int) -> Version:
        """Makes `version` the newest, under the next number, and drops all but the last `keep` versions."""
        version = replace(version, number=max(self.numbers(), default=0) + 1, created=now())
        manifest = {"format": _FORMAT, "format_version": self.format_of(version), **asdict(version)}
        sealed = {**manifest, "checksum": _seal(manifest)}
        self.files.write_json(self.manifest_path(version.number), sealed, indent=True)
        for number in self.numbers()[:-keep]:
            locks.delete_unless_in_use(self.manifest_path(number), self.files)
        self._sweep()
        return version

    def data_files(self) -> list[str]:
        return [os.path.basename(file.path) for file in self.files.walk(self.data)]

    def _sweep(self) -> None:
        """Deletes the files of ours that no version needs."""
        needed: set[str] = set()
        try:
            for version in map(self.version, self.numbers()):
                needed.update(version.files, self.counts(version).files)
        except ModelError:
            return  # What a damaged version needs is unknown. It is dropped in its turn.
        for name in self.data_files():
            if name not in needed and (_DATA_FILE.fullmatch(name) or name.startswith(UNFINISHED_PREFIX)):
                self.files.delete(join(self.data, name))
        for path in self.files.children(self.folder):
            name = os.path.basename(path)
            rejects = _REJECTS.fullmatch(name)
            if name.startswith(UNFINISHED_PREFIX) or (rejects and f"counts-{rejects[1]}.json" not in needed):
                self.files.delete(path)
