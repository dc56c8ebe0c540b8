"""`titlecore evaluate`. Gold files are small, so it scores them in this process, with the jobs' own code."""

import functools
import itertools
from collections.abc import Iterator

from pipelines.commands.scorers import open_catalogue, open_model, with_lists_read
from pipelines.console import Console, plural, show
from pipelines.jobs.run_record import RunRecord
from pipelines.options import EvaluateHeadline, EvaluateTag
from titlecore.corpus.accounts import label_line, over_limit
from titlecore.corpus.listing import list_inputs
from titlecore.errors import TitlecoreError
from titlecore.formats import reading
from titlecore.headlining import evaluation as headline_evaluation
from titlecore.records import Document, Reject
from titlecore.results import opening
from titlecore.results.folder import OutputFolder
from titlecore.tagging import evaluation as tag_evaluation
from titlecore.tagging.file_language import FileLanguage
from transforms.filesystem import BeamFileSystem

_REJECTS_SHOWN = 5


def run(options: EvaluateTag | EvaluateHeadline) -> None:
    files, console = BeamFileSystem(options.runner.beam_args), Console()
    record, tagging = RunRecord("evaluate", options), isinstance(options, EvaluateTag)
    role = "labelled" if tagging else "text"
    listed = list_inputs(options.inputs, files)
    for file in listed:
        reading.check(file.path, options.reading, role=role, files=files)
    store, scorers = open_model(options, files)

    def warn(reject: Reject) -> None:
        if log.rejected.total() <= _REJECTS_SHOWN:
            console.warn(f"{reject.file}, {reject.position}: left out: {reject.reason}: {reject.detail}")

    log = reading.ReadLog(warn)

    def documents_of(path: str) -> Iterator[Document]:
        read = functools.partial(reading.read, path, options.reading, role=role, files=files)
        language = FileLanguage(read)
        return (language.given_to([each])[0] if tagging else each for each in read(log=log))

    gold: Iterator[Document] = itertools.islice(
        (each for file in listed for each in documents_of(file.path)), options.limit
    )
    if not (first := next(gold, None)):
        raise TitlecoreError(f"{', '.join(options.inputs)}: no document to evaluate")
    read = itertools.count()
    gold = (each for each, _ in zip(itertools.chain([first], gold), read, strict=False))
    if isinstance(options, EvaluateTag):
        catalogue = open_catalogue(options.linking, options.max_reject_share, files)
        result = tag_evaluation.evaluate(
            scorers.tagger(with_lists_read(options.scoring, files), catalogue), gold
        )
    else:
        result = headline_evaluation.evaluate(scorers.headliner(options.scoring), gold)
    if tagging and (labels := label_line(", ".join(options.inputs), log.labels)):
        console.warn(labels)
    for reason, count in result.get("unserved", {}).items() if tagging else ():
        console.warn(f"{plural(count, 'document')} could not be tagged: {reason}.")
    result["rejected"] = log.rejected.total()
    if result["rejected"]:
        console.warn(f"{plural(result['rejected'], 'record')} could not be read, and count for nothing.")
    failure, documents = None, next(read)
    if over_limit(result["rejected"], documents, options.max_reject_share):
        tried = documents + result["rejected"]
        failure = (
            f"{', '.join(options.inputs)}: {result['rejected']:,} of {tried:,} records were rejected, so "
            "these figures are of a part; mend the input or raise --max-reject-share"
        )
    if options.output:
        folder = OutputFolder(options.output, files)
        model = store and scorers.version and {"path": store.folder, "version": scorers.version.number}
        with opening.writing(folder, {"command": "evaluate"}, overwrite=False):
            folder.publish(record.finish(failure, {}, model=model, evaluation=result), (), ())
    show(result, options.json)
    if failure:
        raise TitlecoreError(failure)
