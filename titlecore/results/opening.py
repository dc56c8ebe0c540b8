"""Takes an output folder over from whichever job had it last, however that one ended."""

import contextlib
from collections.abc import Iterator
from typing import Any

from titlecore.corpus.listing import PARTS_LIST
from titlecore.errors import TitlecoreError, UsageError
from titlecore.results import format_1, grouping, ledger, resuming
from titlecore.results.folder import FORMAT_VERSION, SUMMARIES, DamagedState, OutputFolder
from titlecore.results.ledger import Ledger, Part
from titlecore.storage import join


@contextlib.contextmanager
def writing(folder: OutputFolder, job: dict[str, Any], *, overwrite: bool) -> Iterator[Ledger]:
    """Holds the folder for `job`, which is all that its rows depend on but the inputs.

    The ledger has every split that an earlier job committed. Its groups are closed, and sound.
    """
    job = {"format_version": FORMAT_VERSION, **job}
    with folder.locked():
        book = _earlier(folder, overwrite)
        has_results = book and (book.parts or book.entries or folder.has_ended)
        if overwrite or not book or (book.job != job and not has_results):
            book = _emptied(folder, job, book)
        elif differences := [name for name in job if book.job.get(name) != job[name]]:
            raise UsageError(
                f"{folder.path} holds results made with other settings ({', '.join(differences)}), which are "
                "never mixed. Pass --overwrite to replace them, or choose another folder"
            )
        ledger.save(book, folder)
        if _marker(folder) != job:
            folder.files.write_json(folder.state("job.json"), job, indent=True)
        format_1.remove_state(folder)
        folder.begin()
        abandoned = {"", *book.retired, *book.discarded} - {*book.aside} - folder.named_by_the_last_run()
        folder.delete(path for path, _, name in folder.contents() if name in abandoned)
        yield book


def read_ledger(folder: OutputFolder) -> Ledger | None:
    """The ledger, of either format, with its groups open and the splits committed since it was saved."""
    if book := _read(folder):
        open_groups(book, folder)
    return book


def open_groups(book: Ledger, folder: OutputFolder) -> None:
    for part in book.parts:
        home = part.group.home if part.group else book.home
        entries = grouping.take_out(book, part, folder)
        if home != book.home:  # A job was stopped after the folder had moved.
            resuming.relocate(entries, book.entries, (), (), home, folder)


def _read(folder: OutputFolder) -> Ledger | None:
    marker = _marker(folder)
    if book := ledger.load(folder):
        take_commits(book, folder)
        return book
    if marker and marker["format_version"] == 1:
        return format_1.ledger_of(folder, marker)
    if any(kind == "part" for _, kind, _ in folder.contents()):
        raise DamagedState(f"{folder.state('ledger.jsonl' if marker else 'job.json')} is missing or damaged")
    return None


def take_commits(book: Ledger, folder: OutputFolder) -> list[str]:
    """Enters the planned parts that have been committed. Returns the names of the rest, which it retires."""
    parts = {name: Part.committed(folder.manifest(name), folder) for name in book.planned}
    book.parts += filter(None, parts.values())
    book.retired += (missing := [name for name, part in parts.items() if not part])
    book.planned = []
    return missing


def _earlier(folder: OutputFolder, overwrite: bool) -> Ledger | None:
    try:
        book = _read(folder)
        for part in book.parts if book and not overwrite else ():
            if part.group:
                grouping.read(part.group, folder, mend=True)
        return book
    except TitlecoreError as error:
        if overwrite:
            return None
        if not isinstance(error, DamagedState):
            raise
        raise DamagedState(
            f"{error}, so nothing says which inputs the parts hold. They have been left as they are. Restore "
            "the file from a backup, or choose another folder, or pass --overwrite to start again"
        ) from None


def _marker(folder: OutputFolder) -> dict[str, Any] | None:
    with contextlib.suppress(DamagedState):  # The ledger has the same facts.
        return folder.job()
    return None


def _emptied(folder: OutputFolder, job: dict[str, Any], old: Ledger | None) -> Ledger:
    """The files themselves go once the new ledger is saved."""
    folder.delete(join(folder.path, name) for name in SUMMARIES)
    folder.delete(map(folder.state, ("last-run.json", PARTS_LIST)))
    names = sorted({name for _, _, name in folder.contents() if name})
    return Ledger(job, retired=old.retired if old else [], discarded=names)
