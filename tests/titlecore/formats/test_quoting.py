"""Tables whose quotes are wrong, or could be. No line of a cell is a document, and no row goes uncounted."""

import csv
import gzip
import io
import itertools
import random
import re
import tracemalloc

import pytest

from titlecore.formats import lines, quoting

KEYS = {
    "numbers": str,
    "last": str,  # Numbers, in the last column.
    "names": "doc-{:03}".format,
    "random": lambda n: random.Random(n).randbytes(4).hex(),
    "none": lambda n: chr(0x4E00 + n) + "书",
}
# What the lines inside a cell look like, before they are joined by the table's separator.
INSIDES = {
    "prose": lambda n, count: ["内文" + "。" * n],
    "cells": lambda n, count: [f"第{n}段", *["内文"] * (count - 1)],
    "rows": lambda n, count: [str(9000 + n), *["内文"] * (count - 1)],
}


def written(rows, separator=",", **options):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **{"lineterminator": "\n", **options}).writerows(rows)
    return file.getvalue()


class Table:
    """Sound rows, among which a test puts its own lines."""

    def __init__(self, rng, separator, keys, size=24):
        self.separator, self.end = separator, rng.choice(["\n", "\r\n"])
        self.is_turned = keys == "last"
        self.name = "a.tsv" if separator == "\t" else "a.csv"
        self.header = ["title" if keys == "none" else "id", "text", "note"][: rng.choice([2, 3])]
        self.rows = [[KEYS[keys](n), f"正文{n}", "注"][: len(self.header)] for n in range(1, size + 1)]

    def cell(self, inside, size):
        each = (INSIDES[inside](n, len(self.header)) for n in range(size))
        return "\n".join(["内文开头", *map(self.separator.join, each)])

    def turned(self, row):
        return [*row[1:], row[0]] if self.is_turned else row

    def read(self, load, raw, *, cut=False, **options):
        """`raw` gives the rows that are written as they stand, by their index."""
        rows = self.rows[: max(raw) + 1] if cut else self.rows
        parts = [
            self.separator.join(self.turned(raw[at])) + "\n"
            if at in raw
            else written([self.turned(row)], self.separator)
            for at, row in enumerate(rows)
        ]
        content = written([self.turned(self.header)], self.separator) + "".join(parts)
        self.content = (content[:-1] if cut else content).replace("\n", self.end)
        self.sound = [tuple(row[:2]) for at, row in enumerate(rows) if at not in raw]
        self.written = len(rows)
        result = load(self.content, self.name, **options)
        self.found = [(each.title or each.id, each.text) for each in result.documents]
        return result

    def assert_adds_up(self, result):
        keys = [key for key, _ in self.found]
        assert keys == [row[0] for row in self.rows if row[0] in keys], self.content
        assert len(result.documents) + len(result.rejects) >= self.written, self.content

    def assert_exact(self, result):
        assert [each for each in self.found if each in self.sound] == self.sound, self.content
        assert len(result.documents) + len(result.rejects) == self.written, self.content


def with_strays(cell, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 5])):
        at = rng.choice([0, len(cell), cell.index("\n"), *(rng.randrange(len(cell)) for _ in range(3))])
        cell = cell[:at] + '"' + cell[at:]
    return cell


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("keys", "inside"), list(itertools.product(KEYS, INSIDES)))
def test_sound_cells_of_many_lines_come_back(load, separator, keys, inside):
    for seed in range(6):
        rng = random.Random(seed)
        table = Table(rng, separator, keys)
        table.rows[1][1] = 'He said "no".'
        for at in (2, 12, 13, 23):
            table.rows[at][1] = table.cell(inside, rng.choice([1, 2, 9]))
        result = table.read(load, {})
        assert (table.found, result.reasons) == (table.sound, []), table.content


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("keys", ["numbers", "names"])
@pytest.mark.parametrize("inside", INSIDES)
def test_stray_quotes_in_a_cell_of_many_lines_cost_its_row(load, separator, keys, inside):
    for seed in range(40):
        rng = random.Random(seed)
        table = Table(rng, separator, keys)
        table.rows[1][1] = table.rows[18][1] = 'He said "no".\nShe left.'
        row = list(table.rows[12])
        row[rng.randrange(1, len(row))] = f'"{with_strays(table.cell(inside, rng.choice([1, 9])), rng)}"'
        if re.fullmatch(
            f'(?:(?:"(?:[^"]|"")*+"|[^"{separator}\n]*)[{separator}\n])*+', separator.join(row) + "\n"
        ):
            continue  # The strays have made sound rows of it.
        result = table.read(load, {12: row})
        table.assert_adds_up(result)
        assert [each for each in table.found if each in table.sound] == table.sound, table.content
        if inside == "cells":
            table.assert_exact(result)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("keys", "inside"), list(itertools.product(KEYS, INSIDES)))
@pytest.mark.parametrize("cut", [False, True])
def test_a_cell_that_is_never_closed_gives_no_documents(load, separator, keys, inside, cut):
    for seed in range(6):
        rng = random.Random(seed)
        table = Table(rng, separator, keys)
        table.rows[1][1] = table.rows[18][1] = 'He said "no".\nShe left.'
        table.rows[12][1] = '"' + table.cell(inside, 9)
        result = table.read(load, {12: table.rows[12][:2]}, cut=cut)
        table.assert_adds_up(result)
        assert table.found[:12] == table.sound[:12] and (cut or table.found[-6:] == table.sound[-6:])
        assert result.log.truncated == cut
        if keys in ("numbers", "names") and inside != "rows":
            table.assert_exact(result)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("keys", KEYS)
def test_stray_quotes_in_rows_of_one_line(load, separator, keys):
    for seed in range(40):
        rng = random.Random(seed)
        table = Table(rng, separator, keys)
        raw = {at: list(table.rows[at]) for at in rng.sample(range(23), rng.choice([1, 2, 2, 4]))}
        for row in raw.values():
            at = rng.randrange(1, len(row))
            row[at] = rng.choice(['"{}', '"{}', '{}"', '{}"', '{}"啊', '"{}"啊', '"他说"{}"啊"']).format(
                row[at]
            )
        result = table.read(load, raw)
        if separator == "\t":
            assert table.found == [tuple(raw.get(at, row)[:2]) for at, row in enumerate(table.rows)]
        elif keys in ("numbers", "names"):  # In other tables, two strays can make a sound cell.
            table.assert_adds_up(result)
            assert len(result.documents) + len(result.rejects) == table.written, table.content


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize(
    "strays", [{5000: '"好'}, {5000: '"好', 5900: '吧"'}, {5000: '"好"', 5001: '"是"吧'}]
)
def test_the_first_stray_quote_of_plain_tabs_may_come_late(load, keys, strays):
    table = Table(random.Random(0), "\t", keys, 6000)
    for at, text in strays.items():
        table.rows[at][1] = text
    result = table.read(load, {at: table.rows[at] for at in strays})
    assert (table.found, result.reasons) == ([tuple(row[:2]) for row in table.rows], [])


@pytest.mark.parametrize("style", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_quoted_tabs_are_known_by_the_numbering_after_a_cell(load, style):
    rows = [[1, "first"], [2, "a\n3\tb\n4\tc"], [3, "last"]]
    result = load(written([["id", "text"], *rows], "\t", quoting=style), "a.tsv")
    assert ([[int(each.id), each.text] for each in result.documents], result.reasons) == (rows, [])


def test_quotes_that_enclose_numbered_rows_are_not_taken_on_trust(load):
    result = load('id,text\n1,"a\n2,b\n3,c"\n4,d\n', "a.csv")
    assert (result.texts, [each.position for each in result.rejects]) == (["d"], ["2", "3", "4"])
    assert "lines 2 to 4" in result.rejects[0].detail
    assert load('"id","text"\n"1","a\n2,b\n3,c"\n"4","d"\n', "a.csv").texts == ["a\n2,b\n3,c", "d"]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "cell",
    [
        "a\n7,b\n8\tc" * 30_000,
        'say ""hi"",\n' * 30_000,
        "a" * 300_000 + "\n7,b\n8\tc",
        "a\n" + '""b"",' * 60_000 + "\n7,b\n" + "c" * 300_000,
        'a"b\n' + "7,b\n" * 30_000,
        "7,b\n" * 300,
    ],
    ids=["lines", "quotes", "long first line", "long later lines", "stray quote", "too many lines"],
)
def test_a_cell_past_the_limit_is_one_reject(load, monkeypatch, separator, pack, cell):
    monkeypatch.setattr(lines, "_BLOCKS_IN_MEMORY", 1)
    monkeypatch.setattr(quoting, "_MAX_ROW_LINES", 200)
    content = 'id,text\n1,first\n2,"{}"\n3,last\n,more'.replace(",", separator).format(cell)
    result = load(pack(content.encode()), "a.csv", max_record_bytes=20_000)
    assert result.texts == ["first", "last", "more"]
    assert result.documents[-1].id.endswith(f"#{content.count(chr(10)) + 1}")
    assert result.reasons == ["bad quoting" if 'a"b' in cell else "record too large"]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("above", ["", "1,first\n"])
@pytest.mark.parametrize("start", ['a"b', 'a"', 'a\nsay "b"'])
def test_lines_without_a_key_are_searched_to_the_cells_end(load, monkeypatch, separator, above, start):
    monkeypatch.setattr(quoting, "_LOOKAHEAD", 5000)
    inside = "".join(f"Line {n},{'word ' * 20}\n" for n in range(200))
    result = load(f'id,text\n{above}7,"{start}\n{inside}end"\n2,last\n'.replace(",", separator), "a.csv")
    assert (result.texts, set(result.reasons)) == (["first", "last"][not above :], {"bad quoting"})


def test_a_habit_of_bare_quotes_is_no_cell(load):
    texts = ['"说"他'] * 18 + ["好"] * 9 + ['12"']
    result = load("title,text\n" + "".join(f"书,{text}\n" for text in texts), "a.csv")
    assert result.texts[:12] == texts[:12] and len(result.documents) + len(result.rejects) == len(texts)


def test_a_first_cell_that_a_stray_quote_closes_early(load):
    result = load("text,title\n" + "a,b\n" * 6 + '"one"\ntwo\nthree",c\nd,e\n', "a.csv")
    assert (result.texts, result.reasons) == (["a"] * 6 + ["d"], ["bad quoting"])


def test_stray_quotes_in_the_first_column_of_tabs(load):
    assert load('id\ttext\n1\ta\n"2\tb\n3\tc\n4"\td\n5\te\n', "a.tsv").texts == list("abcde")


def test_an_unclosed_quote_is_followed_in_bounded_memory(load, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCKS_IN_MEMORY", 1)
    content = b'id,text\n1,first\n2,"' + (b"word " * 200 + b"\n") * 10_000
    load("id,text\n1,first\n", "a.csv")  # Imports are not the cell's doing.
    tracemalloc.start()
    try:
        result = load(content, "a.csv", max_record_bytes=20_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.texts, result.reasons) == (["first"], ["bad quoting"])
    assert peak < len(content) / 2


@pytest.mark.parametrize("seed", range(20))
def test_no_sound_file_is_doubted(load, seed):
    """Numberings with gaps and odd keys, and cells whose lines take up the numbering."""
    rng = random.Random(seed)
    separator, at = rng.choice(",;\t"), rng.randrange(3)
    rows = []
    for n in range(120):
        key = rng.choice([f"第 {n}", str(n + 500)]) if n > 50 and rng.random() < 0.15 else str(n)
        parts = [
            "书",
            '"',
            "\n",
            separator,
            " ",
            f"\n{n - 1}{separator}x{separator}y",
            f"{separator}{n + 2}\n",
        ]
        cells = ["书" + "".join(rng.choices(parts, k=rng.randrange(4))) + "书" for _ in range(2)]
        rows.append([*cells[:at], key, *cells[at:]])
    header = ["title", "text"]
    header.insert(at, "id")
    style = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    result = load(written([header, *rows], separator, quoting=style), "a.csv")
    assert result.reasons == []
    assert [
        [*pair[:at], each.id, *pair[at:]] for each, pair in zip(result.documents, result.pairs, strict=True)
    ] == rows


def test_rows_go_on_after_an_unclosed_quote_where_their_keys_rise(load):
    keys = [str(key) for key in itertools.accumulate([3, 1, 9, 4] * 9)]
    content = "".join(f"{key},{chr(34) * (at == 21)}text\n" for at, key in enumerate(keys))
    result = load("id,text\n" + content, "a.csv")
    assert ([each.id for each in result.documents], result.reasons) == (
        keys[:21] + keys[22:],
        ["bad quoting"],
    )


def test_a_quote_in_a_caption_or_a_list_hides_nothing(load):
    assert load('"Spring list\nid,text\n1,a\n2,b\n', "a.csv").texts == ["a", "b"]
    titles = load('书名\n"春日\n灯塔\n12"\n列车\n"海\n边\n', "a.csv", role="catalogue")
    assert (titles.titles[-2:], titles.reasons) == (["列车", "边"], ["bad quoting"])
