"""Fits the learned method."""

from __future__ import annotations

from titlecore.arrays import Arrays
from titlecore.counts.totals import Totals
from titlecore.text.segmenter import Segmenter


def fit(totals: Totals, tables: Arrays, segmenter: Segmenter) -> Arrays:
    return {}
