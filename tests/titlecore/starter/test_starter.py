import os
from pathlib import Path

import pytest

import titlecore
from tests.corpora import read_lines
from titlecore import starter

CASES = read_lines(Path(__file__).with_name("cases.jsonl"))


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("她主演的電影「霧港來信」下週上映，市府則推動「青年安居」計畫。", ["霧港來信"]),
        ("他的新小说《雾港来信》出版了，雾港来信写的是一座小城。", ["雾港来信", "雾港来信"]),
        ("根據紐約時報報導，股市今天小幅上漲。", ["紐約時報"]),
        ("樂團的巡迴演唱會《夏夜晚風》下月開跑。", []),
    ],
)
def test_it_tags_with_no_model(text, titles):
    assert [title["text"] for title in titlecore.load().tag(text)] == titles


@pytest.mark.parametrize(
    "footer", [" 《詳全文...》", "\n\n《繼續閱讀》", "《點我看更多>>》\n", "《查看原文…》"]
)
def test_it_refuses_a_footer_that_it_has_never_seen(footer):
    found = titlecore.load().tag(f"她主演的電影「霧港來信」昨天在台北舉行首映。{footer}")
    assert [title["text"] for title in found] == ["霧港來信"]


def test_a_title_that_ends_a_text_or_trails_off_is_no_footer():
    texts = [
        "《紅樓夢》",
        "這個暑假我讀了他最新的小說《如果有一天……》，很好看。",
        "這部小說《等待...》寫的是一座小城。",
    ]
    assert [len(found) for found in titlecore.load().tag_many(texts)] == [1, 1, 1]


@pytest.mark.parametrize("text", ["激素", "房间很小，洗手间不干净，空调也不制冷。"])
def test_ordinary_words_are_no_titles(text):
    assert titlecore.load().tag(text) == []


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_cases_that_users_met(case):
    found = titlecore.load().tag(case["text"])
    assert [[title["start"], title["end"]] for title in found] == case["titles"]


def test_a_title_vouches_for_its_other_mentions_but_not_for_a_common_word():
    text = "電影《鯨島沙雪》和《會議》上映。市議會的會議將在下午舉行。"
    found = titlecore.load().tag(text, title="鯨島沙雪票房破億")
    assert [(each["field"], each["text"]) for each in found] == [
        ("title", "鯨島沙雪"),
        ("text", "鯨島沙雪"),
        ("text", "會議"),
    ]


def test_a_short_form_scores_higher_where_the_document_has_the_full_title():
    def score(full):
        found = titlecore.load().tag(f"《{full}》下週重映，鯨島傳奇的票房已經破億。", threshold=0.01)
        return max((each["score"] for each in found if each["text"] == "鯨島傳奇"), default=0)

    assert score("鯨島傳奇：霧中山城") > 0.5 > score("風月：霧中山城")


@pytest.mark.parametrize(("code", "most"), [("zh", 20_000_000), ("ja", 10_000_000)])
def test_it_is_small_and_holds_no_text(code, most):
    assert os.path.getsize(starter.PATHS[code]) <= most
    arrays = [(name, array) for part in starter.load_starter(code) for name, array in part.items()]
    # Text is stored as strings or as uint32 code points.
    assert [name for name, array in arrays if array.dtype.kind not in "iuf" or array.dtype == "uint32"] == []
