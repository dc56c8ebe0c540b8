"""The titles that a document's structure gives away: other names, short forms and references."""

import numpy as np
import pytest

from titlecore.records import Document
from titlecore.tagging.learned import repeats
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.passages import Passages


def found(model, text, evidence):
    return [title for title, why in model.titles(text) if why == evidence]


@pytest.mark.parametrize(
    ("aside", "names"),
    [
        ("港譯：鯨湖，陸譯：霧之城", ["鯨湖", "霧之城"]),
        ("香港译名为鲸湖；台湾译作雾城", ["鲸湖", "雾城"]),
        ("台譯「鯨湖」、港譯「霧城！」", ["鯨湖", "霧城！"]),
        ("又名：鯨湖、霧城 / 山川2", ["鯨湖", "霧城", "山川2"]),
        ("英語：Whale Isle，中國大陸譯：鯨湖", ["Whale Isle", "鯨湖"]),
        ("「鯨湖」", ["鯨湖"]),
        ("“Whale Isle”", ["Whale Isle"]),
        ("港譯《鯨湖》", []),
        ("楊絳譯，人民文學出版社", []),
        ("傅雷譯本", []),
        ("暫譯", []),
        ("中文譯本", []),
        ("台譯版，下同", []),
        ("港譯名稱未定", []),
        ("作者林山，原名林大山", []),
        ("台譯同名", []),
        ("簡稱「該片」", []),
        ("直譯過來就是鯨之島", []),
        ("港譯：鯨湖。1972年上映", ["鯨湖"]),
        ("港譯：名偵探", ["名偵探"]),
    ],
)
def test_other_names(model, aside, names):
    assert found(model, f"她主演的電影《鯨島》（{aside}）下週上映。", "translation") == names


@pytest.mark.parametrize(
    ("entry", "titles"),
    [
        ("[1] 林山. 海港小史[M]. 北京: 某某书局, 2008.", ["海港小史"]),
        (
            "［2］林山，周川．论《海港》的结构［J］．山城学报，2015，29（3）：12-18．",
            ["论《海港》的结构", "山城学报"],
        ),
        ("林山.海港夜话[N/OL].山城晚报,2020-01-02(3).", ["海港夜话", "山城晚报"]),
        (
            "[3] Lin S. Harbours at night[J]. Port Studies, 2001, 3: 1-9. 见上",
            ["Harbours at night", "Port Studies"],
        ),
        ("[4] 林山. 《海港小史》[M]. 北京: 某某书局, 2008.", []),
        ("[5] 某局. 港口规范[S]. 北京: 某某书局, 2008.", []),
        ("林山（2006）。海港小史（第二版）。臺北：某某書局。", ["海港小史"]),
        ("林山、周川（1989a）。海港的信仰。山城學報，68（2），41-104。", ["海港的信仰", "山城學報"]),
        ("他在這一年出生（1989）。後來搬到臺北。那時他還小。", []),
        ("他在這一年出生（1989）。後來搬到臺北。那時，20歲的他還小。", []),
        ("他在這一年出生（1989）。後來搬到臺北。他說：那時還小。", []),
        ("今天真好。开心[doge]", []),
        ("本题考查历史。故选[D]。解析：这是在1990年。", []),
        ("定义数组。取出元素a[j]，然后与a[n]比较，再交换。", []),
        ("研究很多，林山(2006)。该研究发现了问题。其中, 30.5%的人同意", []),
        ("[1] 林山. Web 2.0时代的海港[M]. 北京: 某某书局, 2010.", ["Web 2.0时代的海港"]),
        ("林山(2006). 海港小史 (第2版). 北京: 某某书局.", ["海港小史"]),
    ],
)
def test_references(model, entry, titles):
    assert found(model, f"參考\n{entry}", "citation") == titles


def test_the_mentions_that_may_repeat_a_title(model):
    text = "鯨島傳奇：霧中的山城、《鯨島傳奇：霧中的山城》。"
    text += "鯨島傳奇迷說霧中的山城，就是山城。《風月2》和風月，《山城》"
    passages = Passages([Document("", None, text)], model.segmenter)
    analysis = Analysis(passages, Gazetteer(model.tables, model.learned), model.learned)
    titles = passages.enclosed.take(np.arange(2))
    spans, vouchers, described = repeats.find(analysis, titles.starts, titles.ends, np.array([0.9, 0.6]))
    names = [text[start - 2 : end - 2] for start, end in zip(spans.starts, spans.ends, strict=True)]
    assert list(zip(names, vouchers.tolist(), described["a short form"].tolist(), strict=True)) == [
        ("鯨島傳奇：霧中的山城", 0.9, False),
        ("鯨島傳奇", 0.9, True),
        ("霧中的山城", 0.9, True),
        ("山城", 0.9, True),
        ("山城", 0.9, True),
        ("風月", 0.6, True),
    ]
