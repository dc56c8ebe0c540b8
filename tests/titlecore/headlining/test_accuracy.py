import pytest

from benchmarks.headline_accuracy import read, train
from titlecore.headlining.evaluation import evaluate


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "published", "least", "times_published"),
    [
        ("te-news", (0.189, 0.216), 0.31, 1),
        ("en-reuters", (0.266, 0.296), 0.41, 1),
        ("zh-broadcast", (0.314, 0.360), 0, 1.3),
        ("zh-abstracts", (0.320, 0.367), 0, 1.35),
    ],
)
def test_accuracy_on_real_headlines(shared_data, name, published, least, times_published):
    folder = shared_data / "headlines"
    paths = [folder / f"{name}-train.jsonl.gz", *folder.glob(f"{name[:2]}-bodies-only.jsonl.gz")]
    headliner = train(document for path in paths for document in read(path))
    systems = evaluate(headliner, read(folder / f"{name}-dev.jsonl.gz"))["languages"][name[:2]]["systems"]
    assert (systems["bmw"]["f1"], systems["bmw-tf"]["f1"]) == pytest.approx(published, abs=0.005)
    assert systems["learned"]["f1"] >= max(least, times_published * systems["bmw-tf"]["f1"])
    assert systems["learned"]["rouge_l"] >= max(
        1.25 * systems["first-k"]["rouge_l"], systems["bmw-tf"]["rouge_l"]
    )
