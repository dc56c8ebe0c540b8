import json
from collections import Counter
from pathlib import Path

import pytest

from pipelines.cli import main
from tests.corpora import rows, run_json, write_lines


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
