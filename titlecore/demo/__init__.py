"""A small sample in Chinese, English and Telugu. Its news is invented, and its labels are model-labelled."""

from pathlib import Path

SAMPLE = Path(__file__).parent
