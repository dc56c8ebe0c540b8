import numpy as np
import pytest

from titlecore.headlining import groups
from titlecore.text.keys import string_keys


@pytest.mark.parametrize("seed", range(5))
def test_compiled_loops_agree_with_plain_python(seed):
    rng = np.random.default_rng(seed)
    bounds, wanted_bounds = (groups.bounds_of(rng.integers(0, 40, 30) * rng.integers(0, 2, 30)) for _ in "ab")
    alphabet = string_keys([str(n) for n in range(25)])
    keys, wanted = rng.choice(alphabet, bounds[-1]), rng.choice(alphabet, wanted_bounds[-1])
    scores = rng.integers(0, 5, bounds[-1])
    best, firsts, found = [], [], []
    for group in range(30):
        rows = range(bounds[group], bounds[group + 1])
        best += sorted(rows, key=lambda row: -scores[row])[:4]
        first = {keys[row]: row for row in reversed(rows)}
        firsts += [first[keys[row]] for row in rows]
        found += [first.get(key, -1) for key in wanted[wanted_bounds[group] : wanted_bounds[group + 1]]]
    assert groups.best(scores, bounds, 4)[0].tolist() == best
    assert groups.locate(keys, bounds, wanted, wanted_bounds).tolist() == found
    numbers, first_rows, _ = groups.distinct(keys, bounds)
    assert first_rows[numbers].tolist() == firsts
    values, size = scores.astype(np.float32), len(first_rows)
    assert groups.total(values, numbers, size).tolist() == [values[numbers == n].sum() for n in range(size)]
    assert groups.highest(values, numbers, size).tolist() == [values[numbers == n].max() for n in range(size)]
