import gzip
import json
import shutil

import pytest

from tests.results_fixture import write_lines
from titlecore.diff.spans import Span, changes

DOCUMENTS = [
    {"id": "1", "title": "談甲乙丙", "text": "他讀《西遊記》，又讀甲乙丙和子丑寅卯。"},
    {"id": "2", "text": "她读《围城》和《西遊記》。"},
    {"id": "3", "text": "再讀《圍城》，還有《圍城》。"},
    {"id": "4", "text": "今天天氣很好。"},
    {"id": "5", "text": "No Chinese here."},
]


@pytest.fixture
def tag(job, tmp_path):
    """Tags by the rules, with lists of titles that make two jobs differ."""

    def run(name, documents, *flags, **lists):
        for kind, titles in lists.items():
            (path := tmp_path / f"{name}-{kind}.txt").write_text("\n".join(titles) + "\n", "utf-8")
            flags += (f"--{kind}", path)
        return job("tag", documents, "--method=rules", *flags, name=name)

    return run


@pytest.fixture
def diff(cli):
    return lambda *words: json.loads(cli("diff", *words, "--json").out)


def pair(tag, old_flags=(), new_flags=()):
    old = tag("old", DOCUMENTS, *old_flags, always=["子丑寅"])
    return old, tag("new", DOCUMENTS, *new_flags, always=["子丑寅卯", "甲乙丙"], never=["圍城"])


def counts(result, *names):
    return tuple(
        result["documents"][name] for name in names or ("compared", "changed", "only_in_old", "only_in_new")
    )


@pytest.mark.parametrize("kind", ["jsonl", "avro", "parquet"])
def test_changes_are_counted_in_all_and_by_work(tag, diff, kind):
    result = diff(*pair(tag, ["--output-format", kind], ["--split-bytes=100", "--workers=2"]))
    assert counts(result) == (4, 3, 0, 0) and counts(result, "unserved", "from_other_content") == (1, 0)
    assert result["spans"] == {"kept": 2, "added": 2, "removed": 3, "moved": 1}
    assert result["tables"][3]["rows"] == [
        ["圍城", 3, 0, 0, 3, 0],
        ["甲乙丙", 0, 2, 2, 0, 0],
        ["子丑寅", 1, 0, 0, 0, 1],
        ["子丑寅卯", 0, 1, 0, 0, 1],
    ]
    removed, added, moved, _ = (work["examples"] for work in result["works"])
    assert [(each["id"], each["old"]["text"], each["new"]) for each in removed] == [
        ("2", "围城", None),
        ("3", "圍城", None),
        ("3", "圍城", None),
    ]
    assert removed[0]["context"] == {"left": "她读《", "right": "》和《西遊記》。"}
    assert {each["new"]["field"]: each["context"]["left"] for each in added}["title"] == "談"
    assert [(moved[0][side]["start"], moved[0][side]["end"]) for side in ("old", "new")] == [
        (14, 17),
        (14, 18),
    ]


def test_the_tables_show_as_many_works_and_examples_as_asked(tag, cli, diff):
    old, new = pair(tag)
    shown = cli("diff", old, new).out
    assert "子丑寅 → 子丑寅卯" in shown and "text 14:17 → 14:18" in shown and "她读《⟦围城⟧》" in shown
    shown = cli("diff", old, new, "--top=1", "--examples=1").out
    assert shown.count("⟦") == 1 and "甲乙丙" not in shown and "1 of 4" in shown
    totals = diff(old, new, "--top=0")
    assert (totals["works"], totals["changed_works"]) == ([], 4)
    assert "the same spans" in cli("diff", old, old).out


def test_a_long_table_is_not_cut_and_a_users_text_stays_text(tag, cli):
    titles = [f"[red]第{n}號:smile:[/]" for n in range(70)]
    documents = [{"id": "[/x]\x1b[2J", "text": f"讀\n《{title}》"} for title in titles]
    shown = cli("diff", tag("old", documents), tag("new", documents, never=titles), "--top=70").out
    assert all(f"讀\\n《⟦{title}⟧》" in shown for title in titles)
    assert "[/x]\\x1b[2J" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("flags", "gone", "has_context"),
    [([], ["new"], True), ([], ["old", "new"], False), (["--with-text"], ["old", "new"], True)],
)
def test_context_comes_from_whichever_side_still_has_it(tag, diff, tmp_path, flags, gone, has_context):
    old, new = pair(tag, flags)
    for name in gone:
        (tmp_path / f"{name}.jsonl").unlink()
    result = diff(old, new)
    assert {bool(each["context"]) for work in result["works"] for each in work["examples"]} == {has_context}
    assert counts(result) == (4, 3, 0, 0) and bool(result["notes"]) != has_context


def test_ids_that_repeat_are_paired_by_file_and_in_order(tag, diff, tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for name in "abc":
        write_lines(
            inputs / f"{name}.jsonl", [{"id": n % 2, "text": f"讀《{name}{n}號》"} for n in range(30)]
        )
    old = tag("old", inputs, "--split-bytes=300")
    sorted(old.glob("part-*"))[5].unlink()
    tag("old", inputs)  # The part that is made again comes last.
    (inputs / "a.jsonl").unlink()
    (inputs / "b.jsonl").rename(inputs / "z.jsonl")
    with (inputs / "c.jsonl").open("a") as file:
        file.write('{"id": 0, "text": "讀《續集》"}\n')
    result = diff(old, tag("new", inputs))
    assert counts(result) == (60, 0, 30, 1) and counts(result, "from_other_content") == (30,)


@pytest.mark.parametrize("event", ["renamed and compressed", "moved, without ledgers", "replaced"])
def test_ids_made_from_positions_follow_their_file(tag, diff, tmp_path, event):
    documents = [{"text": f"讀《第{n}號》"} for n in range(10)]
    old = tag("old", path := write_lines(tmp_path / "a.jsonl", documents))
    if event == "renamed and compressed":
        (path := tmp_path / "b.jsonl.gz").write_bytes(gzip.compress((tmp_path / "a.jsonl").read_bytes()))
    elif event == "replaced":
        path = write_lines(tmp_path / "b.jsonl", documents[::-1])
    else:
        (tmp_path / "elsewhere").mkdir()
        path = path.rename(tmp_path / "elsewhere/a.jsonl")
        shutil.rmtree(old / ".titlecore")
    result = diff(old, tag("new", path, never=["第3號"]))
    assert counts(result) == ((0, 0, 10, 10) if event == "replaced" else (10, 1, 0, 0))


def test_documents_with_ids_of_their_own_are_paired_across_files_but_not_if_unserved(tag, diff):
    others = [
        {"id": "2", "text": "English now."},
        DOCUMENTS[2],
        DOCUMENTS[0],
        {"id": "9", "text": "《新書》"},
    ]
    result = diff(tag("old", DOCUMENTS), tag("new", others))
    assert counts(result) == (2, 0, 2, 1) and counts(result, "unserved", "unserved_in_one") == (1, 1)
    assert result["spans"] == {"kept": 3, "added": 0, "removed": 0, "moved": 0}


def test_what_is_no_output_of_tag_is_refused(tag, job, cli, counted, tmp_path):
    tags = tag("old", DOCUMENTS)
    for other, message in [
        (job("ingest", DOCUMENTS), "made by `titlecore ingest`, not by tag"),
        (counted, "made by `titlecore count`"),
        (tmp_path, "no job's output"),
        (tmp_path / "none", "no such folder"),
    ]:
        assert message in cli("diff", tags, other, status=2).err
    assert "name two outputs" in cli("diff", tags, status=2).err


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([("text", 0, 6)], [("text", 0, 2), ("text", 3, 6)], ["moved", "added"]),
        ([("text", 0, 2), ("text", 3, 6)], [("text", 0, 6)], ["moved", "removed"]),
        ([("text", 0, 2)], [("text", 2, 4)], ["removed", "added"]),
        ([("text", 0, 2)], [("title", 0, 3)], ["removed", "added"]),
        ([("text", 5, 8)], [("text", 0, 2), ("text", 6, 8)], ["added", "moved"]),
    ],
)
def test_a_span_has_moved_if_another_overlaps_it(old, new, expected):
    found = changes(*([Span(*each, "") for each in spans] for spans in (old, new)))
    assert [change for change, _, _ in found] == expected
