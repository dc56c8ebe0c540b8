"""Tag the titles of works in Chinese text, and write headlines. Nothing here needs Beam.

The names in `__all__` are the public interface. The modules below are not.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from titlecore.errors import ModelError, TitlecoreError, UsageError
from titlecore.records import Document, Headline, Title
from titlecore.version import __version__ as __version__

if TYPE_CHECKING:
    from titlecore.model.loaded import Model

__all__ = ["Document", "Headline", "Model", "ModelError", "Title", "TitlecoreError", "UsageError", "load"]


def load(folder: str | os.PathLike[str] | None = None, *, version: int | None = None) -> Model:
    """The newest version of the model in a local `folder`, or else the starter model in this package."""
    from titlecore.model.loaded import Model

    return Model(folder, version=version)


def __getattr__(name: str) -> Any:
    # Importing Numba takes longer than `titlecore --help` may.
    if name == "Model":
        from titlecore.model.loaded import Model

        return Model
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
