"""`train` builds on the starter model, and what a user teaches it holds."""

import json
import shutil

import apache_beam as beam
import pytest

import titlecore
from tests.corpora import SAMPLE, read_lines, results, tables, write_lines
from titlecore.model import tasks
from transforms import TrainModel

POST = "最近剧荒，推荐你看雾港来信和山城旧事，都很好看。"
FAMOUS = "我觉得肖申克的救赎比那个好多了"
NEWS = SAMPLE / "summaries.jsonl"


def titles(folder, text):
    return [each["text"] for each in titlecore.load(folder).tag(text)]


def terms(cli, folder):
    return json.loads(cli("inspect", folder, "--json").out)["inherited_terms"]


def test_a_model_knows_what_the_starter_knew_and_says_so(cli, tmp_path):
    assert "CC BY-SA 4.0" in cli("train", NEWS, "--model", tmp_path).err
    assert titles(tmp_path, POST) == titles(None, POST) == ["雾港来信", "山城旧事"]
    assert titles(tmp_path, FAMOUS) == titles(None, FAMOUS) == ["肖申克的救赎"]
    assert "CC BY-SA 4.0" in terms(cli, tmp_path)[0]
    assert "nothing has changed" in cli("train", NEWS, "--model", tmp_path).err

    assert "CC BY-SA" not in cli("train", NEWS, "--model", tmp_path, "--no-starter").err
    assert titles(tmp_path, FAMOUS) != titles(None, FAMOUS) and terms(cli, tmp_path) == []
    assert "nothing has changed" in cli("train", NEWS, "--model", tmp_path, "--no-starter").err


def test_without_the_starter_nothing_of_it_is_read(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "load_starter", lambda _: pytest.fail("the starter was read"))
    titlecore.train(tmp_path / "python", read_lines(NEWS), starter=False)
    with beam.Pipeline("FnApiRunner") as pipeline:
        _ = (
            pipeline
            | beam.Create(read_lines(NEWS))
            | TrainModel(tmp_path / "beam", source="a", starter=False)
        )
    cli("merge", tmp_path / "python", "-o", tmp_path / "merged")
    assert "tagging-learned" in tables(tmp_path / "python")
    assert tables(tmp_path / "python") == tables(tmp_path / "beam") == tables(tmp_path / "merged")


def test_a_corpus_with_no_titles_at_all_gives_the_starters_knowledge(tmp_path):
    titlecore.train(tmp_path, ["今天各地天氣晴朗。"])
    assert titles(tmp_path, POST) == ["雾港来信", "山城旧事"]


def test_a_catalogues_aliases_are_known_titles(cli, tmp_path):
    catalogue = tmp_path / "works.csv"
    catalogue.write_text("書名,又名\n霧港來信,港城家書 / Fog Letters\n山城舊事,\n", encoding="utf-8")
    said = cli("count", NEWS, "--catalogue", catalogue, "--model", tmp_path / "model").err
    assert json.loads(cli("inspect", tmp_path / "model", "--json").out)["tagging"]["catalogue_titles"] == 4
    assert "not used" not in said


def test_corrections_made_in_label_studio_stick(cli, sample_model, tmp_path):
    model, tags, tasks_file = (
        shutil.copytree(sample_model, tmp_path / "model"),
        tmp_path / "tags",
        tmp_path / "a.json",
    )
    cli("tag", SAMPLE / "new.jsonl", "--model", model, "-o", tags)
    cli("export", "label-studio", tags, "-o", tasks_file)
    corrected, wanted = json.loads(tasks_file.read_bytes()), {}
    for task in corrected:  # Each loses its first title, and gains the last two characters as one.
        size = len(task["data"]["text"])
        kept = [each for each in task.pop("predictions")[0]["result"][1:] if each["value"]["end"] < size - 2]
        added = {"type": "labels", "value": {"start": size - 2, "end": size, "labels": ["Title"]}}
        task["annotations"] = [{"result": [*kept, added]}]
        wanted[task["data"]["document"]] = [
            (each["value"]["start"], each["value"]["end"]) for each in (*kept, added)
        ]
    cli("train", "--model", model, "--labelled", write_lines(tmp_path / "corrected.jsonl", corrected))
    cli("tag", SAMPLE / "new.jsonl", "--model", model, "-o", tags, "--refresh")
    served = {id: row for id, row in results(tags).items() if id in wanted}
    assert len(wanted) > 5 and wanted == {
        id: [(each["start"], each["end"]) for each in row["titles"] if each["field"] == "text"]
        for id, row in served.items()
    }
