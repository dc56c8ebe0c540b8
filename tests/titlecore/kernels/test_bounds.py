"""Under `make test-bounds`, every kind of kernel refuses an index out of bounds. Otherwise none checks.

Each array is the start of a longer one, so that the unchecked runs touch no memory but their own.
"""

import contextlib
import os

import numpy as np
import pytest

from titlecore.kernels.intrinsics import LANES, add_rows, add_scaled, row_writer
from titlecore.kernels.jit import compiled, hot, inlined

pytestmark = pytest.mark.kernels


def past_the_end():
    checked = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
    return pytest.raises(IndexError) if checked else contextlib.nullcontext()


@inlined
def read_step(codes, at):
    return codes[at]


@compiled
def read(codes, at):
    return read_step(codes, at)


@row_writer
def put(row, column, first, second):
    row[column] = first + second


@hot
def write(row, column):
    put(row, column, 1, 2)


@hot
def add(target, at, weights, rows, count):
    add_rows(target, at, weights, rows, 0, count)


@hot
def step(weights, row, source, at):
    add_scaled(weights, row, source, at, 0.5)


def test_a_read_in_an_inlined_step():
    codes = np.zeros(9, np.uint32)[:2]
    read(codes, 1)
    with past_the_end():
        read(codes, 2)


def test_a_write_by_a_row_writer():
    row = np.zeros(9, np.int32)[:2]
    write(row, 1)
    assert row.tolist() == [0, 3]
    with past_the_end():
        write(row, 2)


@pytest.mark.parametrize(("at", "last_row", "count"), [(2, 1, 2), (1, 2, 2), (1, 1, 3)])
def test_a_sum_of_vectors(at, last_row, count):
    target, weights = np.zeros(99, np.float32)[: LANES + 1], np.arange(48, dtype=np.int8).reshape(3, -1)[:2]
    add(target, 1, weights, np.array([0, 1], np.int32), 2)
    assert target.tolist() == [0, *weights.sum(axis=0)]
    with past_the_end():
        add(target, at, weights, np.array([0, last_row, 0], np.int32)[:2], count)


@pytest.mark.parametrize(("row", "at"), [(2, 1), (1, 2)])
def test_a_scaled_vector(row, at):
    weights, source = np.zeros((3, LANES), np.float32)[:2], np.arange(99, dtype=np.float32)[: LANES + 1]
    step(weights, 1, source, 1)
    assert weights.tolist() == [[0] * LANES, (source[1:] / 2).tolist()]
    with past_the_end():
        step(weights, row, source, at)
