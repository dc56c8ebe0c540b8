"""Beam transforms over `titlecore`, for use in any pipeline.

The names in `__all__` are the public interface. The modules below are not.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transforms.batches import CountDocuments, DraftModel, TrainModel
    from transforms.inference import ModelHandler
    from transforms.reading import ReadAllDocuments, ReadDocuments
    from transforms.scoring import TagTitles, WriteHeadlines
    from transforms.training import DeriveTables, FitModel, PublishModel

__all__ = [
    "CountDocuments",
    "DeriveTables",
    "DraftModel",
    "FitModel",
    "ModelHandler",
    "PublishModel",
    "ReadAllDocuments",
    "ReadDocuments",
    "TagTitles",
    "TrainModel",
    "WriteHeadlines",
]


def __getattr__(name: str) -> Any:
    # `transforms.filesystem` serves commands that never start Beam, so Beam is not imported with the package.
    for module in ("reading", "scoring", "training", "batches", "inference") if name in __all__ else ():
        if found := getattr(importlib.import_module(f"transforms.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
