"""`export label-studio --least-certain` and `--work`."""

import json

import pytest

from tests.results_fixture import rows_of, without_checksums, write_lines

TEXTS = [
    "讀《紅樓夢》。",
    "讀《红楼梦》和《活著》。",
    "今天天氣很好。",
    "看《Apollo 13》。",
    "讀《活著》。",
    "English.",
]
SCORES = [[0.9], [0.95, 0.6], [], [0.51], [0.7], []]


@pytest.fixture
def tags(job, tmp_path):
    """Two files, with the scores set by hand."""
    (inputs := tmp_path / "in").mkdir()
    documents = [{"id": n, "title": "談《西遊記》" * (n == 0), "text": text} for n, text in enumerate(TEXTS)]
    write_lines(inputs / "a.jsonl", documents[:1]), write_lines(inputs / "b.jsonl", documents[1:])
    folder = job("tag", inputs, "--method=rules")
    rows = rows_of(folder)
    for row, scores in zip(rows, SCORES, strict=True):
        for title, score in zip(
            [each for each in row["titles"] if each["field"] == "text"], scores, strict=True
        ):
            title["score"] = score
    for part, some in zip(sorted(folder.glob("part-*")), (rows[:1], rows[1:]), strict=True):
        write_lines(part, some)
    without_checksums(folder)
    return folder


@pytest.fixture
def picked(cli, tags, tmp_path):
    def run(*flags):
        cli("export", "label-studio", tags, "-o", tmp_path / "tasks.json", *flags)
        return json.loads((tmp_path / "tasks.json").read_bytes())

    return run


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--least-certain=2"], [3, 1]),
        (["--least-certain=99"], [3, 1, 4, 0]),
        (["--least-certain=3", "--limit=1"], [3]),
        (["--work=红楼梦"], [0, 1]),
        (["--work=《紅樓夢》", "--limit=1"], [0]),
        (["--work=ＡＰＯＬＬＯ13"], [3]),
        (["--work=紅樓夢", "--least-certain=2"], [0, 1]),  # The doubt about 活著 does not count.
        (["--work=活着", "--least-certain=1"], [1]),
    ],
)
def test_documents_are_picked_with_all_their_spans(picked, flags, expected):
    tasks = picked(*flags)
    assert [task["data"]["text"] for task in tasks] == [TEXTS[n] for n in expected]
    scores = [[each["score"] for each in task["predictions"][0]["result"]] for task in tasks]
    assert scores == [SCORES[n] for n in expected]


def test_only_the_inputs_of_the_picked_documents_are_needed(picked, tmp_path):
    (tmp_path / "in/a.jsonl").unlink()
    assert len(picked("--least-certain=3")) == len(picked("--work=活著")) + 1 == 3


@pytest.mark.parametrize(
    ("work", "message"),
    [("水滸傳", "no mention of 水滸傳"), ("西游记", "try --field title"), (" ", "is empty")],
)
def test_a_work_without_mentions_leaves_no_file(cli, tags, tmp_path, work, message):
    said = cli(
        "export", "label-studio", tags, "-o", tmp_path / "out/tasks.json", "--work", work, status=2
    ).err
    assert message in said and not list(tmp_path.glob("out/*"))
