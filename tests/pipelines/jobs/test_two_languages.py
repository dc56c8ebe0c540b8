"""One model for Chinese and Japanese, from the command line."""

import json

import pytest

from pipelines.cli import main
from tests.corpora import SAMPLE, results, run_json, tables, write_lines
from tests.titlecore.formats.conftest import marc
from titlecore.formats.reading import read
from titlecore.works.index.dates import read_date

WORKS = ["霧の港", "羅生門", "朝の台所", "星を数える人"]
CHINESE = [SAMPLE / "summaries.jsonl", "--catalogue", SAMPLE / "catalogue.txt"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    texts = [
        {"id": f"{work}{day}", "date": f"2025-03-{day:02d}", "text": f"映画『{work}』が{day}日に公開された。"}
        for work in WORKS
        for day in range(1, 6)
    ]
    write_lines(folder / "ja.jsonl", texts)
    labelled = [
        {"text": "昨日は霧の港を観た。", "titles": [[3, 6]]},
        {"text": "羅生門上映。", "titles": [[0, 3]]},
    ]
    write_lines(folder / "labelled.jsonl", labelled)
    rows = "".join(f"F{i},{work},映画,1950,黒田 明\n" for i, work in enumerate(WORKS[:3]))
    (folder / "works.csv").write_text(
        f"ID,タイトル,種別,公開年,監督\n{rows}B1,羅生門,小説,1915,芥川\n", "cp932"
    )
    japanese = [
        folder / "ja.jsonl",
        "--catalogue",
        folder / "works.csv",
        "--labelled",
        folder / "labelled.jsonl",
    ]
    both = [CHINESE[0], *japanese, *CHINESE[1:]]
    for name, inputs in {"zh": CHINESE, "ja": japanese, "both": both}.items():
        assert main(["train", *map(str, inputs), "--model", str(folder / name), "--workers=1", "-q"]) == 0
    return folder


def tagging(model):
    return {part: name for part, name in tables(model).items() if part.startswith("tagging")}


def test_neither_language_disturbs_the_other(cli, folder, tmp_path):
    assert tagging(folder / "ja").keys() == {"tagging-ja", "tagging-learned-ja"}
    assert tagging(folder / "both") == tagging(folder / "zh") | tagging(folder / "ja")
    cli("merge", folder / "zh", folder / "ja", "-o", tmp_path)
    assert tagging(tmp_path) == tagging(folder / "both")
    cli("count", "--model", tmp_path, *(f"--forget={each}" for each in folder.glob("*.*")))
    assert (
        "tagging-ja" not in tables(tmp_path)
        and tables(tmp_path)["tagging"] == tables(folder / "zh")["tagging"]
    )
    said = cli(
        "tag", folder / "ja.jsonl", "--model", tmp_path, "-o", tmp_path.with_name("left"), status=1
    ).err
    assert "the model has no counts for Japanese" in said


def test_a_model_says_which_language_it_lacks(cli, folder, tmp_path):
    cli("tag", SAMPLE / "japanese.jsonl", SAMPLE / "new.jsonl", "--model", folder / "zh", "-o", tmp_path)
    reason = "the model has no counts for Japanese"
    assert results(tmp_path)["ja-1"] == {"id": "ja-1", "titles": [], "reason": reason}
    assert run_json(tmp_path)["counters"]["unserved_by_reason"][reason] == 3


def test_links_the_index_the_report_and_the_exports(cli, folder, tmp_path):
    model, tags = ("--model", folder / "both"), tmp_path / "tags"
    cli("tag", folder / "ja.jsonl", *model, "--catalogue", folder / "works.csv", "-o", tags)
    [title] = results(tags)["羅生門1"]["titles"]
    assert (title["kind"], title["record"]) == ("film", "F1")
    cli("index", tags, "-o", tmp_path / "index")
    assert "星を数える人" in cli("works", tmp_path / "index", "--uncatalogued", "--kind", "film").out
    assert "羅生門』が3日に" in cli("mentions", tmp_path / "index", "羅生門").out.replace("**", "")
    assert "霧\tB-TITLE" in cli("export", "bio", tags).out.replace(" ", "\t")
    assert "霧の港" in cli("export", "lexicon", folder / "both").out
    for reported in (tags, folder / "both"):
        cli("report", reported, "-o", tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "霧の港" in page and 'lang="ja"' in page
    assert json.loads(cli("inspect", folder / "both", "--json").out)["tagging-ja"]["catalogue_titles"] == 3


def test_evaluation_takes_the_language_of_its_file(cli, folder):
    found = json.loads(
        cli("evaluate", "tag", folder / "labelled.jsonl", "--model", folder / "ja", "--json").out
    )
    assert (found["recall"], found["unserved"]) == (1, {})


def test_a_date_in_a_japanese_era():
    assert [read_date(each).text for each in ("令和6年3月5日", "平成元年1月")] == ["2024-03-05", "1989-01"]


def test_explain_takes_a_language(cli, folder):
    explained = cli(
        "explain", "tag", "映画『羅生門』公開", "--language", "ja", "--model", folder / "both", "--json"
    )
    [span] = [each for each in json.loads(explained.out)["spans"] if each["taken"]]
    assert (span["text"], span["evidence"]) == ("羅生門", "marks")


@pytest.mark.parametrize(
    ("own", "linked", "title"),
    [
        ("吾輩は猫である /", ["ワガハイ ワ ネコ デ アル", "Wagahai wa neko de aru"], "吾輩は猫である"),
        ("1Q84.", ["イチキュウハチヨン", "Ichikyuhachiyon"], "1Q84"),
        ("Wagahai wa neko de aru /", ["吾輩は猫である /"], "吾輩は猫である"),
        ("ONE PIECE.", ["ワン ピース"], "ONE PIECE"),
        ("Noruwei /", ["ノルウェイ /"], "ノルウェイ"),
    ],
)
def test_a_marc_record_gives_its_title_and_not_how_it_is_read(tmp_path, own, linked, title):
    fields = [("245", f"$6880-01$a{own}"), *(("880", f"$6245-01$a{each}") for each in linked)]
    (tmp_path / "a.mrc").write_bytes(marc(fields, coding="a"))
    assert [each.title for each in read(str(tmp_path / "a.mrc"), role="catalogue")] == [title]
