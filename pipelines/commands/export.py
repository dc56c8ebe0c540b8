"""`titlecore export`."""

import contextlib
import itertools
import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from pipelines.console import Console, plural
from pipelines.result_options import (
    ExportBio,
    ExportCsv,
    ExportLabelStudio,
    ExportLexicon,
    ExportSpans,
    WritesFile,
)
from titlecore.errors import UsageError
from titlecore.exports import bio, destination, jieba_dictionary, label_studio, spreadsheet
from titlecore.exports.texts import Tagged, picked_texts, tagged_texts
from titlecore.model import parts
from titlecore.model.store import Store
from titlecore.results.job_output import JobOutput
from titlecore.storage import FileSystem
from titlecore.tagging import tables
from titlecore.tagging.languages import FIRST, LANGUAGES
from transforms.filesystem import BeamFileSystem


def run(options: ExportLexicon | ExportSpans | ExportCsv) -> None:
    files, console = BeamFileSystem(options.runner.beam_args), Console(options.quiet)
    if isinstance(options, ExportLexicon):
        written, *notes = _lexicon(options, files)
    elif isinstance(options, ExportSpans):
        written, *notes = _spans(options, files)
    else:
        written, *notes = _csv(options, files)
    console.say(f"export: {written}, in {options.output or 'standard output'}")
    for note in filter(None, notes):
        console.say(f"  {note}")


def _created(
    path: str | None, options: WritesFile, inputs: Sequence[str], files: FileSystem
) -> contextlib.AbstractContextManager[BinaryIO]:
    """Checks `path` at once. The file appears when the block ends well."""
    if path is None or path == "-":
        return contextlib.nullcontext(sys.stdout.buffer)
    return files.create(destination.checked(path, [options.folder], inputs))


def _opened(options: WritesFile, files: FileSystem, *commands: str) -> JobOutput:
    output = JobOutput.open(options.folder, files, *commands)
    for warning in output.warnings:
        Console().warn(f"titlecore: warning: {warning}")
    return output


def _lexicon(options: ExportLexicon, files: FileSystem) -> list[str]:
    store = Store(options.folder, files)
    version = store.version(options.model_version)
    store.verify(version.files)
    lexicons = {code: tables.lexicon(store.arrays(version, parts.tables(code))) for code in LANGUAGES}
    if not (lexicon := [entry for own in lexicons.values() for entry in own]):
        raise UsageError(f"{options.folder} has no title lexicon; count text that has titles in title marks")
    inputs = [source.path for source in store.state(version).sources]
    with _created(options.output, options, inputs, files) as stream:
        lines, cut = jieba_dictionary.write(lexicon, stream, dict(lexicons[FIRST]))
    advice = (
        f"{cut:,} spellings have a space, punctuation or a rare character, at which jieba cuts "
        'unless you set jieba.re_han_default = re.compile("(.+)")'
    )
    return [f"{plural(len(lexicon), 'title')} in {plural(lines, 'spelling')}", advice if cut else ""]


def _documents(options: ExportSpans, output: JobOutput, left_out: Counter[str]) -> Iterable[Tagged]:
    if not isinstance(options, ExportLabelStudio) or (options.work is None and not options.least_certain):
        return tagged_texts(output, options.field, left_out)
    if options.work is not None and not options.work.strip():
        raise UsageError("--work is empty")
    most = options.least_certain and min(options.least_certain, options.limit or options.least_certain)
    return picked_texts(output, options.field, left_out, options.work, most)


def _spans(options: ExportSpans, files: FileSystem) -> list[str]:
    output = _opened(options, files, "tag")
    left_out: Counter[str] = Counter()
    documents = itertools.islice(_documents(options, output, left_out), options.limit)
    target, notes = _created(options.output, options, output.inputs, files), []
    if isinstance(options, ExportLabelStudio):
        if options.output == "-":
            raise UsageError("export label-studio writes two files, so -o must name one")
        config = os.path.splitext(options.output)[0] + ".config.xml"
        with _created(config, options, output.inputs, files) as beside, target as stream:
            count = label_studio.write(documents, stream, f"titlecore {output.run['options']['method']}")
            beside.write(label_studio.CONFIG.encode())
        notes.append(f"the project's labelling config is {config}")
    else:
        with target as stream:
            count = bio.write(
                documents, stream, left_out, kinds=isinstance(options, ExportBio) and options.kinds
            )
    return [
        plural(count, "document"),
        *notes,
        *(f"left out, {what}: {n:,}" for what, n in left_out.items() if n),
    ]


def _csv(options: ExportCsv, files: FileSystem) -> list[str]:
    output = _opened(options, files, "tag", "headline", "ingest", "index")
    with _created(options.output, options, output.inputs, files) as stream:
        rows, cut = spreadsheet.write(output, stream)
    return [
        plural(rows, "row"),
        f"{plural(cut, 'cell')} cut to the {spreadsheet.LONGEST_CELL:,} characters that Excel holds"
        if cut
        else "",
        f"Excel shows only the first {spreadsheet.MOST_ROWS:,} rows" if rows > spreadsheet.MOST_ROWS else "",
    ]
