"""Counts one split into packs: all that a worker does in either pass."""

import contextlib
import itertools
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from titlecore.arrays import load_arrays
from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice, Split
from titlecore.counts import sample
from titlecore.counts.shared_tally import SharedTally
from titlecore.counts.tally import Tally
from titlecore.formats import reading
from titlecore.formats.options import ReadOptions
from titlecore.memory import keep_freed
from titlecore.model import tasks
from titlecore.model.pack_writer import ROWS_IN_MEMORY, PackWriter
from titlecore.model.packs import Pack
from titlecore.model.state import COUNTS, SAMPLES
from titlecore.model.store import Store
from titlecore.records import BATCH_CHARACTERS, Document
from titlecore.storage import join
from titlecore.tagging.file_language import FileLanguage
from titlecore.tagging.published.lexicon import count_plain
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

# Files up to so many characters share a batch, since a batch's fixed cost is most of theirs.
SMALL_FILE = 8000


@dataclass(frozen=True)
class Pass:
    """What a worker needs to know. `segmenters` and `candidates`, for the second pass, are paths."""

    store: Store
    layer: str
    recipe: str
    segmenters: tuple[str, ...]
    candidates: str | None = None

    @property
    def progress(self) -> str:
        return join(self.store.scratch, f"progress-{self.layer}")


class SplitCounter:
    """Maps the pass's tables once, then counts any number of splits."""

    def __init__(self, work: Pass) -> None:
        self._work = work
        self._files = work.store.files
        self._segmenters = [Segmenter(load_arrays(path, self._files)) for path in work.segmenters]
        self._candidates = load_arrays(work.candidates, self._files) if work.candidates else None
        # What this process has seen of one file's samples. Documents past these need not even be encoded.
        self._cutoffs: tuple[str, dict[str, sample.Cutoff]] = ("", {})

    def count(self, split: Split, options: ReadOptions) -> Pack:
        """Writes the split's packs, and returns that of its statistics, whose index is written last.

        The slices of a split have one role. Each attempt writes under a name of its own, since its samples
        depend on what its process has seen before, and attempts may overlap.
        """
        keep_freed()
        work, store, name = self._work, self._work.store, uuid.uuid4().hex
        first, role = work.layer == COUNTS, split.slices[0].role
        rejects = join(store.folder, f"rejects-{name}.jsonl") if first else None
        with contextlib.ExitStack() as exits:
            reader = exits.enter_context(
                SplitReader(options, self._files, rejects, join(work.progress, split.name))
            )
            counts = exits.enter_context(PackWriter.create(store, work.layer, name, split))
            samples = exits.enter_context(PackWriter.create(store, SAMPLES, name, split)) if first else None
            small: dict[int, list[Document]] = {}
            waiting = 0
            for position, part in enumerate(split.slices):
                batches: Iterator[tuple[Sequence[Document], int]] = reader.batches(part, digest=first)
                if role != "text":
                    batches = self._with_languages(batches, part, options)
                documents, size = next(batches, ([], 0))
                rest = (batch for batch, _ in batches)
                if len(split.slices) > 1 and size <= SMALL_FILE:
                    small[position] = list(itertools.chain(documents, *rest))
                    waiting += size
                else:
                    self._alone(position, part, itertools.chain([documents], rest), counts, samples)
                if waiting >= BATCH_CHARACTERS or (waiting and position == len(split.slices) - 1):
                    self._together(small, role, counts, samples)
                    small, waiting = {}, 0
        if samples:
            samples.pack(work.recipe, []).write(store.data, self._files)
        pack = counts.pack(work.recipe, reader.receipts)
        pack.write(store.data, self._files)
        return pack

    def _with_languages(
        self, batches: Iterator[tuple[Sequence[Document], int]], part: Slice, options: ReadOptions
    ) -> Iterator[tuple[Sequence[Document], int]]:
        language = FileLanguage(lambda: reading.read(part.path, options, role=part.role, files=self._files))
        return ((language.given_to(list(documents)), size) for documents, size in batches)

    def _alone(
        self,
        position: int,
        part: Slice,
        batches: Iterable[Sequence[Document]],
        counts: PackWriter,
        samples: PackWriter | None,
    ) -> None:
        if self._cutoffs[0] != (file := f"{part.role}:{part.path}"):
            self._cutoffs = (file, {})
        cutoffs = self._cutoffs[1]
        tally = Tally({group: cutoff.key for group, cutoff in cutoffs.items()})
        for documents in filter(None, batches):
            self._count(documents, part.role, tally)
            if tally.size > ROWS_IN_MEMORY:
                counts.take_counts(position, tally)
        counts.take_counts(position, tally)
        for group in sorted(tally.samples):
            if samples and (records := tally.samples.pop(group).records()):
                cutoffs.setdefault(group, sample.Cutoff(sample.BUDGET)).show(*sample.keys_and_sizes(records))
                samples.add_sample(position, group, records)

    def _together(
        self, files: dict[int, list[Document]], role: str, counts: PackWriter, samples: PackWriter | None
    ) -> None:
        tally = SharedTally(np.repeat(list(files), list(map(len, files.values()))))
        self._count([each for documents in files.values() for each in documents], role, tally)
        for name, rows, places in tally.tables():
            counts.add_tables(name, rows, places)
        for (position, group), found in tally.samples_by_file.items():
            if samples:
                samples.add_sample(position, group, found.records())

    def _count(self, documents: Sequence[Document], role: str, tally: Tally) -> None:
        batch = Batch(documents, *self._segmenters)
        if self._candidates is None:
            for count in tasks.COUNTERS[role]:
                count(batch, tally)
        else:
            count_plain(batch, self._candidates, tally)
