"""Counts again what is damaged or outdated in a model's raw counts. Nothing is published on top of damage."""

from dataclasses import replace

from titlecore.corpus.splits import Slice
from titlecore.errors import ModelError
from titlecore.model.changes import Addition, Changes
from titlecore.model.grouping import by_content
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS, EDITION, MIXED, SAMPLES, SECOND, Source, entries
from titlecore.tables import first_few


def count_again(changes: Changes, faults: dict[str, str], signatures: Signatures, folder: str) -> None:
    """Makes additions of the sources that have counts in the damaged files. Raises if their input is gone."""
    packs = {name.rpartition(".")[0] for name in faults}

    def is_hit(source: Source, *layers: str) -> bool:
        return any(pack in packs for pack, _ in entries([source], *layers))

    for addition in changes.additions:
        if addition.base and is_hit(addition.base, COUNTS, SAMPLES, SECOND):
            addition.read_whole()
    gone = []
    for group in _take_kept(changes):
        first = group[0]
        if not is_hit(first, COUNTS, SAMPLES, SECOND):
            changes.kept += group
        elif _add_again(changes, group, signatures):
            continue
        elif is_hit(first, COUNTS, SAMPLES):
            gone.append(first.path)
        else:  # The second pass may always lag.
            changes.kept += (replace(s, entries={**s.entries, SECOND: []}, candidates=MIXED) for s in group)
    if gone:
        raise ModelError(
            f"the model {folder} is damaged: {first_few(list(faults.values()))}. It cannot be mended without "
            f"{first_few(gone)}, and has been left as it is. Restore the damaged file or the input, or pass "
            "--forget with the input, or go back to a sound version with `titlecore rollback --to`"
        )


def renew(changes: Changes, signatures: Signatures) -> None:
    """Makes additions of the sources that an earlier edition counted, if their input is still there."""
    for addition in changes.additions:
        if addition.base and addition.base.edition < EDITION:
            addition.read_whole()
    for group in _take_kept(changes):
        if group[0].edition >= EDITION or not _add_again(changes, group, signatures):
            changes.kept += group


def _take_kept(changes: Changes) -> list[list[Source]]:
    """Takes out the kept sources, in groups of the same content."""
    kept, changes.kept = changes.kept, []
    return by_content(kept)


def _add_again(changes: Changes, group: list[Source], signatures: Signatures) -> bool:
    """Returns whether any file still has the group's content."""
    first, file = group[0], next(filter(None, map(signatures.file_of, group)), None)
    if file:
        files = [file, *(each.file for each in group if each.path != file.path)]
        unhashed = replace(first.content, digest="")
        changes.additions.append(Addition(Slice.whole(file, first.role), unhashed, files, first.reading))
        changes.tell("counted again", file.path)
    return bool(file)
