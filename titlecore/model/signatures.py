"""Spares an update from hashing again what an earlier one found sound. Losing this costs only time."""

import contextlib
from collections.abc import Iterable

from titlecore.corpus.content import holds
from titlecore.model.packs import Listing
from titlecore.model.state import Source
from titlecore.model.store import FaultFinder, Store
from titlecore.storage import FileInfo, join


class Signatures:
    """For inputs and data files: the signature that each had when it last matched its digest or checksum."""

    def __init__(self, store: Store) -> None:
        self._store, self._path = store, join(store.folder, ".signatures.json")
        self._before: dict[str, str] = {}
        self._now: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._before = dict(store.files.read_json(self._path))

    def of(self, source: Source) -> str:
        """It is newer than the source's own where the file was only touched, which publishes no version."""
        return self._before.get(_key(source), source.file.signature)

    def note(self, source: Source) -> Source:
        self._now[_key(source)] = source.file.signature
        return source

    def file_of(self, source: Source) -> FileInfo | None:
        """The source's file, if it still holds what was counted."""
        file = self._store.files.info(source.path)
        if not file or file.signature in (source.file.signature, self.of(source)):
            return file
        return file if holds(file, source.content, self._store.files) else None

    def faults(self, checksums: dict[str, str], find: FaultFinder, *, read_all: bool) -> dict[str, str]:
        """What is wrong with each of these data files that is not sound."""
        store = self._store
        files = {file.path: file.signature for file in store.files.walk(store.data)}
        now = {name: files.get(join(store.data, name), "") for name in checksums}
        due = [name for name in checksums if read_all or self._before.get(name) != now[name]]
        faults = find(store, {name: checksums[name] for name in due})
        self._now |= {name: signature for name, signature in now.items() if name not in faults}
        return faults

    def add_written(self, packs: Iterable[Listing]) -> None:
        """Saves, beside all the others, the signatures of packs that were hashed as they were written."""
        self._now = self._before | {name: each for pack in packs for name, each in pack.signatures.items()}
        self.save()

    def save(self) -> None:
        if self._now != self._before:
            self._store.files.write_json(self._path, self._now, sync=False)


def _key(source: Source) -> str:
    return f"{source.digest} {source.path}"
