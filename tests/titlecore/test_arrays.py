import numpy as np
import pytest

from titlecore.arrays import load_arrays, save_arrays
from titlecore.errors import ModelError

ARRAYS = {
    "a": np.arange(7, dtype=np.uint8),
    "te/b": np.eye(3),
    "none": np.zeros((0, 3)),
    "one": np.array(2.5),
    "s": np.array(["書"]),
}


@pytest.mark.parametrize("compress", [False, True])
def test_arrays_come_back_aligned_and_numpy_opens_them_too(tmp_path, compress):
    save_arrays(path := str(tmp_path / "a.npz"), ARRAYS, compress=compress)
    for found in (load_arrays(path), np.load(path)):
        assert all(
            np.array_equal(found[name], each) and found[name].flags.aligned for name, each in ARRAYS.items()
        )


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_pickled_objects_are_refused(tmp_path, save):
    save(tmp_path / "a.npz", a=np.array([{}], object))
    with pytest.raises(ModelError, match="a.npz is damaged"):
        load_arrays(str(tmp_path / "a.npz"))
