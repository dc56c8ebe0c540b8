import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.results_fixture import rows_of, titlecore
from titlecore.demo import SAMPLE


def submit(tasks, corrected):
    """As Label Studio exports tasks whose predictions were all accepted."""
    submitted = [{**task, "annotations": task["predictions"]} for task in json.loads(tasks.read_bytes())]
    corrected.write_text(json.dumps(submitted))


@pytest.mark.slow
def test_the_demo_runs_twice_and_its_commands_and_the_manuals_run_as_shown(tmp_path, monkeypatch):
    folder = tmp_path / "my demo"

    def run(*words):
        command = [sys.executable, "-m", "pipelines", *words]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    shown, tags = run("demo", "-o", folder), rows_of(folder / "tags")
    assert "→ " in shown and "長生殿 (marks" in shown and "పెరిగిన పాల ధరలు" in shown
    assert "film, record F3)" in shown and re.search("紙鳶之城.*B5", shown) and "film, record F1)" in shown
    assert all(row["headline"] in shown for row in rows_of(folder / "headlines"))
    assert re.search(r"こころ \(marks, [\d.]+, book\), 先生の手紙 \(quotes", shown)
    assert len(list(folder.glob("*.html"))) == 6
    assert run("demo", "-o", folder) == shown
    (line,) = (
        line for line in shown.splitlines() if line.startswith("$ titlecore tag ") and "--model" in line
    )
    run(*shlex.split(line)[2:])
    assert rows_of(folder / "tags") == tags

    manual = (Path(__file__).parents[3] / "docs" / "results.md").read_text("utf-8")
    monkeypatch.chdir(folder)
    for program, command in re.findall("^(titlecore|cp) (.*)", manual, re.MULTILINE):
        if "corrected.json" in command:
            submit(folder / "doubtful.json", folder / "corrected.json")
        if program == "cp":
            subprocess.run([program, *shlex.split(command)], check=True)
        else:
            run(*shlex.split(command))
    tags, summary = rows_of(folder / "tags"), json.loads((folder / "tags/run.json").read_bytes())
    assert summary["refreshed"]["documents"] == len(tags)
    exec(re.search("```python(.*?)```", manual, re.DOTALL)[1], names := {})
    assert len(names["spans"]) == sum(n for _, n in names["works"]) == sum(len(row["titles"]) for row in tags)


def test_the_demo_leaves_a_users_folder_alone(tmp_path, capsys):
    (tmp_path / "model").mkdir()
    assert titlecore("demo", "-o", tmp_path) == 2
    assert "not from an earlier demo" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_the_demo_is_not_measured_on_what_it_learns_from():
    texts = [
        json.loads(line)["text"] for path in SAMPLE.glob("*.jsonl") for line in path.read_bytes().splitlines()
    ]
    assert len(set(texts)) == len(texts) > 150
