"""Decides what becomes of each part once a job has read all that it had to, and enters that in the ledger."""

import itertools
from collections.abc import Sequence

import numpy as np

from titlecore.corpus.split_reader import Receipt
from titlecore.kernels.jit import Array
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import ALTERED, MISSING, UNREADABLE, Ledger, Part
from titlecore.results.revising import Revision
from titlecore.tables import first_few


def revisions(book: Ledger) -> list[Revision]:
    """One for each part. A slice stays if its reading counts, and it has not been made again."""
    readings = book.readings
    best = {id(receipt) for found in book.receipts().values() for receipt in found}
    made = []
    for part in book.parts:
        keep, cuts = [], {}
        for position, receipt in enumerate(part.receipts):
            each, reading = receipt.slice, readings.get(receipt.slice.reading)
            stays = bool(reading) and id(receipt) in best
            if stays and reading and reading.cut is not None:
                if receipt.is_a_range and each.start >= reading.cut:
                    stays = False
                elif (each.end > reading.cut) if receipt.is_a_range else receipt.rejected:
                    cuts[position] = reading.cut
            keep.append(stays)
        made.append(Revision(part, keep, cuts))
    return made


def rows_replaced(book: Ledger, found: Sequence[Revision]) -> int:
    """How many published rows of these parts no longer count."""
    readings, published = book.readings, set(book.published)
    receipts = (
        each for revision in found if revision.part.name in published for each in revision.part.receipts
    )
    return sum(each.counters["documents"] for each in receipts if each.slice.reading not in readings)


def without_loss(found: Sequence[Revision]) -> list[Revision]:
    """Those that need not wait for the end of the job, when it is known what damage has been made good."""
    return [each for each in found if each.changes_slices and not (each.part.damage and any(each.keep))]


def enter_early(book: Ledger, done: Sequence[Revision], revised: dict[str, Part]) -> None:
    """As `enter`, for all the revisions that are `without_loss`, in the middle of a job."""
    new = {each.part.name: revised.get(each.part.name) for each in done}
    book.parts = [*filter(None, (new.get(part.name, part) for part in book.parts))]
    book.retired, book.planned = [*book.retired, *new], []
    _forget_cuts(book, {each.slice.reading for part in book.parts if part.damage for each in part.receipts})


def _forget_cuts(book: Ledger, uncut: set[str]) -> None:
    for key, reading in book.readings.items():
        reading.cut = reading.cut if key in uncut else None


def is_as_published(book: Ledger, found: Sequence[Revision]) -> bool:
    """Whether the rows are the very ones that the last job left."""
    names = [each.part.name for each in found if not each.changes_slices and not each.part.damage]
    return names == book.published and len(names) == len(found)


def can_be_copied(revision: Revision) -> bool:
    return any(revision.keep) and revision.part.damage not in (UNREADABLE, MISSING)


def put_in_order(found: Sequence[Revision], book: Ledger) -> Array:
    """Gives each revision its `orders`. Returns for each order the number in `found` of its part."""
    ranks = {key: each.rank for key, each in book.readings.items()}
    slices = sorted(
        (ranks.get(receipt.slice.reading, -1), receipt.slice.reading, receipt.slice.start, number, position)
        for number, revision in enumerate(found)
        for position, receipt in enumerate(revision.part.receipts)
    )
    for revision in found:
        revision.orders = [0] * len(revision.keep)
    for order, (*_, number, position) in enumerate(slices):
        found[number].orders[position] = order
    return np.array([each[3] for each in slices], np.int64)


def enter(
    book: Ledger, found: Sequence[Revision], revised: dict[str, Part], folder: OutputFolder
) -> list[str]:
    """`revised` has the new parts by the names of the old. Returns warnings of damage that was known before.

    Damaged rows that could not be made again are never deleted. They stay where they are, or are set aside
    if others in their part have been made again, and would otherwise stand twice. The ledger keeps what is
    missing, for the day when the input or the part comes back.
    """
    book.parts, warnings = [], _unprotected(found)
    for revision in found:
        old, path = revision.part, folder.part(revision.part.name)
        staying = list(itertools.compress(old.receipts, revision.keep))
        new = revised.get(old.name, old)
        if new is old and not all(revision.keep):
            name = folder.new_name(folder.number(old.name))
            new = Part(name, staying, signatures={"rows": ""}, damage=MISSING, is_reported=old.is_reported)
        if new is not old:
            book.retired.append(old.name)
        if not staying and not old.group:
            continue
        book.parts.append(new)
        if old.damage and not (old.damage == MISSING and old.is_reported):
            is_aside = new is not old and old.damage != MISSING
            book.aside += [old.name] * is_aside
            loss = _loss(old, path, staying, folder.aside(path) if is_aside else None)
            (warnings if old.is_reported else book.losses).append(loss)
            new.is_reported = True
    uncut = {
        each.part.receipts[i].slice.reading for each in found if not can_be_copied(each) for i in each.cuts
    }
    _forget_cuts(book, uncut)
    book.parts.sort(key=lambda part: folder.number(part.name))
    book.planned, book.published = [], [part.name for part in book.parts]
    return warnings


def _loss(part: Part, path: str, receipts: list[Receipt], aside: str | None) -> str:
    state = {ALTERED: "has been altered", UNREADABLE: "is damaged", MISSING: "is missing"}[str(part.damage)]
    kept = "" if part.damage == MISSING else f". It is kept {f'as {aside}' if aside else 'as it is'}"
    return f"{path} {state}, and cannot be made again without {_inputs(receipts)}{kept}"


def _unprotected(found: Sequence[Revision]) -> list[str]:
    """Format 1 did not keep the duplicates that it dropped, and the file that keeps them may be lost."""
    if not any(each.part.damage or not all(each.keep) for each in found):
        return []
    receipts = [
        receipt
        for each in found
        for position, receipt in enumerate(each.part.receipts)
        if each.keep[position] and not each.part.damage and not each.part.is_sound(position)
    ]
    message = (
        "duplicates that were dropped from {} cannot be brought back, and their first copies may be gone"
    )
    return [message.format(_inputs(receipts))] if receipts else []


def _inputs(receipts: list[Receipt]) -> str:
    return first_few(sorted({each.slice.path for each in receipts}))


def set_aside(book: Ledger, folder: OutputFolder) -> list[str]:
    """Moves the parts that must neither count nor be deleted. Returns a warning for each that the ledger
    never knew, as happens when an older backup of it is restored.
    """
    accounted, warnings = {*book.published, *book.retired, *book.discarded} - {*book.aside}, []
    for path, kind, name in list(folder.contents()):
        if kind == "part" and name not in accounted:
            folder.files.move(path, folder.aside(path))
            if name not in book.aside:
                warnings.append(f"{path} is not in the folder's ledger, and is now {folder.aside(path)}")
    return warnings
