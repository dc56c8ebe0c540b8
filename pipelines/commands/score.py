"""`titlecore ingest`, `tag` and `headline`."""

from dataclasses import replace

from pipelines.commands import quick
from pipelines.commands.dry_run import show_inputs
from pipelines.commands.scorers import (
    open_catalogue,
    open_model,
    prepared_catalogue,
    store_of,
    with_lists_read,
)
from pipelines.console import Console
from pipelines.jobs.history import History, Outcome
from pipelines.jobs.scoring import ScoringRun
from pipelines.jobs.watching import Listed, once_or_watching
from pipelines.options import Headline, Ingest, Tag, UsesModel
from pipelines.runners.session import Session
from titlecore.corpus.listing import without
from titlecore.errors import UsageError
from titlecore.model.loaded import Scorers
from titlecore.results.folder import OutputFolder
from titlecore.results.rows import RowMaker
from titlecore.results.schemas import avro_name
from titlecore.results.scoring import Scoring
from titlecore.results.staleness import model_checksum
from titlecore.storage import absolute
from titlecore.works import catalogue_files
from titlecore.works.options import LinkOptions


def run(options: Ingest | Tag | Headline) -> None:
    job = type(options).__name__.lower()
    uses = options if isinstance(options, UsesModel) else UsesModel()
    folders = [folder for folder in (options.output, uses.model) if folder]
    linking = options.linking if isinstance(options, Tag) else LinkOptions()
    named = {"text": list(options.inputs), "catalogue": catalogue_files.paths(linking.catalogue)}
    limit, paths = options.job.max_reject_share, [*named["text"], *named["catalogue"]]
    with Session(options.runner, paths=[*paths, *folders]) as session:
        files = session.files
        maker = RowMaker(job, keep_fields=options.keep_fields)
        if not isinstance(options, Ingest):
            maker = RowMaker(
                job, with_lists_read(options.scoring, files), options.keep_fields, options.with_text
            )
            if quick.is_asked_for(options):
                maker = replace(maker, catalogue=open_catalogue(linking, limit, files))
                quick.answer(options, maker, open_model(options, files)[1])
                return
        if not options.inputs:
            raise UsageError(f"{job} needs INPUT: files, folders or patterns")
        if options.job.dry_run:
            show_inputs(
                named, {"text": options.reading, "catalogue": linking.reading}, linking.catalogue, files
            )
            return
        if options.output_format == "avro" and len(set(map(avro_name, maker.columns))) < len(maker.columns):
            raise UsageError(f"two of --keep-fields {','.join(options.keep_fields)} have one name in Avro")
        if not options.output:
            raise UsageError(f"{job} needs -o DIR, the folder for its results")
        folder = OutputFolder(options.output, files, options.output_format)
        if folder.path in [absolute(name).rstrip("/") for name in [*paths, *folders[1:]]]:
            raise UsageError(
                f"the output {options.output} is also an input or the model; choose another folder"
            )
        overwrite = options.overwrite

        def score(listed: Listed, outcome: Outcome) -> None:
            nonlocal overwrite
            texts = without(listed["text"], (file.path for file in listed["catalogue"]), options.inputs)
            if not texts:
                if options.watching.watch:
                    return
                raise UsageError(f"every file of {', '.join(options.inputs)} is also named as a catalogue")
            catalogue = prepared_catalogue(linking, limit, files, Console(options.job.quiet), folders)
            store = store_of(uses, files)
            with Scorers.using(store, uses.model_version) as scorers:
                method = maker.check(scorers)
                dedup = isinstance(options, Ingest) and options.dedup
                checksum = model_checksum(
                    job, scorers.version, None if catalogue is None else catalogue.checksum, method
                )
                work = Scoring(maker, options.reading, folder, store, scorers.version, dedup, checksum)
                first, overwrite = overwrite, False
                ScoringRun(options, work, session, outcome, catalogue).run(texts, method, overwrite=first)

        if options.watching.watch:
            maker.check(open_model(uses, files)[1])
        history = History(job, folder.path, files, options.job.metrics_file, lambda: folder.is_of(job))
        once_or_watching(options, named, folders, history, score, default_interval=1, awaited=["catalogue"])
