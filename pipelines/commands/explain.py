"""`titlecore explain`."""

import sys

from pipelines.commands.quick import checked_text
from pipelines.commands.scorers import open_catalogue, open_model, with_lists_read
from pipelines.console import show
from pipelines.options import ExplainHeadline, ExplainTag
from titlecore.errors import UsageError
from titlecore.given import in_language
from transforms.filesystem import BeamFileSystem


def run(options: ExplainTag | ExplainHeadline) -> None:
    text = " ".join(options.texts) if options.text is None else options.text
    if text == "-" or (not text and options.text is None and not sys.stdin.isatty()):
        text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    if not checked_text(text).strip():
        raise UsageError("explain needs a text: as an argument, with --text, or on standard input")
    files = BeamFileSystem(options.runner.beam_args)
    _, scorers = open_model(options, files)
    language = in_language(text, options.language).language
    if isinstance(options, ExplainTag):
        catalogue = open_catalogue(options.linking, options.max_reject_share, files)
        result = scorers.tagger(with_lists_read(options.scoring, files), catalogue).explain(text, language)
    else:
        result = scorers.headliner(options.scoring).explain(text, language)
    show(result, options.json)
