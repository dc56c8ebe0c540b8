"""The tagger that ships in the package. MODEL_CARD.md beside this file gives its sources and its terms."""

import functools
import os

from titlecore.arrays import Arrays, load_arrays

PATH = os.path.join(os.path.dirname(__file__), "tagging.npz")
PARTS = ("tables", "learned")


@functools.cache
def starter_arrays() -> tuple[Arrays, Arrays]:
    """The scoring tables and the learned arrays, for use with `default_segmenter()`."""
    stored = load_arrays(PATH)
    tables, learned = (
        {
            name.removeprefix(f"{part}."): array
            for name, array in stored.items()
            if name.startswith(f"{part}.")
        }
        for part in PARTS
    )
    return tables, learned
