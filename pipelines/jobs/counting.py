"""`count` and `train`: brings a model up to date with its inputs, and publishes a version."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import orjson

from pipelines.console import Console, duration, plural
from pipelines.jobs import count_inputs
from pipelines.jobs.count_pass import run_pass
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.options import Count, Train
from pipelines.runners.session import Session
from titlecore.corpus import accounts, splits
from titlecore.corpus.digests import Digests
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.model import building, gathering, inspection
from titlecore.model.changes import Changes, Request, find_changes
from titlecore.model.counting import Pass
from titlecore.model.packs import Listing
from titlecore.model.state import COUNTS, SECOND, Source, State, distinct, entries
from titlecore.model.store import Store, Version
from titlecore.model.stored_totals import StoredTotals
from titlecore.storage import FileInfo, join
from titlecore.tagging import lexicon
from titlecore.tagging.options import CountOptions
from titlecore.text.segmenter import Segmenter

_REJECTS_JUDGED_ALONE = 20


class Update:
    """One run of the job. `listed` has the files of each role."""

    def __init__(self, options: Count, listed: Mapping[str, Sequence[FileInfo]], session: Session) -> None:
        self._options, self._session = options, session
        self._train = isinstance(options, Train)
        self._command = "train" if self._train else "count"
        self._record, self._console = RunRecord(self._command, options), Console(options.job.quiet)
        self._store = Store(options.model, session.files)
        reading = {role: changed(each) for role, each in count_inputs.read_options(options).items()}
        self._request = Request(
            count_inputs.named(options),
            count_inputs.apart(options, listed),
            reading,
            options.forget,
            options.append,
            options.full,
        )
        self._receipts: list[Receipt] = []

    @cached_property
    def _digests(self) -> Digests:
        return Digests(join(self._store.folder, ".digests.json"), self._store.files)

    def run(self) -> None:
        options, store = self._options, self._store
        with store.updating():
            with self._record.timed("plan"):
                previous = building.starting_point(store, options.dictionary)
                old = store.state(previous if previous.number else None)
                given = {k: v for k, v in dataclasses.asdict(options.counting).items() if k in options.given}
                settings = CountOptions(**{**previous.options, **given})
                changes = self._changes(old)
            state = replace(old, sources=changes.kept)
            counts_change = bool(changes.to_read) or entries(old.sources, COUNTS) != entries(
                state.sources, COUNTS
            )
            if counts_change:
                with self._record.timed("first pass"):
                    state = self._first_pass(previous, old, changes)
            if counts_change or (options.full and self._lagging(state, previous.candidates)):
                with self._record.timed("second pass"):
                    state, candidates = self._second_pass(previous, old, state, changes.to_read)
                previous = replace(previous, candidates=candidates)
            due = self._train and not building.is_trained(previous, state, settings)
            if building.tidy(state) == old and dataclasses.asdict(settings) == previous.options and not due:
                self._console.say(
                    f"{self._command}: nothing has changed; {store.folder} is at version {previous.number}"
                )
                return
            if self._train:
                self._console.say("Fitting the learned methods...")
            with self._record.timed("fit" if self._train else "derive"):
                version = building.build(store, previous, state, settings, train=self._train)
            version = store.publish(replace(version, command=self._command), options.keep_versions)
            self._close(version, state, changes)

    def _changes(self, old: State) -> Changes:
        request, files = self._request, self._store.files
        cut = None
        if limit := self._options.job.limit:
            first = splits.limited(
                map(Slice.whole, request.listed["text"]), limit, self._options.reading, files
            )
            whole = {each.path for each in first if each.limit is None}
            if any(each.role == "text" and each.stamp and each.path not in whole for each in old.sources):
                raise UsageError(
                    f"--limit is for a trial, and {self._store.folder} holds more; use a new folder"
                )
            request = replace(
                request, listed={**request.listed, "text": request.listed["text"][: len(first)]}
            )
            cut = first[-1] if first else None
        changes = find_changes(old.sources, request, self._digests, files)
        self._digests.save()
        if not old.sources and not changes.to_read:
            raise UsageError(
                f"{self._command} needs INPUT: there is no model at {self._store.folder} to update"
            )
        changes.to_read = [
            cut if cut and replace(cut, limit=None) == each else each for each in changes.to_read
        ]
        count_inputs.check(self._options, changes.to_read, files)
        return changes

    def _pass(self, layer: str, version: Version, candidates: str | None = None) -> Pass:
        data, segmenter = self._store.data, version.parts["segmenter"]
        recipe = hashlib.sha256(orjson.dumps([segmenter, candidates, self._request.reading])).hexdigest()
        return Pass(self._store, layer, recipe, join(data, segmenter), candidates and join(data, candidates))

    def _first_pass(self, previous: Version, old: State, changes: Changes) -> State:
        readings = count_inputs.read_options(self._options)
        withdrawn = entries(old.sources, COUNTS) - entries(changes.kept, COUNTS)
        wanted = [(each, readings[each.role]) for each in changes.to_read]
        packs, totals = run_pass(
            self._pass(COUNTS, previous), old, wanted, withdrawn, self._options.job, self._session
        )
        self._receipts = [receipt for pack in packs for receipt in pack.receipts]
        added, checksums = gathering.new_sources(packs, dict(self._request.reading), self._store)
        for twin, first in changes.twins:
            if source := added.get((first.role, first.path)):
                added[twin.role, twin.path] = replace(
                    source, path=twin.path, stamp=source.stamp and twin.stamp
                )
        state = State([*changes.kept, *added.values()], totals, old.checksums | checksums)
        self._refuse_losses(old, state)
        return state

    def _refuse_losses(self, old: State, state: State) -> None:
        """Fails before anything is published.

        Each role is judged apart, so a catalogue cannot hide a bad corpus. A stray file among a few new
        records is judged against the whole model, as a fresh count would judge it.
        """
        folder, failure = self._store.folder, None
        for role in self._request.named:
            counters = accounts.counters(each for each in self._receipts if each.slice.role == role)
            if counters["rejected"] < _REJECTS_JUDGED_ALONE:
                counters["documents"] = sum(s.documents for s in distinct(state.sources) if s.role == role)
            limit = self._options.job.max_reject_share
            failure = failure or accounts.too_many_rejects(counters, limit, folder)
        emptied = building.documents_of(old.sources) and not building.documents_of(state.sources)
        if (emptied or not any(source.documents for source in state.sources)) and not self._options.forget:
            failure = failure or "the inputs hold no document"
        if failure:
            self._write_record(failure, None)
            raise JobFailed(f"{failure}. The model is unchanged")

    def _lagging(self, state: State, candidates: str | None) -> list[Source]:
        """For each content whose second pass looked for other candidates, a file that still holds it."""
        found = []
        for source in state.sources:
            if source.role == "text" and (source.candidates != candidates or not candidates):
                file = self._store.files.info(source.path)
                if file and self._digests.same(file, source.size, source.stamp, source.digest):
                    found.append(replace(source, stamp=file.stamp))
        return distinct(found)

    def _second_pass(
        self, previous: Version, old: State, state: State, read: list[Slice]
    ) -> tuple[State, str | None]:
        store = self._store
        arrays = lexicon.candidates(
            StoredTotals(store, state), Segmenter(store.arrays(previous, "segmenter"))
        )
        candidates = store.put_arrays("candidates", arrays) if arrays else None
        del arrays
        wanted = {each.path: (each, self._options.reading) for each in read if each.role == "text"}
        by_path = {source.path: source for source in state.sources if source.role == "text"}
        renewed = {by_path[path].identity: path for path in wanted}
        for source in self._lagging(state, candidates) if self._options.full else ():
            if renewed.setdefault(source.identity, source.path) not in wanted:
                whole = Slice.whole(FileInfo(source.path, source.size, source.stamp))
                wanted[source.path] = (whole, ReadOptions(**source.reading))
        staying = [source for source in state.sources if source.identity not in renewed]
        withdrawn = entries(old.sources, SECOND) - entries(staying, SECOND)
        packs: list[Listing] = []
        totals = state.totals
        if candidates or withdrawn:
            work = self._pass(SECOND, previous, candidates)
            todo = list(wanted.values()) if candidates else []
            packs, totals = run_pass(work, state, todo, withdrawn, self._options.job, self._session)
        found = gathering.by_file(packs)
        for source in state.sources:
            if path := renewed.get(source.identity):
                second = [entry for entry, _ in found["text", path]]
                staying.append(
                    replace(source, entries={**source.entries, SECOND: second}, candidates=candidates)
                )
        checksums = {name: checksum for pack in packs for name, checksum in pack.checksums.items()}
        return State(staying, totals, state.checksums | checksums), candidates

    def _write_record(self, failure: str | None, version: Version | None, **facts: Any) -> dict[str, Any]:
        summary = self._record.finish(
            failure,
            {"workers": self._options.runner.slots, **(version.options if version else {})},
            model={"path": self._store.folder, "version": version and version.number},
            counters=accounts.counters(self._receipts),
            files=accounts.by_file(self._receipts),
            **facts,
        )
        self._store.files.write_json(join(self._store.folder, "run.json"), summary, indent=True)
        return summary

    def _close(self, version: Version, state: State, changes: Changes) -> None:
        console, folder, seconds = self._console, self._store.folder, self._record.seconds
        summary = self._write_record(None, version, changes=changes.told, fingerprints=state.fingerprints)
        console.say(
            f"{self._command}: version {version.number} of {folder}, with "
            f"{plural(version.documents, 'document')}"
        )
        for what, paths in changes.told.items():
            names = ", ".join(path.rpartition("/")[2] for path in paths[:4]) + (
                ", ..." if len(paths) > 4 else ""
            )
            console.say(f"  {plural(len(paths), 'file')} {what}: {names}")
        console.losses(summary["counters"], summary["files"], folder)
        read = summary["counters"]["documents"]
        console.say(f"  {duration(seconds)}: {plural(read, 'record')} read, {read / seconds:,.0f} a second")
        for note in inspection.notes(version, state):
            console.say(f"  {note}")
