"""`titlecore report`."""

import sys

from pipelines.console import Console
from pipelines.result_options import Report
from titlecore.exports import destination
from titlecore.model.store import Store
from titlecore.report import evaluations, jobs, models
from titlecore.report.page import render
from titlecore.results.folder import OutputFolder
from titlecore.results.job_output import JobOutput
from titlecore.storage import FileSystem
from transforms.filesystem import BeamFileSystem


def run(options: Report) -> None:
    files = BeamFileSystem(options.runner.beam_args)
    store = Store(options.folder, files)
    if version := store.latest():
        inputs = [source.path for source in store.state(version).sources]
        path = destination.checked(options.output, [options.folder], inputs)
        page = models.page(store)
    else:
        output = _job(options.folder, files)
        path = destination.checked(options.output, [options.folder], output.inputs)
        page = evaluations.page(output) if "evaluation" in output.run else jobs.page(output)
    html = render(page)
    if options.output == "-":
        sys.stdout.buffer.write(html)
        return
    with files.create(path) as stream:
        stream.write(html)
    Console(options.quiet).say(
        f"report: the {page.kind} in {options.folder}, as {options.output} ({len(html) / 1000:,.0f} kB)"
    )


def _job(path: str, files: FileSystem) -> JobOutput:
    folder = OutputFolder(path, files)
    if not folder.has_ended and (job := folder.job()) and job["command"] in jobs.COMMANDS:
        return jobs.unfinished(folder, job)
    # A count that failed leaves its run.json and rejects, but no version.
    return JobOutput.open(path, files, *jobs.COMMANDS, "evaluate", "count", "train")
