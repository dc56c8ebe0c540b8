"""Reading for programs, which keep no ledger: each document is given once, and no bad one is passed over."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import NoReturn

from titlecore.corpus import splits
from titlecore.corpus.listing import list_inputs
from titlecore.corpus.split_reader import SplitReader, reject_row
from titlecore.corpus.splits import Slice
from titlecore.errors import TitlecoreError
from titlecore.formats.options import ReadOptions
from titlecore.given import Path
from titlecore.records import Document, Reject, Row
from titlecore.storage import LOCAL, FileSystem, absolute


def list_checked(
    inputs: Iterable[Path], options: ReadOptions, files: FileSystem, role: str = "text"
) -> list[Slice]:
    """The files that `inputs` name. Raises `UsageError` if they are missing, or need another option."""
    names = [absolute(os.fspath(each)) for each in inputs]
    slices = [Slice.whole(file, role) for file in list_inputs(names, files)]
    splits.check_inputs(slices, set(names), options, files)
    return slices


def refuse(reject: Reject, remedy: str) -> NoReturn:
    where = ", ".join(filter(None, (reject.file, reject.position)))
    raise TitlecoreError(f"{where} has a bad record ({reject.reason}); {remedy} to go on")


def read(
    slices: Iterable[Slice], options: ReadOptions, on_reject: Callable[[Row], object] | None
) -> Iterator[Document]:
    def handle(reject: Reject) -> None:
        if on_reject is None:
            refuse(reject, "pass on_reject=")
        on_reject(reject_row(reject))

    with SplitReader(options, LOCAL, None, on_reject=handle) as reader:
        for part in slices:
            for batch, _ in reader.batches(part, digest=False):
                yield from batch
