"""The parts open in pandas and DuckDB as they are, by the calls that the manual gives."""

import duckdb
import pandas
import pytest

from tests.results_fixture import titlecore
from titlecore.demo import SAMPLE

DOCUMENTS = [
    {"id": "007", "text": "讀《紅樓夢》和《𠀀記》。", "year": 1998},
    {"id": "008", "text": "天氣好。"},
    {"id": "009", "text": "The council approved a new bridge."},
]


def frame(folder, extension):
    if extension == "parquet":
        return pandas.read_parquet(sorted(folder.glob("part-*.parquet")))
    parts = sorted(folder.glob("part-*.jsonl"))
    return pandas.concat(pandas.read_json(part, lines=True, dtype=False) for part in parts)


@pytest.mark.parametrize("extension", ["jsonl", "parquet"])
def test_every_jobs_parts(job, tmp_path, extension):
    form = ["--output-format", extension]
    folders = {
        name: job(name, DOCUMENTS, *form, "--split-bytes", 80) for name in ("ingest", "tag", "headline")
    }
    for folder in folders.values():
        assert sorted(frame(folder, extension)["id"]) == ["007", "008", "009"]
        rows = duckdb.sql(f"select * from '{folder}/part-*.{extension}' order by id").fetchall()
        assert [row[0] for row in rows] == ["007", "008", "009"]
    spans = pandas.json_normalize(frame(folders["tag"], extension)["titles"].explode().dropna().tolist())
    assert spans["text"].tolist() == ["紅樓夢", "𠀀記"]
    parts = folders["tag"] / f"part-*.{extension}"
    query = f"select id, t.text, t.start from '{parts}', unnest(titles) as u(t) order by 3"
    assert duckdb.sql(query).fetchall() == [("007", "紅樓夢", 2), ("007", "𠀀記", 8)]

    index = tmp_path / "index"
    catalogue = ["--catalogue", SAMPLE / "catalogue.txt"]
    assert titlecore("index", folders["tag"], *catalogue, "-o", index, *form, "--workers", 1) == 0
    assert frame(index, extension)["mentions"].tolist() == [1, 1]
    query = f"select title, occurrences[1].id from '{index}/part-*.{extension}' where len(catalogue) > 0"
    assert duckdb.sql(query).fetchall() == [("紅樓夢", "007")]


def test_duckdb_reads_a_key_that_first_appears_late(job):
    tags = job("tag", [{"text": "天氣好。"}] * 21_000 + DOCUMENTS)
    parts = f"read_json('{tags}/part-*.jsonl', sample_size = -1, union_by_name = true)"
    assert duckdb.sql(f"select count(*), count(reason), sum(len(titles)) from {parts}").fetchall() == [
        (21_003, 1, 2)
    ]
