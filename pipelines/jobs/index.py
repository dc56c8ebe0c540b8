"""`index`: from parts of tags to one row for each work, and the tables that look-ups read."""

from collections import Counter
from collections.abc import Sequence

from pipelines.console import Console, duration, plural
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord
from pipelines.result_options import Index
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import accounts
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.model.store import Store
from titlecore.records import Row
from titlecore.results import catalogues, opening
from titlecore.results.folder import OutputFolder
from titlecore.results.job_output import JobOutput
from titlecore.results.row_texts import RowTexts
from titlecore.storage import FileSystem, real
from titlecore.works import catalogue_files, preparing
from titlecore.works.index import keys, shards, tables
from titlecore.works.index.dates import AMBIGUOUS, UNREADABLE
from titlecore.works.index.documents import TagPart
from titlecore.works.index.extraction import Extracted
from titlecore.works.index.holdings import Holdings
from titlecore.works.index.job import Indexing

# What is said of the documents that have each fault.
_FAULTS = {
    "lost": "the input could not be read again for {documents}, whose mentions are counted but may lack "
    "dates and passages. The first cause: {example}",
    AMBIGUOUS: "the date is ambiguous in {documents}, such as {example}. They are left undated; "
    "pass --date-order dmy, mdy or ymd",
    UNREADABLE: "the date could not be read in {documents}, such as {example}. They are left undated; "
    "--date-field can name another field",
}


def run(options: Index, folder: OutputFolder, session: Session, outcome: Outcome) -> None:
    record, console = RunRecord("index", options), Console(options.quiet)
    tags = _opened_tags(options, folder.files)
    for each in tags:
        outcome.warn(*each.warnings)
    given = _prepared(options, folder.files, console)
    linked = {_checksum(each): own for each in tags if (own := catalogues.linked_catalogue(each)) is not None}
    mentions = sum(each.run["counters"].get("titles", 0) for each in tags)
    # The number of shards follows from the tags alone, so the parts are the same whatever the workers.
    names = tuple(map(folder.new_name, range(mentions // shards.HELD + 1)))
    job = Indexing(folder, names, options.max_documents, shards.HELD, options.date_field, options.date_order)
    with opening.writing(folder, {"command": "index"}, overwrite=options.overwrite):
        outcome.begin()
        if given is not None:
            linked[given.checksum] = catalogues.install(given, folder)
        holdings = Holdings(linked, None if given is None else given.checksum)
        with record.timed("run"):
            extracted = _extract(_parts(tags), holdings, job, session, console)
            _check_dates(extracted, options, outcome)
            found, splits = _merge(extracted, holdings, job, session, console)
        receipts = [] if given is None else given.receipts
        read, by_file = accounts.counters(receipts), accounts.by_file(receipts)
        failure = accounts.Account(receipts).too_many_rejects(options.max_reject_share, folder.path)
        if found["mentions"] != mentions:
            failure = (
                f"the parts of {', '.join(options.inputs)} hold {found['mentions']:,} titles, "
                f"but run.json counts {mentions:,}; run the tag job again with --overwrite"
            )
        counters = {**extracted.counters, **found, "catalogue_records": read["documents"]}
        counters |= {name: read[name] for name in read if name not in ("read", "documents", "characters")}
        outcome.new, outcome.documents = counters | {"read": counters["documents"]}, counters["documents"]
        if given is not None:
            given.save_rejects(folder.rejects(names[0]), folder.files)
        summary = record.finish(
            failure,
            {"workers": options.runner.slots},
            warnings=outcome.warnings,
            counters=counters,
            date_fields=dict(extracted.date_fields.most_common()),
            has_catalogue=bool(linked),
            files=by_file,
            splits=splits,
            folds=tables.write_folds(folder, names[0], keys.folds()),
        )
        catalogues.tidy(None, folder)
        folder.publish(summary, names, ())
    _summarise(summary, folder.path, console)
    console.say(f"  {duration(record.seconds)}")
    if failure:
        raise JobFailed(failure)


def _opened_tags(options: Index, files: FileSystem) -> list[JobOutput]:
    tags = {real(path): JobOutput.open(path, files, "tag", with_files=False) for path in options.inputs}
    if real(options.output) in {*tags, *map(real, catalogue_files.paths(options.catalogue))}:
        raise UsageError(f"the output {options.output} is also an input; choose another folder")
    if not files.info(options.output) and Store(options.output, files).numbers():
        raise UsageError(f"the output {options.output} is a model; choose another folder")
    return list(tags.values())


def _prepared(options: Index, files: FileSystem, console: Console) -> preparing.Prepared | None:
    if not options.catalogue:
        return None
    reading = ReadOptions(
        title_field=options.catalogue_field,
        id_field=options.catalogue_id_field,
        encoding=options.catalogue_encoding,
    )
    return preparing.prepare(options.catalogue, reading, files, exclude=[options.output])


def _checksum(tags: JobOutput) -> str:
    """That of the catalogue which the job linked to, or nothing."""
    return str((tags.run.get("catalogue") or {}).get("checksum", ""))


def _parts(tags: Sequence[JobOutput]) -> list[TagPart]:
    parts: list[TagPart] = []
    for output in tags:
        texts = RowTexts(output)
        for path in output.parts:
            parts.append(TagPart(len(parts), path, texts.places(path), texts.reading, _checksum(output)))
    return parts


def _extract(
    parts: Sequence[TagPart], holdings: Holdings, job: Indexing, session: Session, console: Console
) -> Extracted:
    import_beam()
    from transforms.index import ExtractMentions

    keys.folds()  # Forked workers inherit the table.
    weights = [found.size + 1 if (found := session.files.info(each.path)) else 1 for each in parts]
    session.start(max(len(parts), len(job.shards)))
    stage = ExtractMentions(holdings=holdings, job=job)
    with console.progress("index: reading", len(parts), job.folder.progress, session.files):
        extracted = session.run(parts, lambda each: each | stage, weights=weights, scratch=job.folder.scratch)
    session.files.delete_folder(job.folder.progress)
    return Extracted.sum(extracted)


def _check_dates(extracted: Extracted, options: Index, outcome: Outcome) -> None:
    counters = extracted.counters
    if options.date_field and not extracted.date_fields and counters["titled"] > counters["lost"]:
        raise UsageError(
            f"--date-field {options.date_field}: no tagged document of {', '.join(options.inputs)} has a "
            "value in that field; `titlecore tag INPUT --dry-run` shows the fields"
        )
    for fault, message in _FAULTS.items():
        if counters[fault]:
            documents = plural(counters[fault], "document")
            outcome.warn(message.format(documents=documents, example=extracted.examples[fault]))


def _merge(
    extracted: Extracted, holdings: Holdings, job: Indexing, session: Session, console: Console
) -> tuple[Counter[str], list[Row]]:
    """The sums of the shards' counters, and what `run.json` says of each shard."""
    from transforms.index import IndexWorks

    stage = IndexWorks(holdings=holdings, job=job)
    with console.progress("index: merging", 2 * len(job.shards), job.folder.progress, session.files):
        notes = session.run([extracted.runs], lambda each: each | stage, scratch=job.folder.scratch)
    by_shard, found = {note["shard"]: note for note in notes}, Counter[str]()
    notes = [by_shard.get(n) or shards.merge_shard(n, [], holdings, job) for n in range(len(job.shards))]
    for note in notes:
        found.update(note["counters"])
    return found, [note["split"] for note in notes]


def _summarise(run: Row, path: str, console: Console) -> None:
    counters = run["counters"]
    figures = f"{plural(counters['works'], 'work')}, {plural(counters['mentions'], 'mention')}"
    console.say(f"index: {figures}, from {plural(counters['documents'], 'document')}, in {path}")
    if run["has_catalogue"]:
        console.say(f"  {counters['linked']:,} linked to a catalogue record")
    if counters["truncated"]:
        console.say(
            f"  {counters['truncated']:,} with more documents than --max-documents lists; all are counted"
        )
    if counters["repeats"]:
        console.say(f"  {plural(counters['repeats'], 'mention')} in repeated lines, which count once")
    if run["date_fields"]:
        console.say(
            f"  {counters['dated']:,} of the {plural(counters['titled'], 'document')} with titles dated, "
            f"by the field {' or '.join(list(run['date_fields'])[:4])}"
        )
    elif counters["titled"] > counters["lost"]:
        console.say("  no dates were found; --date-field can name their field")
    console.losses(counters, run["files"], path)
