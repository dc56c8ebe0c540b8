"""`count` and `train`: brings a model up to date with its inputs, and publishes a version."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pipelines.console import Console, duration, plural
from pipelines.jobs import count_inputs
from pipelines.jobs.count_report import CountReport
from pipelines.jobs.count_stages import CountStages
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.jobs.waves import surveyor, tell_wave
from pipelines.options import Count, Train
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore import run_file
from titlecore.errors import UsageError
from titlecore.model import drafts, first_pass, inspection, second_pass, tasks, waves
from titlecore.model.changes import Request
from titlecore.model.drafts import Draft
from titlecore.model.settings import Settings
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS, SECOND, State
from titlecore.model.store import Store, Version
from titlecore.model.update import Update, all_at_once, prepare
from titlecore.storage import FileInfo, join
from titlecore.tables import first_few
from titlecore.tagging.options import TuneOptions
from titlecore.works import catalogue_files

_FITTED_AT_ONCE = 2  # Most corpora have one language to tag, whose tagger is fitted beside the headliner.


class CountJob:
    """One run of the job. `listed` has the files of each role.

    The launcher plans each stage from the outputs of the last, and publishes. The workers do the rest.
    """

    def __init__(
        self, options: Count, listed: Mapping[str, Sequence[FileInfo]], session: Session, outcome: Outcome
    ) -> None:
        self._options, self._listed, self._session, self._outcome = options, listed, session, outcome
        self._train = isinstance(options, Train)
        self._starter = isinstance(options, Train) and options.starter
        self._tuning = drafts.checked_tuning(
            options.tuning if isinstance(options, Train) else TuneOptions(), self._starter
        )
        self._command = "train" if self._train else "count"
        self._record, self._console = RunRecord(self._command, options), Console(options.job.quiet)
        self._store = Store(options.model, session.files)
        self._stages = CountStages(session, self._console, _FITTED_AT_ONCE if self._train else 1)
        self._report = CountReport()

    def run(self) -> None:
        store, timed = self._store, self._record.timed
        with store.updating():
            self._outcome.begin()
            with timed("plan"):
                update, signatures = self._prepare()
            if waves.are_needed(update):
                signatures.save()
                update = self._in_waves(update)
            else:
                update = self._at_once(update, signatures)
            is_due = self._train and not (
                drafts.is_trained(store, update.previous, update.state, update.options)
                and drafts.is_from_starter(update.previous) == self._starter
                and self._is_tuned(update)
            )
            if update.is_idle and not is_due:
                self._console.say(
                    f"{self._command}: nothing has changed; {store.folder} is at version "
                    f"{update.previous.number}"
                )
                return
            with timed("fit" if self._train else "derive"):
                version = replace(self._build(update.draft()).version, command=self._command)
            self._close(store.publish(version, self._options.keep_versions), update)

    def _is_tuned(self, update: Update) -> bool:
        """Whether the adapter is as asked for, if one is."""
        if not self._tuning.neural:
            return True
        basis = drafts.basis(self._store, update.state, update.options)
        return drafts.tuning_of(update.previous) == drafts.tuned(basis, self._starter, self._tuning)

    def _prepare(self) -> tuple[Update, Signatures]:
        options, job = self._options, self._options.job
        reading = {role: changed(each) for role, each in count_inputs.read_options(options).items()}
        named, listed = count_inputs.named(options), count_inputs.apart(options, self._listed)
        kinds = catalogue_files.kinds_by_path(options.catalogue, listed["catalogue"])
        request = Request(named, listed, reading, options.forget, options.append, options.full, kinds=kinds)
        settings = Settings(
            dictionary=options.dictionary,
            counting={k: v for k, v in dataclasses.asdict(options.counting).items() if k in options.given},
            limit=job.limit,
            max_reject_share=job.max_reject_share,
            slots=options.runner.slots,
            split_bytes=job.split_bytes,
            find_faults=self._stages.faults,
        )
        return prepare(self._store, request, settings)

    def _note_model(self, update: Update) -> None:
        """For when it is certain that the damage can be mended."""
        self._outcome.warn(*(f"{fault}, and is being made again" for fault in update.faults.values()))
        self._outcome.documents = update.previous.documents
        self._outcome.model_version = update.previous.number or None

    def _at_once(self, update: Update, signatures: Signatures) -> Update:
        options, timed = self._options, self._record.timed
        with timed("plan"):
            update = all_at_once(update, signatures)
            if not update.old.sources and not update.changes.additions:
                raise UsageError(
                    f"{self._command} needs INPUT: there is no model at {self._store.folder} to update"
                )
        self._note_model(update)
        update = self._first_pass(update)
        if update.counts_change:
            self._judge(update, update.state.documents_by_role)
        if update.counts_change or options.full:
            with timed("second pass"):
                update = self._second_pass(update, self._candidates(update))
        return update

    def _in_waves(self, whole: Update) -> Update:
        timed, count = self._record.timed, self._stages.count
        with timed("plan"):
            course = waves.ModelWaves(whole, surveyor(self._session, self._store.scratch))
        for number, wave in enumerate(course.waves, 1):
            tell_wave(self._console, number, len(course.waves))
            with timed("plan"):
                update = course.begin(wave)
            course.hold(self._first_pass(update))
        self._note_model(whole)
        candidates = None
        if course.counts_change:
            self._judge(course.whole, course.documents)
            with timed("first pass"):
                course.add_up(COUNTS, count)
        with timed("second pass"):
            if course.counts_change or self._options.full:
                candidates = self._candidates(course.whole)
            for number in range(len(course.waves)):
                update = course.held(number)
                if candidates:
                    tell_wave(self._console, number + 1, len(course.waves))
                    update = self._second_pass(update, candidates)
                course.enter(number, update)
            course.add_up(SECOND, count)
            return course.finish()

    def _first_pass(self, update: Update) -> Update:
        slices, is_first = [each.slice for each in update.changes.additions], not self._report.files.length
        count_inputs.check(self._options, slices, self._store.files, with_folders=is_first)
        if update.counts_change:
            with self._record.timed("first pass"):
                update = first_pass.run(update, self._stages.count, self._stages.merge_samples)
        self._report.add(update)
        return update

    def _judge(self, update: Update, documents: Counter[str]) -> None:
        self._outcome.new = self._report.account.counters
        self._outcome.warn(*self._report.account.warnings)
        if failure := first_pass.refusal(update, self._report.by_role, documents):
            self._write_record(failure, None)
            raise JobFailed(f"{failure}. The model is unchanged")

    def _candidates(self, update: Update) -> Draft:
        """They follow from the totals alone, so the draft is spared the sources."""
        import_beam()
        from transforms.training import MakeParts

        draft = replace(update, state=State(totals=update.state.totals)).draft()
        return self._stages.through(draft, MakeParts(tasks.CANDIDATES))

    def _second_pass(self, update: Update, candidates: Draft) -> Update:
        search = second_pass.aim(update, candidates)
        return second_pass.finish(search, self._stages.count(second_pass.plan(search)))

    def _build(self, draft: Draft) -> Draft:
        import_beam()
        from transforms.training import DeriveTables, FitModel

        if not self._train:
            return self._stages.through(draft, DeriveTables())
        tuning = (
            f", then tuning the encoder for up to {self._tuning.neural_minutes:g} min" * self._tuning.neural
        )
        self._console.say(f"Fitting the learned methods{tuning}...")
        fit = FitModel(starter=self._starter, **dataclasses.asdict(self._tuning))
        return self._stages.through(draft, DeriveTables() | fit)

    def _write_record(self, failure: str | None, version: Version | None, **facts: Any) -> None:
        summary = self._record.finish(
            failure,
            {"workers": self._options.runner.slots, **(version.options if version else {})},
            model={"path": self._store.folder, "version": version and version.number},
            counters=self._report.account.counters,
            files=self._report.files.whole,
            warnings=self._outcome.warnings,
            **facts,
        )
        run_file.write(join(self._store.folder, "run.json"), summary, self._store.files)

    def _close(self, version: Version, update: Update) -> None:
        state, report = update.state, self._report
        console, folder, seconds = self._console, self._store.folder, self._record.seconds
        self._outcome.documents, self._outcome.model_version = version.documents, version.number
        changes = {what: paths.whole for what, paths in report.told.items()}
        self._write_record(None, version, changes=changes, fingerprints=state.fingerprints)
        console.say(
            f"{self._command}: version {version.number} of {folder}, with "
            f"{plural(version.documents, 'document')}"
        )
        if drafts.tuning_of(update.previous) and not drafts.tuning_of(version):
            console.say("  The tuned encoder was out of date, and is dropped; --neural tunes it again.")
        for what, paths in report.told.items():
            names = first_few([path.rpartition("/")[2] for path in paths.first])
            console.say(f"  {plural(paths.length, 'file')} {what}: {names}")
        console.losses(counters := report.account.counters, report.truncated, folder)
        read = counters["documents"]
        console.say(f"  {duration(seconds)}: {plural(read, 'record')} read, {read / seconds:,.0f} a second")
        for note in inspection.notes(self._store, version, state):
            console.say(f"  {note}")
