import textwrap

import pytest

SIMPLIFIED = "导演说，新片《春日列车》下周在全国上映。观众可以提前购票，"
TRADITIONAL = "導演說，新片《春日列車》下週在這裏上映。觀眾可以提前購票，"
RUSSIAN = "Режиссёр сказал что новый фильм выйдет на следующей неделе."


@pytest.mark.parametrize(
    ("text", "encoding", "logged"),
    [
        (SIMPLIFIED, "utf-8-sig", "utf-8"),
        (SIMPLIFIED, "utf-16", "utf-16-le"),
        (SIMPLIFIED + "共 120 分钟", "utf-16-be", "utf-16-be"),
        (SIMPLIFIED, "utf-32", "utf-32-le"),
        (SIMPLIFIED + "𠮷", "gb18030", "gb18030"),
        (TRADITIONAL, "gbk", "gb18030"),
        (TRADITIONAL, "cp950", "cp950"),
        (TRADITIONAL + "佢哋嘅", "big5hkscs", "cp950"),
        ("これは日本語の文章です。本を読みます。", "cp932", "cp932"),
        ("これは日本語の文章です。本を読みます。", "euc_jp", "euc_jp"),
        ("감독은 새 영화가 다음 주에 개봉한다고 말했다.", "euc_kr", "cp949"),
        ("ผู้กำกับกล่าวว่าภาพยนตร์เรื่องใหม่จะเข้าฉายในสัปดาห์หน้า", "tis-620", "cp874"),
        (RUSSIAN, "cp1251", "cp1251"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        ("Ο σκηνοθέτης είπε ότι η νέα ταινία θα βγει την επόμενη εβδομάδα.", "iso8859-7", "iso8859-7"),
        ("قال المخرج إن الفيلم الجديد سيعرض في الأسبوع المقبل", "cp1256", "cp1256"),
        ("הבמאי אמר שהסרט החדש יוקרן בשבוע הבא", "cp1255", "cp1255"),
        ("Reżyser powiedział że nowy film będzie wyświetlany już w przyszłą środę.", "cp1250", "cp1250"),
        ("Größe für Mädchen, it’s a naïve café", "cp1252", "cp1252"),
    ],
)
def test_encodings(load, text, encoding, logged):
    for content in (
        text,
        f'{{"text": "{text}"}}\n',
        f'id,text\n1,"{text}"\n',
        f"<doc><text>{text}</text></doc>",
    ):
        result = load(content.encode(encoding))
        assert (result.texts, result.log.encoding) == ([text], logged)


@pytest.mark.parametrize(("encoding", "text"), [("gbk", SIMPLIFIED), ("cp950", TRADITIONAL)])
def test_text_that_chardet_cannot_place_is_rejected_until_its_encoding_is_named(load, encoding, text):
    content = b"\xff\xff\n" + f"{text}\n".encode(encoding) * 3
    assert load(content, format="list").reasons == ["bad encoding"] * 4
    assert load(content, format="list", encoding=encoding).texts == [text] * 3


@pytest.mark.parametrize(
    ("name", "text", "encoding"), [("gb2312", "𠮷", "gb18030"), ("big5", "裏嘅", "big5hkscs")]
)
def test_a_named_encoding_is_widened(load, name, text, encoding):
    assert load(text.encode(encoding), encoding=name).texts == [text]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_named_utf16_follows_its_byte_order_mark(load, encoding):
    assert load(f"\ufeff{SIMPLIFIED}".encode(encoding), encoding="utf-16").texts == [SIMPLIFIED]


@pytest.mark.parametrize("text", [SIMPLIFIED, RUSSIAN, "Größe für Mädchen, it’s a naïve café"])
def test_a_bad_byte_at_the_start_of_utf8_costs_only_its_record(load, text):
    result = load(b'{"text": "\xe5"}\n' + f'{{"text": "{text}"}}\n'.encode() * 9)
    assert (result.texts, result.reasons) == ([text] * 9, ["bad encoding"])


def test_a_bad_byte_in_gbk_costs_only_its_record(load):
    lines = f"{SIMPLIFIED}\n".encode("gbk") * 10
    result = load(lines + b"\xff\n" + lines, format="list")
    assert (result.texts, result.reasons) == ([SIMPLIFIED] * 20, ["bad encoding"])


@pytest.mark.parametrize("text", ["“Fares will rise,” he said.", "They cost £5 each.", "It is 5°C today."])
@pytest.mark.parametrize("row", ['{{"id": {}, "text": "{}"}}\n', '{},"{}"\n'])
def test_western_text_may_have_only_punctuation_beyond_ascii(load, text, row):
    content = "id,text\n" * row.endswith('"\n') + "".join(row.format(n, text) for n in range(200))
    assert load(content.encode("cp1252")).texts == [text] * 200


def test_a_short_list_of_titles_is_enough(load):
    titles = ["紅樓夢", "三國演義", "水滸傳", "西遊記"]
    assert load("\n".join(titles).encode("gbk"), format="list").texts == titles


def test_a_declaration_names_what_is_too_short_to_tell(load):
    assert load(b'<?xml version="1.0" encoding="iso-8859-1"?><a><text>\xa9 1</text></a>').texts == ["© 1"]


def test_hive_separators_do_not_hide_the_encoding(load):
    assert load(("id\x01text\n" + f"1\x01{SIMPLIFIED}\n" * 3).encode("gbk")).texts == [SIMPLIFIED] * 3


@pytest.mark.parametrize("declared", ["gb2312", "utf-8", "iso-8859-1", "nonsense"])
def test_a_wrong_declaration_is_overruled(load, declared):
    xml = f'<?xml version="1.0" encoding="{declared}"?><a><text>{TRADITIONAL}</text></a>'
    assert load(xml.encode("cp950")).texts == load(xml.encode()).texts == [TRADITIONAL]


def test_the_encoding_may_show_late(load):
    assert (
        load(("id,text\n" + ("1," + "a" * 999 + "\n") * 200 + f"2,{TRADITIONAL}\n").encode("cp950")).texts[-1]
        == TRADITIONAL
    )


def test_a_bad_byte_in_a_long_text_is_marked(load):
    [document] = load(SIMPLIFIED.encode() * 5 + b"\xff").documents
    assert (document.text, document.meta) == (SIMPLIFIED * 5 + "\ufffd", {"undecodable_bytes": 1})


@pytest.mark.parametrize("width", range(20, 40, 3))
def test_wrapped_chinese_is_joined(load, width):
    paragraph = "\u3000\u3000" + SIMPLIFIED * 5 + "完。"
    lines = [paragraph[at : at + width] for at in range(0, len(paragraph), width)]
    result = load("\r\n".join(["标题", *lines, *lines]))
    assert result.texts == [f"标题\n{paragraph}\n{paragraph}"]


def test_wrapped_english_is_joined(load):
    paragraph = (
        "The Spring Train opens next week. Tickets go on sale at noon, the director said. " * 4 + "End."
    )
    assert load(textwrap.fill(paragraph, 60)).texts == [paragraph]


@pytest.mark.parametrize("text", [f"{SIMPLIFIED}完。\n" * 5, "本市今年新建十所小学和五座公共图书馆\n" * 5])
def test_unwrapped_text_is_unchanged(load, text):
    result = load(text)
    assert result.texts == [text]


def test_a_title_across_a_line_end_is_joined_in_a_short_text(load):
    assert load("新片《春日\n列车》上映。").texts == ["新片《春日列车》上映。"]


@pytest.mark.parametrize(
    "head",
    [
        "---\ntitle: 书展\nid: 007\n---\n# 书展\n",
        '+++\ntitle = "书展"\nid = "007"\n+++\n',
        "---\nid: 007\nx: a: b\n---\n# 书展\n",
    ],
)
def test_markdown(load, head):
    body = (
        "\n导演说**《春日列车》**下周\n上映。![图](a.png)\n\n- 见[《灯塔》](http://example.com/) &amp; `x`\n"
    )
    [document] = load(head + body, "a.md").documents
    assert (document.id, document.title) == ("007", "书展")
    assert document.text == "导演说《春日列车》下周上映。\n见《灯塔》 & x"


def test_front_matter_aliases_are_not_expanded(load):
    laughs = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]\n" for n in range(30))
    assert load(f"---\ntitle: T\nk0: &k0 x\n{laughs}---\nbody", "a.md").pairs == [("T", "body")]


@pytest.mark.parametrize("row", [b'{"text": "%s"}\n', b"text,id\n%s,1\n", b"<doc><text>%s</text></doc>\n"])
def test_junk_in_an_ascii_file_costs_only_its_record(load, row):
    result = load(row % b"one" + row % b"a\xff\xfe\x81" + row % b"two")
    assert (result.texts, result.reasons) == (["one", "two"], ["bad encoding"])


@pytest.mark.parametrize("size", [200, 300_000])
def test_a_list_numbers_its_lines_past_one_that_is_too_large(load, size):
    result = load(f"one\n\n{'a' * size}\n\nfive\n", format="list", max_record_bytes=100)
    assert [each.id.rpartition("#")[2] for each in result.documents] == ["1", "5"]
    assert [(each.position, each.reason) for each in result.rejects] == [("3", "record too large")]
