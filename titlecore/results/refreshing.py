"""`--refresh`: scores the documents of a stale part again, into a new part with the same slices.

As after a repair, the ledger then has those slices twice, and closing the job takes them out of the old part.
"""

import contextlib
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from titlecore.corpus.split_reader import Receipt, weigh
from titlecore.memory import keep_freed
from titlecore.model.loaded import Scorers
from titlecore.records import Row, weighed_batches
from titlecore.results import closing
from titlecore.results.examples import add_examples
from titlecore.results.ledger import Ledger, Part
from titlecore.results.parts import read_part, write_part
from titlecore.results.rereading import InputLost, Inputs, Place, Rereader
from titlecore.results.revising import Revision, copy_rejects
from titlecore.results.scoring import Portion, Scoring, scored
from titlecore.storage import is_url, join

_OF_READING = ("documents", "characters", "rejected: ", "skipped: ")  # The counters that no model changes.


@dataclass(frozen=True)
class Refresh:
    """`places` has the receipts of `part` to score again, by position. `name` is that of the new part."""

    part: Part
    places: dict[int, Place]
    name: str

    @property
    def documents(self) -> int:
        return sum(self.part.receipts[position].counters["documents"] for position in self.places)


def plan(book: Ledger, stale: Sequence[Part], work: Scoring) -> list[list[Refresh]]:
    """For the slices that still count, and whose input can be found. It reserves the new parts' names.

    Parts that must parse one file from its beginning form a group, so that one worker does so once.
    """
    inputs, names = Inputs(book, work.reading, work.folder.files), {part.name for part in stale}
    groups = defaultdict(list)
    for revision in closing.revisions(book):
        part, places = revision.part, {}
        if part.name not in names or part.damage:
            continue
        for position, receipt in itertools.compress(enumerate(part.receipts), revision.keep):
            with contextlib.suppress(InputLost):
                places[position] = inputs.place(receipt)
        if any(part.receipts[position].counters["documents"] for position in places):
            first = places[min(places)]
            name = book.reserve(work.folder.number(part.name))
            groups[first.file, first.start].append(Refresh(part, places, name))
    return [sorted(each, key=lambda one: one.places[min(one.places)].skipped) for each in groups.values()]


def refresh(group: Iterable[Refresh], work: Scoring, scorers: Scorers) -> Iterator[str]:
    """Commits each new part, and yields its name. There is none if an input proves to have other records."""
    keep_freed()
    reader = Rereader(work.reading, work.folder.files)
    for each in group:
        with contextlib.suppress(InputLost):
            yield _write(each, reader, work, scorers).name


def _write(task: Refresh, reader: Rereader, work: Scoring, scorers: Scorers) -> Part:
    folder, old = work.folder, task.part
    receipts = {position: _as_read(old.receipts[position]) for position in task.places}
    examples: list[Row] = []
    with write_part(folder.part(task.name), work.maker.columns, folder.files) as writer:
        portions = _with_progress(_portions(task, receipts, reader, work), task.name, work)
        for (position, receipt, documents, _), rows in scored(portions, work.maker, scorers):
            work.maker.count(rows, receipt.counters)
            rows = work.maker.with_kept(documents, rows, receipt.fields)
            add_examples(examples, documents, rows, position)
            writer.write(rows)
    keep = [position in receipts for position in range(len(old.receipts))]
    copy_rejects(Revision(old, keep, {}, name=task.name), receipts, folder)
    part = work.new_part(task.name, list(receipts.values()), scorers)
    part.seal("rows", writer.checksum, folder)
    folder.write_examples(task.name, examples)
    part.commit(folder.manifest(task.name), folder)
    return part


def _as_read(receipt: Receipt) -> Receipt:
    counters = {name: n for name, n in receipt.counters.items() if name.startswith(_OF_READING)}
    return replace(receipt, counters=Counter(counters))


def _portions(
    task: Refresh, receipts: dict[int, Receipt], reader: Rereader, work: Scoring
) -> Iterator[Portion]:
    """One document for each old row, so none can be lost or doubled."""
    files, new_positions = work.folder.files, itertools.count()
    old_rows = read_part(work.folder.part(task.part.name), files)
    for position, receipt in enumerate(task.part.receipts):
        rows = itertools.islice(old_rows, receipt.counters["documents"])
        if not (place := task.places.get(position)):
            for _ in rows:
                pass
            continue
        documents, new = (reader.document(place, *each) for each in enumerate(rows)), next(new_positions)
        for batch, weight in weighed_batches(documents, weigh):
            yield Portion(new, receipts[position], batch, weight)
        now = files.info(place.file.path)
        if now != place.file and not (now and now.size > place.file.size):
            raise InputLost(f"{place.file.path} changed while it was being read")


def _with_progress(portions: Iterable[Portion], name: str, work: Scoring) -> Iterator[Portion]:
    path, noted, done = join(work.folder.progress, name), time.monotonic(), 0
    for portion in portions:
        yield portion
        done += len(portion.documents)
        if time.monotonic() - noted > (10 if is_url(path) else 0.5):
            work.folder.files.write_json(path, [done, done], sync=False)
            noted = time.monotonic()
    work.folder.files.write_json(path, [done, done], sync=False)
