"""`ingest`, `tag` and `headline`: from inputs to parts, carrying on from whatever is finished."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import orjson

from pipelines.console import Console, duration, plural
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.jobs.waves import surveyor, tell_wave, to_check
from pipelines.options import PartsJob, ScoringJob
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import accounts, splits
from titlecore.corpus.outcome import check_only_grown, content_read
from titlecore.corpus.splits import Slice, Split
from titlecore.corpus.waves import Wave
from titlecore.errors import TitlecoreError, UsageError
from titlecore.file_info import paths_of
from titlecore.results import (
    catalogues,
    closing,
    damage,
    examples,
    grouping,
    judging,
    ledger,
    opening,
    refreshing,
    resuming,
    summary,
    waves,
)
from titlecore.results.ledger import Ledger, Part
from titlecore.results.parts import write_part
from titlecore.results.resuming import Planner
from titlecore.results.revising import Revision
from titlecore.results.scoring import Scoring
from titlecore.results.staleness import OTHER_MODEL, cause, stale_parts
from titlecore.storage import FileInfo, RealPaths, absolute, join, real
from titlecore.tables import first_few
from titlecore.works.preparing import Prepared

_DOCUMENTS_A_SHARD = 2_000_000


def identity(work: Scoring) -> dict[str, Any]:
    """All that the rows depend on but the inputs, the model's version and the catalogue.

    Defaults are left out.
    """
    scoring = changed(work.maker.options)
    for name in {"always", "never"} & scoring.keys():
        scoring[name] = hashlib.sha256(orjson.dumps(sorted(set(scoring[name])))).hexdigest()
    settings = {
        "command": work.maker.job,
        "model": work.version and work.version.model,
        "output format": work.folder.extension,
        "read options": changed(work.reading),
        f"{work.maker.job} options": scoring,
        "kept fields": [work.maker.keep_fields, work.maker.with_text],
        "dedup": work.dedup,
    }
    return dict(orjson.loads(orjson.dumps(settings)))


def _stages() -> Any:
    """A run with nothing to do is spared importing Beam."""
    import_beam()
    import transforms.parts

    return transforms.parts


def _amount(parts: Sequence[Part]) -> dict[str, int]:
    return {"parts": len(parts), "documents": sum(part.documents for part in parts)}


def _in_words(parts: Sequence[Part]) -> str:
    return f"{plural(len(parts), 'part')} with {plural(_amount(parts)['documents'], 'document')}"


class ScoringRun:
    """One run of the job. What the last one published stays whole until this one publishes in its turn."""

    def __init__(
        self,
        options: PartsJob,
        work: Scoring,
        session: Session,
        outcome: Outcome,
        catalogue: Prepared | None = None,
    ) -> None:
        self._catalogue = catalogue
        self._options, self._work, self._session, self._outcome = options, work, session, outcome
        self._folder, self._files = work.folder, work.folder.files
        self._record, self._console = RunRecord(work.maker.job, options), Console(options.job.quiet)
        self._refreshes = isinstance(options, ScoringJob) and options.refresh
        self._refreshed: list[Part] = []
        self._tried: set[str] = set()  # The parts that a refresh has had its turn at.
        self._replaced = 0

    def run(self, listed: Sequence[FileInfo], method: str | None, *, overwrite: bool) -> None:
        self._check(listed)
        cut = self._limited(listed)
        with opening.writing(self._folder, identity(self._work), overwrite=overwrite) as book:
            self._outcome.begin()
            with self._record.timed("plan"):
                if self._catalogue is not None:
                    copy = catalogues.install(self._catalogue, self._folder)
                    self._work = replace(self._work, maker=replace(self._work.maker, catalogue=copy))
                damage.check(book, self._folder)
                earlier = {part.name for part in book.parts}
            if not cut and not self._work.dedup and waves.are_needed(book, listed):
                self._in_waves(book, listed)
            else:
                self._at_once(book, cut or list(map(Slice.whole, listed)))
            found = closing.revisions(book)
            if replaced := self._replaced + closing.rows_replaced(book, found):
                self._console.say(f"Removing {plural(replaced, 'row')} of inputs that have changed.")
            self._outcome.warn(*closing.enter(book, found, self._revise(book, found), self._folder))
            ledger.save(book, self._folder)
            self._outcome.warn(*closing.set_aside(book, self._folder))
            self._close(book, sum(part.name in earlier for part in book.present), method)

    def _check(self, listed: Sequence[FileInfo]) -> None:
        inside, followed = join(real(self._folder.path), ""), RealPaths()
        for path in paths_of(listed):
            if (found := followed(path)).startswith(inside) and "/" not in found[len(inside) :]:
                raise UsageError(f"the input {path} lies in the output folder; choose another for -o")
        named = set(map(absolute, self._options.inputs))
        splits.check_inputs(to_check(listed, named), named, self._work.reading, self._files)

    def _limited(self, listed: Sequence[FileInfo]) -> list[Slice] | None:
        if not (limit := self._options.job.limit):
            return None
        return splits.limited(map(Slice.whole, listed), limit, self._work.reading, self._files)

    def _at_once(self, book: Ledger, wholes: list[Slice]) -> None:
        with self._record.timed("plan"):
            opening.open_groups(book, self._folder)
            todo = self._plan(book, Planner(book, self._folder, self._work.reading), wholes)
        self._score(book, todo)
        self._refresh(book, book.present)

    def _in_waves(self, book: Ledger, listed: Sequence[FileInfo]) -> None:
        """Each wave leaves the folder as a job would that was stopped just before it published."""
        folder, look = self._folder, surveyor(self._session, self._folder.scratch)
        with self._record.timed("plan"):
            stale = {part.name for part in self._stale(book)} if self._refreshes else ()
            course = waves.LedgerWaves(book, folder, listed, self._options.inputs, stale, look)
        for number, wave in enumerate(course, 1):
            with self._record.timed("plan"):
                course.open(wave)
                planner = Planner(book, folder, self._work.reading)
                with course.only_the_wave():
                    todo = self._plan(book, planner, list(map(Slice.whole, wave.listed)), wave)
            tell_wave(self._console, number, len(course))
            self._score(book, todo)
            self._refresh(book, course.finished_parts())
            done = closing.without_loss(closing.revisions(book))
            self._replaced += closing.rows_replaced(book, done)
            closing.enter_early(book, done, self._revise(book, done))
            course.put_away()

    def _plan(
        self, book: Ledger, planner: Planner, wholes: list[Slice], wave: Wave | None = None
    ) -> list[Split]:
        options, reading = self._options, self._work.reading
        unread, damaged = planner.plan(wholes, options.inputs, wave)
        how = (reading, self._files, options.runner.slots, options.job.split_bytes)
        repairs, _ = splits.plan(damaged, *how, may_cut=False, is_crowded=bool(wave))
        new, uncut = splits.plan(unread, *how, is_crowded=bool(wave))
        self._console.uncut(uncut)
        first = max((self._folder.number(part.name) + 1 for part in book.parts), default=0)
        return [Split(book.reserve(number), group) for number, group in enumerate([*repairs, *new], first)]

    def _score(self, book: Ledger, todo: list[Split]) -> None:
        if todo:
            with self._record.timed("run"):
                self._run_splits(book, todo)
        resuming.apply_updates(book)

    def _run_splits(self, book: Ledger, todo: list[Split]) -> None:
        ledger.save(book, self._folder)
        self._files.delete_folder(self._folder.progress)
        work, weights = self._work, [each.weight for each in todo]
        score = _stages().ScoreSplits(work=work)
        self._session.start(len(todo))
        with self._console.progress(work.maker.job, sum(weights), work.folder.progress, self._files):
            self._session.run(todo, lambda each: each | score, weights=weights, scratch=work.folder.scratch)
        self._require(opening.take_commits(book, self._folder))
        receipts = book.receipts(sound=True)
        for update in book.updates:
            read = receipts[update.slice.reading]
            if any(each.grew for each in read):
                check_only_grown(content_read(update.entry.content, read), read, self._files)

    def _stale(self, book: Ledger) -> list[Part]:
        return stale_parts(book, self._work.model_checksum, self._work.version)

    def _refresh(self, book: Ledger, parts: Iterable[Part]) -> None:
        """It comes after the new inputs, so that the rows which those replace are not scored in vain."""
        if self._refreshes:
            with self._record.timed("refresh"):
                names = {part.name for part in parts} - self._tried
                self._tried |= names
                self._score_again(book, [part for part in self._stale(book) if part.name in names])

    def _score_again(self, book: Ledger, stale: list[Part]) -> None:
        work, folder = self._work, self._folder
        if not (todo := refreshing.plan(book, stale, work)):
            return
        ledger.save(book, folder)
        refresh = _stages().RefreshParts(work=work)
        weights = [sum(each.documents for each in group) for group in todo]
        self._files.delete_folder(folder.progress)
        self._session.start(len(todo))
        with self._console.progress("refresh", sum(weights), folder.progress, self._files):
            made = set(
                self._session.run(todo, lambda each: each | refresh, weights=weights, scratch=folder.scratch)
            )
        self._require([name for name in opening.take_commits(book, folder) if name in made])
        self._refreshed += [part for part in book.parts if part.name in made]

    def _require(self, missing: list[str]) -> None:
        if missing:
            raise TitlecoreError(
                f"{plural(len(missing), 'split')} left no part in {self._folder.path}. "
                "Do the workers see that folder?"
            )

    def _revise(self, book: Ledger, found: list[Revision]) -> dict[str, Part]:
        """Rewrites the parts that lose some of their slices, or whose duplicates change."""
        folder, usable = self._folder, [each for each in found if closing.can_be_copied(each)]
        misplaced: set[str] = set()
        if self._work.dedup and usable and not closing.is_as_published(book, found):
            with self._record.timed("dedup"):
                misplaced = self._find_duplicates(book, usable)
        if not (todo := [each for each in usable if each.changes_slices or each.part.name in misplaced]):
            return {}
        for each in todo:
            each.name = book.reserve(folder.number(each.part.name))
        ledger.save(book, folder)
        revise = _stages().ReviseParts(work=self._work)
        with self._record.timed("revise"):
            weights = [each.part.documents + 1 for each in todo]
            self._session.run(todo, lambda each: each | revise, weights=weights, scratch=folder.scratch)
        revised = {each.part.name: Part.committed(each.manifest(folder), folder) for each in todo}
        self._require([name for name, part in revised.items() if not part])
        return {name: part for name, part in revised.items() if part}

    def _find_duplicates(self, book: Ledger, usable: list[Revision]) -> set[str]:
        folder, names = self._folder, [each.part.name for each in usable]
        weights = [each.part.documents + sum(each.part.spare) + 1 for each in usable]
        shards = min(max(self._options.runner.slots, sum(weights) // _DOCUMENTS_A_SHARD), 1024)
        owners = closing.put_in_order(usable, book)
        find = _stages().FindDuplicates(folder=folder, names=names, owners=owners, shards=shards)
        found = self._session.run(usable, lambda each: each | find, weights=weights, scratch=folder.scratch)
        return set(found)

    def _close(self, book: Ledger, kept: int, method: str | None) -> None:
        """Judges this run's records, and writes the sample and `run.json` for all that the folder holds."""
        folder, work, outcome = self._folder, self._work, self._outcome
        facts, verdict = (
            summary.describe(book),
            judging.judge(book, self._options.job.max_reject_share, folder),
        )
        counters = facts["counters"]
        outcome.new, outcome.documents = verdict.new.counters, counters["documents"]
        outcome.model_version = work.version.number if work.version else None
        outcome.warn(*verdict.new.warnings)
        stale = self._stale(book)
        if work.model_checksum:
            facts |= {"stale": _amount(stale), "refreshed": _amount(self._refreshed)}
        if self._catalogue is not None:
            counters.setdefault("linked", 0)
            facts["catalogue"] = catalogues.describe(self._catalogue)
            outcome.warn(*accounts.warnings(self._catalogue.receipts))
        if stale and self._refreshes:
            inputs = first_few(sorted({path for part in stale for path in grouping.inputs(part, folder)}))
            outcome.warn(
                f"{_in_words(stale)} could not be scored again, for inputs that are gone or have changed: "
                f"{inputs}. Their rows stay as they were scored {self._how_scored(stale)}"
            )
        failure = "\n".join(filter(None, [*book.losses, verdict.too_many_rejects])) or None
        if not failure and counters["unserved"] == counters["documents"] > 0:
            failure = (
                f"the model could serve none of the documents: {', '.join(counters['unserved_by_reason'])}"
            )
        rows = (row for each in book.present for row in folder.examples(each.name))
        with write_part(join(folder.path, "sample.jsonl"), {}, self._files) as writer:
            writer.write(list(map(examples.shown, examples.best(rows, examples.IN_A_JOB))))
        model = work.store and {"path": work.store.folder, "version": outcome.model_version}
        settled = {"workers": self._options.runner.slots, **({"method": method} if method else {})}
        run = self._record.finish(
            failure, settled, model=model, **facts, new=outcome.new, warnings=outcome.warnings
        )
        folder.publish(
            run | {"files": summary.all_files(facts["files"], book, folder)},
            set(book.published),
            book.retired,
        )
        catalogues.tidy(self._catalogue, folder)
        book.failed, book.unjudged, book.losses = verdict.failed, [], []
        ledger.save(book, folder)
        grouping.tidy(book, folder)
        self._tell(book, facts, kept, stale)
        if failure:
            raise JobFailed(failure)

    def _how_scored(self, stale: list[Part]) -> str:
        causes = [cause(part, self._work.model_checksum or "", self._work.version) for part in stale]
        older = [part for part, each in zip(stale, causes, strict=True) if each == OTHER_MODEL]
        others = sorted({each for each in causes if each and each != OTHER_MODEL})
        return " or ".join([f"by {self._other_model(older)}", *others] if older else others)

    def _other_model(self, stale: list[Part]) -> str:
        if not (version := self._work.version):
            return "an older starter model"
        numbers = sorted({part.model_version or 0 for part in stale})
        which = "an older" if numbers[-1] < version.number else "another"
        return f"{which} version of the model ({first_few(list(map(str, numbers)))}, not {version.number})"

    def _tell(self, book: Ledger, facts: dict[str, Any], kept: int, stale: list[Part]) -> None:
        job, console, path = self._work.maker.job, self._console, self._folder.path
        counters, new, seconds = facts["counters"], self._outcome.new, self._record.seconds
        found = [
            plural(counters.get(f"{noun}s", 0), noun)
            for noun in {"tag": ["title"], "headline": ["headline"]}.get(job, [])
        ]
        console.say(f"{job}: {', '.join([plural(counters['documents'], 'document'), *found])}, in {path}")
        if "catalogue" in facts:
            read, linked = facts["catalogue"]["counters"], plural(counters["linked"], "title")
            console.say(f"  {linked} linked; the catalogue has {plural(read['records'], 'record')}")
            console.losses(read, facts["catalogue"]["files"], path, catalogues.REJECTS, " in the catalogue")
        if kept:
            console.say(
                f"  {plural(kept, 'part')} kept from before; {plural(new['documents'], 'document')} new"
            )
        if self._refreshed:
            console.say(f"  {_in_words(self._refreshed)} scored again")
        if stale and not self._refreshes:
            console.say(f"  {_in_words(stale)} scored {self._how_scored(stale)}; --refresh scores them again")
        if gone := sum(each.is_gone for each in book.entries) + sum(each.gone for each in book.groups):
            console.say(f"  {plural(gone, 'input')} gone, whose rows stay; --overwrite drops them")
        copies = sum(len(each.get("copies", ())) for each in facts["files"])
        if copies := copies + sum(each.copies for each in book.groups):
            console.say(f"  {plural(copies, 'input')} with the very records of another, which stand once")
        if counters.get("needs_review"):
            console.say(f"  {plural(counters['needs_review'], 'headline')} flagged for review")
        if counters.get("fallbacks"):
            console.say(
                f"  {counters['fallbacks']:,} by the fallback, "
                "for want of a model with titles in their language"
            )
        truncated = [{"path": name, "truncated": True} for each in book.groups for name in each.truncated]
        console.losses(counters, [*facts["files"], *truncated], path)
        if new["documents"] and not self._refreshed:
            rate = (
                f"{new['documents'] / seconds:,.0f} documents ({new['characters'] / seconds:,.0f} characters)"
            )
            console.say(f"  {duration(seconds)}: {rate} a second")
