"""The accuracy targets, from the command line, on the real corpora."""

import json

import pytest

import titlecore
from benchmarks.open_sets import LIST_KINDS
from pipelines.cli import main
from tests.corpora import read_lines, tables, write_lines
from titlecore.metrics.headlines import word_keys
from titlecore.text.segmenter import default_segmenter

pytestmark = pytest.mark.real_data


def train(folder, *arguments):
    assert main(["train", *map(str, arguments), "--model", str(folder), "-q"]) == 0
    return folder


def f1(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").out)["f1"]


@pytest.fixture(scope="module")
def catalogues(shared_data):
    paths = [*sorted(shared_data.glob("zh/catalogues/*")), *shared_data.glob("zh/works/*")]
    named = (f"{LIST_KINDS[each.name]}={each}" if each.name in LIST_KINDS else each for each in paths)
    return [f"--catalogue={each}" for each in named]


@pytest.fixture(scope="module")
def tagging_model(shared_data, catalogues, tmp_path_factory):
    zh = shared_data / "zh"
    flags = [*catalogues, "--labelled", zh / "labelled/*-train.jsonl", "--labelled", zh / "more-labelled"]
    return train(tmp_path_factory.mktemp("tagging"), zh / "text", zh / "more-text", *flags)


@pytest.mark.parametrize(("name", "least"), [("newswire", 0.48), ("summaries", 0.85)])
def test_bayes(cli, shared_data, tagging_model, name, least):
    gold = shared_data / f"zh/labelled/{name}-dev.jsonl"
    assert f1(cli, "tag", gold, "--model", tagging_model, "--method", "bayes") >= least


@pytest.mark.parametrize(
    ("name", "trained", "starter"),
    [
        ("genres/mixed", 0.855, 0.84),
        ("genres/bare", 0.57, 0.51),
        ("genres/questions", 0.63, 0.64),
        ("genres/requests", 0.695, 0.695),
        ("labelled/summaries", 0.95, 0.925),
        ("labelled/newswire", 0.87, 0.855),
        ("labelled/cluener", 0.875, 0.765),
        ("labelled/forum", 0.855, 0.86),
    ],
)
def test_tagging(cli, shared_data, tagging_model, name, trained, starter):
    gold = shared_data / f"zh/{name}-dev.jsonl"
    assert f1(cli, "tag", gold, "--model", tagging_model) >= trained
    assert f1(cli, "tag", gold) >= starter


@pytest.mark.parametrize(
    ("name", "starter", "trained", "precision", "recall"),
    [
        ("labelled/newswire", 0.91, 0.91, 0.87, 0.95),
        ("labelled/summaries", 0.90, 0.92, 0.89, 0.90),
        ("genres/mixed", 0.85, 0.885, 0.93, 0.96),
    ],
)
def test_kinds_and_links(
    cli, shared_data, tagging_model, catalogues, name, starter, trained, precision, recall
):
    def figures(*flags):
        return json.loads(cli("evaluate", "tag", shared_data / f"zh/{name}-dev.jsonl", *flags, "--json").out)

    assert figures()["kind_accuracy"] >= starter
    assert figures("--model", tagging_model)["kind_accuracy"] >= trained
    linked = figures("--model", tagging_model, *catalogues)
    assert linked["link_precision"] >= precision and linked["link_recall"] >= recall


def test_a_model_of_one_archive_keeps_what_the_starter_knew(cli, shared_data, tmp_path):
    model = train(tmp_path, shared_data / "zh/text/hk-news-sample.jsonl.gz")
    assert f1(cli, "tag", shared_data / "zh/labelled/forum-dev.jsonl", "--model", model) >= 0.84


def test_tagging_without_title_marks(cli, shared_data, tagging_model, tmp_path):
    rewritten = [
        {**each, "text": each["text"].translate(str.maketrans("《》〈〉", "「」「」"))}
        for each in read_lines(shared_data / "zh/labelled/summaries-dev.jsonl")
    ]
    assert f1(cli, "tag", write_lines(tmp_path / "gold.jsonl", rewritten), "--model", tagging_model) >= 0.88


def headline_model(sets, folder, name):
    bodies = [sets / "te-bodies-only.jsonl.gz"] if name == "te-news" else []
    return train(folder, sets / f"{name}-train.jsonl.gz", *bodies)


@pytest.mark.parametrize(
    ("name", "references", "least_f1", "least_gain"),
    [
        ("te-news", [0.189, 0.216], 0.32, 1.51),
        ("en-news", None, 0.31, 1.52),
        ("ml-news", None, 0.335, 1.92),
        ("ja-news", None, 0.50, 2.22),
        ("en-reuters", [0.266, 0.296], 0.48, 1.33),
        ("zh-broadcast", [0.314, 0.360], 0.54, 1.82),
        ("zh-abstracts", [0.320, 0.367], 0.525, 1.45),
    ],
)
def test_headlines(cli, shared_data, tmp_path, name, references, least_f1, least_gain):
    dev, model = (
        shared_data / f"headlines/{name}-dev.jsonl.gz",
        headline_model(shared_data / "headlines", tmp_path, name),
    )
    systems = json.loads(cli("evaluate", "headline", dev, "--model", model, "--json").out)["languages"][
        name[:2]
    ]["systems"]
    bmw, bmw_tf, learned, first_k = (systems[each] for each in ("bmw", "bmw-tf", "learned", "first-k"))
    assert not references or [bmw["f1"], bmw_tf["f1"]] == pytest.approx(references, abs=0.005)
    assert learned["f1"] >= least_f1
    assert learned["rouge_l"] >= least_gain * first_k["rouge_l"]

    documents, segmenter = list(titlecore.read(str(dev))), default_segmenter().in_language(name[:2])
    written = [row["headline"] for row in titlecore.load(model).headline_many(documents)]
    ours, theirs = (
        sum(map(len, word_keys(each, segmenter))) for each in (written, [d.title for d in documents])
    )
    assert ours <= 1.25 * theirs


@pytest.fixture(scope="module")
def japanese_model(shared_data, tmp_path_factory):
    flags = "--labelled", shared_data / "ja/labelled/gsd-train.jsonl.gz"
    return train(tmp_path_factory.mktemp("japanese"), shared_data / "ja/text", *flags)


def test_japanese(cli, shared_data, japanese_model):
    gold = shared_data / "ja/labelled/mixed-dev.jsonl"
    for flags, least in (((), 0.90), (("--model", japanese_model), 0.89)):
        found = json.loads(cli("evaluate", "tag", gold, *flags, "--json").out)
        assert found["f1"] >= least and found["kind_accuracy"] >= 0.91
    assert f1(cli, "tag", gold, "--model", japanese_model, "--method", "bayes") >= 0.63


def test_no_document_of_the_corpora_counts_for_the_other_language(japanese_model, tagging_model):
    assert "tagging" not in tables(japanese_model) and "tagging-ja" not in tables(tagging_model)
