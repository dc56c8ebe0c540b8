"""What holds for every method: rows, corrections, explanations and evaluation."""

import json
import math

import pytest

from titlecore.records import Document
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.taggers import NO_CHINESE

METHODS = ("rules", "bayes", "learned")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("threshold", [0, 0.5])
@pytest.mark.kernels
def test_rows_are_ordered_exact_and_independent_of_the_batch(model, noise, method, threshold):
    documents = noise(2, 80)
    results = model.rows(documents, method=method, threshold=threshold)
    assert results == [model.rows([each], method=method, threshold=threshold)[0] for each in documents]
    assert json.loads(json.dumps(results)) == results
    served = [(each, rows) for each, rows in zip(documents, results, strict=True) if rows != NO_CHINESE]
    assert sum(len(rows) for _, rows in served) > 20
    for document, rows in served:
        edges = [(row["field"] == "text", row[edge]) for row in rows for edge in ("start", "end")]
        assert edges == sorted(edges)
        for row in rows:
            assert getattr(document, row["field"])[row["start"] : row["end"]] == row["text"] != ""
            assert threshold <= row["score"] <= 1


@pytest.mark.parametrize("method", METHODS)
def test_documents_without_han_are_not_served(model, method):
    documents = [Document("", None, ""), Document("", None, "《Fog》"), Document("", "書", "😀《Fog》")]
    empty, latin, (row,) = model.rows(documents, method=method)
    assert (empty, latin, row["start"], row["end"]) == (NO_CHINESE, NO_CHINESE, 2, 5)
    assert model.rows([], method=method) == []


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", ["「", "《", '"', "》", "（", "好"])
@pytest.mark.kernels
def test_hostile_text(model, method, unit):
    assert ("甲乙", "marks") in model.titles(unit * 100_000 + "。\n\n電影《甲乙》", method=method)


@pytest.mark.parametrize("method", METHODS)
def test_corrections(model, method):
    text = "股市收盤，電影《霧港來信》與《股市風雲》上映。"
    found = model.titles(text, method=method, always=("股市", "《收盘》"), never=("雾港来信", "收盤"))
    assert found == [("股市", "always"), ("股市風雲", "marks")]


@pytest.mark.parametrize("method", ["bayes", "learned"])
def test_explanations_add_up_to_the_scores(model, method):
    text = "《霧港來信》之後，電影「鹿島燈」獲獎。業者祭出「鯨霧橋」。"
    explained = model.tagger(method=method).explain(text)
    json.dumps(explained)
    taken = [(span["text"], span["evidence"]) for span in explained["spans"] if span["taken"]]
    assert taken == model.titles(text, method=method)
    quotations = [span for span in explained["spans"] if span["text"] in ("鹿島燈", "鯨霧橋")]
    assert len(quotations) == 2
    for span in quotations:
        odds = sum(weight for *_, weight in span["weights"])
        assert span["score"] == pytest.approx(1 / (1 + math.exp(-odds)), abs=1e-3)
    assert model.tagger(method=method).explain("no Han")["spans"] == []


def gold(text, *titles, neutral=()):
    spans = (
        [[text.index(each), text.index(each) + len(each)] for each in names] for names in (titles, neutral)
    )
    return Document("7", "《標題不計》", text, meta=dict(zip(("titles", "neutral"), spans, strict=True)))


def test_evaluation(model):
    documents = [
        gold("《甲乙》《丙丁》《某某條例》", "甲乙", neutral=["某某條例"]),
        gold("她主演的電影「鹿島燈」下週上映。市府推動「鯨霧橋」政策已有三年。", "鹿島燈"),
        gold("霧港來信與無名之書。他喊「快走！」", "霧港來信", "無名之書"),
    ]
    result = evaluate(model.tagger(method="bayes"), iter(documents))
    json.dumps(result)
    assert (result["documents"], result["precision"], result["recall"], result["f1"]) == (3, 0.75, 0.75, 0.75)
    tables = {table["name"]: table["rows"] for table in result["tables"]}
    assert all(len(row) == len(table["columns"]) for table in result["tables"] for row in table["rows"])
    counts = {name: [row[1:4] for row in rows] for name, rows in tables.items()}
    assert counts["by-marking"] == [[1, 1, 0], [1, 0, 0], [1, 0, 1]]
    assert counts["seen-unseen"] == [[1, 0, 0], [2, 1, 1]]
    assert counts["published-totals"] == [[2, 1, 1], [1, 0, 0], [3, 1, 1]]
    assert len(tables["bayes-features"]) == 15
    assert [row[2:] for row in tables["rules"][1:]] == [
        [2, 1, 1, 3, None],
        [1, 1, 0, 2, None],
        [None, None, 1, 1, 2],
        [1, 1, 0, 1, 1],
        [0, 0, 0, 1, 1],
    ]
    assert [0.5, 0.75, 0.75, 0.75] in tables["precision-recall"]
    assert {(error["kind"], error["text"]) for error in result["errors"]} == {
        ("wrong", "丙丁"),
        ("missed", "無名之書"),
    }


def test_evaluating_nothing(model):
    assert evaluate(model.tagger(), [])["f1"] == 0
