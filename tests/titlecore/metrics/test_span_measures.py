import numpy as np
import pytest

from titlecore.metrics.bootstrap import interval
from titlecore.metrics.spans import Gold, precision_recall_f1


def test_a_wrong_span_that_overlaps_a_neutral_one_does_not_count():
    gold = Gold([[0, 3], [11, 13]], [[10, 20], [12, 14]])
    spans = [(0, 3), (0, 2), (11, 13), (8, 11), (19, 22), (8, 10), (20, 22)]
    assert [gold.judge(span) for span in spans] == [True, False, True, None, None, False, False]


def test_measures():
    assert precision_recall_f1(3, 1, 3) == (0.75, 0.5, 0.6)
    assert precision_recall_f1(0, 0, 0) == (0, 0, 0)


@pytest.mark.parametrize("size", [400, 30_000])
def test_the_interval_of_a_mean_is_two_standard_errors_wide_on_each_side(size):
    values = np.column_stack([np.arange(size) % 2, np.ones(size)])
    low, high = interval(values, lambda sums: sums[0] / sums[1])
    assert (0.5 - low, high - 0.5) == pytest.approx([1.96 * 0.5 / size**0.5] * 2, rel=0.15)
    assert interval(values, lambda sums: sums[0] / sums[1]) == (low, high)


def test_no_documents():
    assert interval(np.zeros((0, 3)), lambda sums: 1 / sums[0]) == (0, 0)
