"""Beam transforms over `titlecore`, for use in any pipeline.

The names in `__all__` are the public interface. The modules below are not.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transforms.documents import ReadDocuments, TagTitles, WriteHeadlines

__all__ = ["ReadDocuments", "TagTitles", "WriteHeadlines"]


def __getattr__(name: str) -> Any:
    # `transforms.filesystem` serves commands that never start Beam, so Beam is not imported with the package.
    if name in __all__:
        return getattr(importlib.import_module("transforms.documents"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
