"""Builds a language's starter model: `python -m benchmarks.starter DATA [OUTPUT] [--language CODE]`."""

import argparse
import functools
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import open_sets
from benchmarks.memory_totals import MemoryTotals
from titlecore import starter
from titlecore.arrays import save_arrays
from titlecore.counts.tally import Tally
from titlecore.records import batched
from titlecore.starter import Starter
from titlecore.tagging import statistics, tables
from titlecore.tagging.file_language import FileLanguage
from titlecore.tagging.languages import FIRST
from titlecore.tagging.learned import training
from titlecore.tagging.options import CountOptions
from titlecore.tagging.published import lexicon
from titlecore.tagging.routing import LanguageTotals
from titlecore.tagging.segmenters import installed
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter


def _batches(paths: Sequence[Path], role: str) -> Iterator[Batch]:
    for path in paths:
        language = FileLanguage(functools.partial(open_sets.read, path, role))
        for documents in batched(open_sets.read(path, role)):
            yield Batch(documents if role == "text" else language.given_to(documents), default_segmenter())


def train(
    texts: Sequence[Path],
    catalogues: Sequence[Path],
    labelled: Sequence[Path],
    start: Starter | None,
    code: str = FIRST,
) -> Starter:
    """The arrays that `titlecore train` gives one language for these files, computed in this process."""
    segmenter, tally = installed(code), Tally()
    totals = LanguageTotals(MemoryTotals(tally), code)
    for paths, role, count in (
        (texts, "text", statistics.count_text),
        (catalogues, "catalogue", statistics.count_catalogue),
        (labelled, "labelled", statistics.count_labelled),
    ):
        for batch in _batches(paths, role):
            count(batch, tally)
    candidates = lexicon.candidates(totals, segmenter)
    for batch in _batches(texts, "text"):
        lexicon.count_plain(batch, candidates, tally)
    derived = tables.derive(totals, segmenter, CountOptions())
    with threadpool_limits(1):
        return Starter(derived, *training.fit(totals, derived, segmenter, start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds zh/ and ja/")
    parser.add_argument("output", nargs="?")
    parser.add_argument("--language", choices=list(open_sets.BY_LANGUAGE), default=FIRST)
    parser.add_argument(
        "--labelled", type=Path, nargs="*", default=[], help="further labelled files, for trials"
    )
    arguments = parser.parse_args()
    code, output = arguments.language, arguments.output or starter.PATHS[arguments.language]
    texts, catalogues, labelled = (
        [arguments.data / name for name in names] for names in open_sets.BY_LANGUAGE[code]
    )
    for path in texts + catalogues + labelled:
        if not path.is_file():
            parser.error(f"{path} is missing")
    with tempfile.TemporaryDirectory() as folder:
        labelled += open_sets.own_labels(code, texts, Path(folder)) + arguments.labelled
        trained = train(texts, catalogues, labelled, None, code)
    # Without the spellings the tables tag just the same, and hold only hashes and numbers. The labels of its
    # own sources are of no use to anyone else.
    arrays = {
        f"{part}.{name}": array
        for part, arrays in trained._asdict().items()
        for name, array in arrays.items()
        if not name.endswith(("_codes", "_bounds")) and not name.startswith("labelled_")
    }
    save_arrays(output, arrays, compress=True)
    print(f"{output}: {os.path.getsize(output) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
