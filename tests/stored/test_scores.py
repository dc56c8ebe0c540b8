"""A released model scores as it did in its release. `scores.py` says how the golden scores are made."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.stored.scores import scores
from titlecore.model.loaded import Scorers
from titlecore.model.store import Store

HERE = Path(__file__).parent
GOLDEN = {
    path.stem.removeprefix("scores-"): json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(HERE.glob("scores-*.json"))
}
# Scores are rounded to four places, and another CPU may round one the other way.
TOLERANCE = 2.5e-4


@pytest.fixture(scope="module")
def open_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")

    def scorers(name):
        if name == "starter":
            return Scorers()
        if not (folder / name).exists():
            with tarfile.open(HERE / f"{name}.tar.xz") as archive:
                archive.extractall(folder / name, filter="data")
        return Scorers.open(Store(folder / name / "model"))

    return scorers


def assert_golden(scorers, model, task):
    assert scores(scorers, *task.split()) == pytest.approx(GOLDEN[model][task], abs=TOLERANCE)


@pytest.mark.parametrize(("model", "task"), [(model, task) for model in GOLDEN for task in GOLDEN[model]])
def test_a_released_model_gives_its_golden_scores(open_model, model, task):
    assert_golden(open_model(model), model, task)
