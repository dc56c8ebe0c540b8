import pytest

from titlecore.records import Document
from titlecore.starter import load_starter
from titlecore.tagging.identification import identify_rows
from titlecore.tagging.options import TagOptions
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter
from titlecore.works.catalogue import Catalogue
from titlecore.works.records import Record

pytestmark = pytest.mark.kernels

RECORDS = [
    Record("film-08", "", "圍城", (), "film", 2008, ("劉國昌",)),
    Record("novel", "", "圍城", (), "book", 1947, ("錢鍾書",)),
    Record("apple", "", "蘋果", ("迷失北京",), "film", 2007, ("李玉",)),
    Record("ghost-87", "", "倩女幽魂", (), "film", 1987, ("程小東",)),
    Record("ghost-11", "", "倩女幽魂", (), "film", 2011, ("葉偉信", "Wilson Yip")),
    Record("nomad", "", "游牧人生", ("Nomadland",), "film", 2020),
    Record("lamp", "", "霧港燈塔"),
    Record("dune", "", "沙丘傳奇", (), "film"),
    Record("dune-sands", "", "沙丘傳奇：流沙", (), "film"),
]


def tag(texts, method="learned", records=RECORDS):
    starter, segmenter = load_starter(), default_segmenter()
    catalogue = None if records is None else Catalogue.of(records)
    tagger = Tagger(starter.tables, starter.learned, segmenter, TagOptions(method=method), catalogue)
    return Taggers.of(tagger).tag(Batch([Document("", None, text) for text in texts], segmenter))


CASES = {
    "錢鍾書的小說《圍城》再版。": ["novel"],
    "電影《圍城》上映。": ["film-08"],
    "大家都在談钱钟书的《围城》。": ["novel"],
    "大家都在談劉國昌的《圍城》。": ["film-08"],
    "小說《圍城》很有名，電影《圍城》則與它無關。": ["novel", "film-08"],
    "《蘋果》記者被捕。": [None],
    "電影《迷失北京》上映。": ["apple"],
    "電影《倩女幽魂》重映。": ["ghost-87"],
    "２０１１年的電影《倩女幽魂》重映。": ["ghost-11"],
    "1987年的電影《倩女幽魂》與2011年的電影《倩女幽魂》都重映。": ["ghost-87", "ghost-11"],
    "電影《倩女幽魂》（2011）不如電影《倩女幽魂》（1987）。": ["ghost-11", "ghost-87"],
    "電影《沙丘傳奇：流沙》上映。觀眾又去看了《沙丘傳奇》。": ["dune-sands", "dune"],
    "票房120110元的電影《倩女幽魂》重映。": ["ghost-87"],
    "WILSON  YIP 的電影《倩女幽魂》重映。": ["ghost-11"],
    "葉偉信執導的《倩女幽魂》重映。很多觀眾又去看了電影《倩女幽魂》。": ["ghost-11"] * 2,
    "電影《浪跡天地》（《Nomadland》）得獎。《浪》片下月上映。": ["nomad"] * 3,
    "他提到了《游牧人生》。": ["nomad"],
    "歌曲《游牧人生》很好聽。": [None],
    "歌曲《霧港燈塔》很好聽。": ["lamp"],
    "電影《沙丘傳奇：流沙》上映。它比電影《沙丘傳奇》好看。": ["dune-sands", "dune"],
    "電影《無人知曉的片名》上映。": [None],
}


@pytest.mark.parametrize("method", ["learned", "rules"])
@pytest.mark.parametrize(("text", "records"), CASES.items())
def test_the_record_is_chosen_by_kind_creator_and_year(text, records, method):
    [found] = tag([text], method)
    assert [title["record"] for title in found] == records
    assert method == "learned" or {title["kind"] for title in found} == {None}


def test_a_linked_title_has_its_records_kind_and_titles_of_two_records_are_not_tied():
    [[unsure], [_, first_film]] = tag(
        ["他提到了《游牧人生》。", "電影《沙丘傳奇：流沙》比電影《沙丘傳奇》好看。"]
    )
    assert unsure["kind"] == "film"
    assert first_film["same_as"] is None


def test_a_documents_result_does_not_depend_on_its_batch():
    assert tag(CASES) == [found for text in CASES for found in tag([text])]


def test_an_empty_catalogue_links_nothing():
    assert tag(CASES, records=[]) == tag(CASES, records=None)


@pytest.mark.parametrize("kept", [("kind", "record", "same_as"), ()])
def test_rows_that_were_tagged_without_the_catalogue_get_the_same_records(kept):
    fields = ("field", "start", "end", "text", *kept)
    rows = [
        {"titles": [{name: each[name] for name in fields} for each in found]}
        for found in tag(CASES, records=None)
    ]
    identify_rows([Document("", None, text) for text in CASES], rows, Catalogue.of(RECORDS))
    assert [[title["record"] for title in row["titles"]] for row in rows] == list(CASES.values())


@pytest.mark.parametrize("kind", [None, "book"])
def test_of_records_that_score_alike_the_first_always_wins(kind):
    copies = [Record(str(number), "", "紅樓夢", (), kind) for number in range(3)]
    texts = [
        f"{before}《紅樓夢》{after}" for before in ("讀", "小說", "", "再讀") for after in ("", "一書", "。")
    ]
    assert {title["record"] for [title] in tag(texts, records=copies)} == {"0"}
