"""Tag the titles of works in Chinese and Japanese text, and write headlines. Nothing here needs Beam.

The names in `__all__` are the public interface. The modules below are not.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from titlecore.errors import ModelError, TitlecoreError, UsageError
from titlecore.records import Document, Headline, Title
from titlecore.version import __version__ as __version__

if TYPE_CHECKING:
    from titlecore.model.loaded import Model

__all__ = [
    "Document",
    "Headline",
    "Model",
    "ModelError",
    "Title",
    "TitlecoreError",
    "UsageError",
    "load",
    "read",
    "train",
]


def load(folder: str | os.PathLike[str] | None = None, *, version: int | None = None) -> Model:
    """The newest version of the model in a local `folder`, or else the starter model in this package."""
    from titlecore.model.loaded import Model

    return Model(folder, version=version)


def read(
    *inputs: str | os.PathLike[str],
    on_reject: Callable[[dict[str, Any]], object] | None = None,
    **options: Any,
) -> Iterator[Document]:
    """The documents in local files, folders and patterns, in any supported format.

    A bad record raises `TitlecoreError`, unless there is an `on_reject` to call with a dict about it.
    Other keywords are the read flags of the commands, such as `text_field`.
    """
    from titlecore.corpus import plain_reading
    from titlecore.formats.options import ReadOptions
    from titlecore.given import as_options
    from titlecore.storage import LOCAL

    reading = as_options(ReadOptions, options, also=["on_reject"])
    return plain_reading.documents(plain_reading.list_checked(inputs, reading, LOCAL), reading, on_reject)


def train(
    folder: str | os.PathLike[str],
    documents: Iterable[Any],
    *,
    source: str = "documents",
    text_field: str = "text",
    keep_versions: int = 5,
    starter: bool = True,
    **options: Any,
) -> Model:
    """Trains the model in a local `folder` on `Document`s, dicts or strings, in this process.

    `source` names these documents in the model, and training under the same name again replaces them.
    `catalogues` and `labelled` take paths. Other keywords are flags of `titlecore train`, such as `prior`.
    """
    from titlecore.model import batches
    from titlecore.model.store import Store
    from titlecore.tagging.options import TuneOptions, tuning_and_others

    tuning, others = tuning_and_others(options)
    order = batches.Order(Store(folder), source, **others)
    version = batches.train(order, documents, text_field, keep_versions, starter, TuneOptions(**tuning))
    return load(folder, version=version.number)


def __getattr__(name: str) -> Any:
    # Importing Numba takes longer than `titlecore --help` may.
    if name == "Model":
        from titlecore.model.loaded import Model

        return Model
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
