"""Puts the receipts and entries of a part's many files away in a group, and takes them out again."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from titlecore import run_file
from titlecore.corpus import accounts, groups
from titlecore.corpus.groups import GroupFile, Member
from titlecore.corpus.listing import STATE_FOLDER
from titlecore.corpus.split_reader import Receipt
from titlecore.results import closing
from titlecore.results.folder import DamagedState, OutputFolder
from titlecore.results.ledger import Entry, Group, Ledger, Part
from titlecore.storage import FileSystem, from_json, join, to_json

_FILE = re.compile(r"group-(?:copy-)?([0-9a-f]{64})\.npz")
_TRUNCATED_NAMED = 10


def read(group: Group, folder: OutputFolder, *, mend: bool = False) -> GroupFile:
    state = join(folder.path, STATE_FOLDER)
    if not (found := groups.read(group.checksum, state, folder.files, mend=mend)):
        path = join(state, groups.file_names(group.checksum)[0])
        raise DamagedState(f"{path} is missing or damaged, and so is its copy")
    return found


def members(entry: Entry, files: FileSystem) -> list[Member]:
    """An entry knows only whether all of its files are gone."""
    return [
        Member(
            path, signature, entry.content, entry.is_gone or (len(entry.names) > 1 and not files.info(path))
        )
        for path, signature in (entry.names or {"": ""}).items()
    ]


def has_settled(entry: Entry) -> bool:
    """Whether a job would leave it alone, for as long as its files stay as they are."""
    return all(entry.names.values()) and entry.content.head is not None


def put_away(book: Ledger, parts: Iterable[Part], folder: OutputFolder) -> None:
    """Makes a group for each of these parts that is sound, and has the only receipts of enough entries."""
    uses = Counter(each.slice.reading for part in book.parts for each in part.receipts)
    uses.update(each.key for entry in book.entries for each in entry.readings)
    simple = {
        entry.id: entry
        for entry in book.entries
        if len(entry.readings) == 1 and uses[entry.id] == 2 and has_settled(entry)
    }
    unfinished = {each.part.name for each in closing.revisions(book) if each.changes_slices}
    hidden: set[Entry] = set()
    for part in parts:
        own = [(simple[each.slice.reading], each) for each in part.receipts if each.slice.reading in simple]
        if len(own) >= groups.FEWEST_MEMBERS and not part.damage and part.name not in unfinished:
            _put_away(book, part, own, folder)
            hidden.update(entry for entry, _ in own)
    book.entries = [entry for entry in book.entries if entry not in hidden]


def _put_away(book: Ledger, part: Part, own: list[tuple[Entry, Receipt]], folder: OutputFolder) -> None:
    entries, keys = [entry for entry, _ in own], {entry.id for entry, _ in own}
    key_lists = [[key for key in each if key in keys] for each in (book.unjudged, book.failed)]
    files = sorted((item_of(entry, [receipt]) for entry, receipt in own), key=lambda file: file["path"])
    texts = {
        "records": to_json({"receipts": part.receipts, "entries": entries, "keys": key_lists}),
        "files": run_file.items_text(files),
    }
    named = [member for entry in entries for member in members(entry, folder.files)]
    part.group = Group(
        checksum=groups.write(named, texts, join(folder.path, STATE_FOLDER), folder.files),
        home=book.home,
        first=files[0]["path"],
        counters=dict(accounts.total(receipt for _, receipt in own)),
        files=len(files),
        gone=sum(entry.is_gone for entry in entries),
        copies=len(named) - len(entries),
        truncated=[file["path"] for file in files if file["truncated"]][:_TRUNCATED_NAMED],
    )
    part.receipts = [each for each in part.receipts if each.slice.reading not in keys]
    for listed, alias, found in zip((book.unjudged, book.failed), part.group.aliases, key_lists, strict=True):
        listed[:] = [key for key in listed if key not in keys] + [alias] * bool(found)


def item_of(entry: Entry | None, receipts: list[Receipt]) -> dict:
    """For `files` in `run.json`. It has the name that the file has now, which its rows' `source` may not."""
    file = accounts.of_file(receipts)
    if entry and entry.names:
        (file["path"], signature), *copies = entry.names.items()
        file["bytes"] = int(signature.partition(":")[0] or file["bytes"])
        if copies:
            file["copies"] = [path for path, _ in copies]
    return file


def take_out(book: Ledger, part: Part, folder: OutputFolder) -> list[Entry]:
    """Opens the part's group, if it has one. Returns its entries, which the ledger has again."""
    if not (group := part.group):
        return []
    stored = from_json(read(group, folder).text("records"))
    part.receipts, part.group = list(map(Receipt.from_json, stored["receipts"])), None
    book.entries += (entries := list(map(Entry.from_json, stored["entries"])))
    for listed in (book.unjudged, book.failed):
        for alias, keys in zip(group.aliases, stored["keys"], strict=True):
            if alias in listed:
                listed.remove(alias)
                listed += keys
    return entries


def inputs(part: Part, folder: OutputFolder) -> Iterator[str]:
    yield from (each.slice.path for each in part.receipts)
    yield from filter(None, read(part.group, folder).paths) if part.group else ()


def tidy(book: Ledger, folder: OutputFolder) -> None:
    """Deletes the groups that the ledger, which must have been saved, no longer has."""
    needed = {part.group.checksum for part in book.parts if part.group}
    for path in folder.files.children(join(folder.path, STATE_FOLDER)):
        if (found := _FILE.fullmatch(os.path.basename(path))) and found[1] not in needed:
            folder.files.delete(path)
