"""A small sample in four languages. Its news is invented, and its labels are model-labelled."""

from pathlib import Path

SAMPLE = Path(__file__).parent
