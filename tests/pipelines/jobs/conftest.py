import json
from collections import Counter
from pathlib import Path

import pytest

from pipelines.cli import main
from tests.corpora import rows, run_json, small_waves, write_lines


class Project:
    """A folder `in` of numbered records and its results `o`, in the current folder."""

    def __init__(self, cli):
        self.cli = cli

    def put(self, name, first, last, mode="w", field="text", ids=True):
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        with open(f"in/{name}", mode, encoding="utf-8") as file:
            if name.endswith(".csv") and mode == "w":
                print(f"id,{field}", file=file)
            for i in range(first, last + 1):
                record = {**({"id": str(i)} if ids else {}), "title": "新片", field: f"第{i}篇談《活着》。"}
                line = (
                    f"{i},{record[field]}"
                    if name.endswith(".csv")
                    else json.dumps(record, ensure_ascii=False)
                )
                print(line, file=file)
        return Path("in", name)

    def ingest(self, *words, status=0):
        inputs = [] if words and not str(words[0]).startswith("-") else ["in"]
        return self.cli(
            "ingest", *inputs, *words, "-o", "o", "--output-format=jsonl", "-q", status=status
        ).err

    def holds(self, *ranges, folder="o"):
        """Whether the rows are those of these ranges of ids, once each."""
        expected = Counter(str(i) for first, last in ranges for i in range(first, last + 1))
        found = Counter(row["id"] for row in rows(folder))
        assert (found - expected, expected - found) == (Counter(), Counter())
        return True

    @property
    def parts(self):
        return sorted(Path("o").glob("part-*"))

    @property
    def new(self):
        return run_json("o")["new"]["documents"]


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Project(cli)


@pytest.fixture
def set_waves(monkeypatch):
    """Has the jobs in this process work in waves of so many files, and returns the constants for that."""

    def set_to(files):
        for name, value in (constants := small_waves(files)).items():
            monkeypatch.setattr(name, value)
        return constants

    return set_to


@pytest.fixture(params=["at once", pytest.param("in waves", marks=pytest.mark.slow)])
def either_way(request, set_waves):
    """Runs a test a second time with each file in a wave of its own, unless it is related to another."""
    return set_waves(1) if request.param == "in waves" else {}


@pytest.fixture(scope="session")
def two_versions(tmp_path_factory):
    """A model whose second version, unlike its first, knows the title 霧港燈塔. Tests must not change it."""
    folder = tmp_path_factory.mktemp("versions")
    for number, title in enumerate(["紅樓夢", "霧港燈塔"]):
        corpus = write_lines(
            folder / f"{number}.jsonl", [{"text": f"第{i}人讀《{title}》。"} for i in range(3)]
        )
        assert main(["count", str(corpus), "--model", str(folder / "model"), "--workers=1", "-q"]) == 0
    return folder / "model"
