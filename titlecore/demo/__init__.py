"""A small sample in four languages. Its news is invented, and its labels are model-labelled."""

import shutil
from pathlib import Path

SAMPLE = Path(__file__).parent


def copy_sample(folder: Path) -> None:
    for pattern in ("*.jsonl", "*.txt", "*.csv"):
        for source in SAMPLE.glob(pattern):
            shutil.copyfile(source, folder / source.name)
