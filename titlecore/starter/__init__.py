"""The tagger that ships in the package. MODEL_CARD.md beside this file gives its sources and its terms."""

import functools
import os
from typing import NamedTuple

from titlecore.arrays import Arrays, load_arrays, part
from titlecore.tagging.languages import FIRST, LANGUAGES, stored_name

PATHS = {
    code: os.path.join(os.path.dirname(__file__), f"{stored_name('tagging', code)}.npz") for code in LANGUAGES
}
HEADLINES_PATH = os.path.join(os.path.dirname(__file__), "headlines.npz")
ADAPTER_PATH = os.path.join(os.path.dirname(__file__), "adapter.safetensors")
TERMS = (
    "The tagger builds on titlecore's starter model and inherits its terms, CC BY-SA 4.0. Whoever passes it "
    "on must keep the credits in titlecore/starter/MODEL_CARD.md. `train --no-starter` avoids these terms."
)


class Starter(NamedTuple):
    """The scoring tables, the learned arrays, and what training needs in order to carry on from those."""

    tables: Arrays
    learned: Arrays
    checkpoint: Arrays


@functools.cache
def _load(code: str) -> Starter:
    stored = load_arrays(PATHS[code])
    return Starter._make(part(stored, name) for name in Starter._fields)


def load_starter(code: str = FIRST) -> Starter:
    """That of one language, for use with its installed segmenter."""
    return _load(code)
