"""Makes a ledger for an output folder of format 1, which knew its inputs by path and had only manifests."""

import contextlib
import os
from collections import defaultdict
from dataclasses import replace
from typing import Any

from titlecore.corpus.content import PARTIAL, Content
from titlecore.corpus.listing import covers
from titlecore.corpus.outcome import content_read
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice, uncovered
from titlecore.errors import TitlecoreError
from titlecore.results.folder import FORMAT_VERSION, DamagedState, OutputFolder
from titlecore.results.ledger import Entry, Ledger, Part, Reading
from titlecore.results.resuming import reading_key
from titlecore.storage import is_url, real


def ledger_of(folder: OutputFolder, job: dict[str, Any]) -> Ledger:
    """Its parts have no checksums yet. They get them when they are first checked."""
    run: dict[str, Any] = {}
    with contextlib.suppress(TitlecoreError):
        run = folder.run()
    book = Ledger({**job, "format_version": FORMAT_VERSION}, _home(run))
    names = {name for _, _, name in folder.contents() if name}
    manifests = {name: _manifest(path, folder) for path, kind, name in folder.contents() if kind == "split"}
    replaced = {replaces for _, replaces in manifests.values()}
    book.parts = [part for name, (part, _) in manifests.items() if name not in replaced]
    book.published = [part.name for part in book.parts]
    book.retired = sorted(names - {*book.published})
    if job["command"] != "index":
        for name in book.retired:
            if any(name in each["part"] for each in run.get("splits", ())):
                raise DamagedState(f"{folder.manifest(name)} is missing")
    moved_to = _moves(folder)
    by_path = defaultdict(list)
    for receipt in (each for part in book.parts for each in part.receipts):
        by_path[moved_to.get(real(receipt.slice.path), receipt.slice.path)].append(receipt)
    for rank, (path, receipts) in enumerate(by_path.items()):
        book.entries += _entries(path, receipts, rank, bool(run))
    return book


def _manifest(path: str, folder: OutputFolder) -> tuple[Part, str | None]:
    """The part, and the name of the one that it was rewritten from."""
    try:
        stored = folder.files.read_json(path)
        receipts = list(map(Receipt.from_json, stored["receipts"]))
        part = Part(stored["name"], receipts, stored["model_version"], stored["method"])
        part.signatures["rows"] = f"{stored['part_bytes']}:"
        return part, stored["replaces"]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedState(f"{path} is damaged") from error


def _entries(path: str, receipts: list[Receipt], rank: int, has_ended: bool) -> list[Entry]:
    """There is none for a file that a job was stopped in. Its splits serve a job that finds it unchanged."""
    file = receipts[-1].slice.file
    key = reading_key(Slice.whole(replace(file, path=path)), [])
    for receipt in receipts:
        receipt.slice = replace(receipt.slice, reading=key)
    content = content_read(Content(file.size), receipts)
    if uncovered([replace(Slice.whole(file), reading=key)], [each.slice for each in receipts]):
        if not has_ended:
            return []
        content = replace(content, digest=PARTIAL + key)
    return [Entry(content, {path: "" if content.is_partial else file.signature}, [Reading(key, rank)])]


def _moves(folder: OutputFolder) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError, TypeError):  # Content finds a moved file without it.
        return {old: new for new, old in folder.files.read_json(folder.state("moves.json"))}
    return {}


def _home(run: dict[str, Any]) -> str | None:
    """Where the folder stood. A relative `-o` starts from the folder in which the inputs' names fit."""
    options = run.get("options", {})
    if not (output := options.get("output")) or os.path.isabs(output) or is_url(output):
        return output and output.rstrip("/")
    for file in run.get("files", ())[:100]:
        current = file["path"]
        while current != (current := os.path.dirname(current)):
            names = [os.path.join(current, name) for name in options["inputs"] if not os.path.isabs(name)]
            if any(covers(name, file["path"]) for name in names):
                return os.path.normpath(os.path.join(current, output))
    return None


def remove_state(folder: OutputFolder) -> None:
    """For when the ledger has been saved."""
    folder.delete(map(folder.state, ("moves.json", "digests.json")))
