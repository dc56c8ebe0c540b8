import os

import pytest

import titlecore
from titlecore import starter
from titlecore.formats import reading
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.options import TagOptions
from titlecore.tagging.tagger import Tagger
from titlecore.text.segmenter import default_segmenter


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


def test_it_is_small_and_holds_no_text():
    assert os.path.getsize(starter.PATH) <= 15_000_000
    arrays = [(name, array) for part in starter.starter_arrays() for name, array in part.items()]
    # Text is stored as strings or as uint32 code points.
    assert [name for name, array in arrays if array.dtype.kind not in "iuf" or array.dtype == "uint32"] == []


@pytest.mark.real_data
def test_it_reaches_its_target_on_newswire(shared_data):
    tagger = Tagger(*starter.starter_arrays(), default_segmenter(), TagOptions())
    documents = reading.read(str(shared_data / "zh/labelled/newswire-dev.jsonl"), role="labelled")
    assert evaluate(tagger, documents)["f1"] >= 0.65
