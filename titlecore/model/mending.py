"""Counts again what has been damaged in a model's raw counts. Nothing is published on top of damage."""

from collections import defaultdict
from dataclasses import replace

from titlecore.corpus.splits import Slice
from titlecore.errors import ModelError
from titlecore.model.changes import Addition, Changes
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS, MIXED, SAMPLES, SECOND, Source, entries
from titlecore.tables import first_few


def count_again(changes: Changes, faults: dict[str, str], signatures: Signatures, folder: str) -> None:
    """Makes additions of the sources that have counts in the damaged files. Raises if their input is gone."""
    packs = {name.rpartition(".")[0] for name in faults}

    def is_hit(source: Source, *layers: str) -> bool:
        return any(pack in packs for pack, _ in entries([source], *layers))

    for addition in changes.additions:
        if addition.base and is_hit(addition.base, COUNTS, SAMPLES, SECOND):
            addition.read_whole()
    alike = defaultdict(list)
    for source in changes.kept:
        alike[source.identity].append(source)
    changes.kept, gone = [], []
    for group in alike.values():
        first = group[0]
        if not is_hit(first, COUNTS, SAMPLES, SECOND):
            changes.kept += group
        elif file := next(filter(None, map(signatures.file_of, group)), None):
            files = [file, *(each.file for each in group if each.path != file.path)]
            unhashed = replace(first.content, digest="")
            changes.additions.append(Addition(Slice.whole(file, first.role), unhashed, files, first.reading))
            changes.tell("counted again", file.path)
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
