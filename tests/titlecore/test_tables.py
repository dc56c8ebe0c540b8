import pytest

from titlecore.tables import render, table


def shown(*rows, **options):
    return render(table("t", "Works", ["title", "n"], rows), **options).split("\n")


def test_wide_and_combining_characters_line_up_and_controls_are_escaped():
    assert shown(["紅樓夢", 1200], ["a\x1b[", None], ["e\u0301", 0.5]) == [
        "Works",
        "  title       n",
        "  紅樓夢  1,200",
        "  a\\x1b[      -",
        "  e\u0301       0.500",
    ]


@pytest.mark.parametrize(
    "text", ["[bold]a[/bold]", "[/a]", "[link=b]a", ":smile:", "a\\[b]\\", "a  b\u3000c"]
)
def test_text_is_never_markup(text):
    assert render(table("t", text, [text], [[text]])) == f"{text}\n  {text}\n  {text}"


@pytest.mark.parametrize("character", "\n\t\r\x85\u2028\udc80")
def test_a_cell_stays_on_one_line(character):
    assert shown([f"abc{character}def", 1])[2:] == [f"  abc{ascii(character)[1:-1]}def  1"]


@pytest.mark.parametrize("term", ["dumb", "xterm-256color"])
def test_the_terminal_neither_cuts_nor_colours_a_table(term, monkeypatch):
    for name, value in {"COLUMNS": "20", "FORCE_COLOR": "1", "TERM": term}.items():
        monkeypatch.setenv(name, value)
    title = "紅樓夢 " * 2000
    assert shown([title, 1])[1:] == [f"  {'title':14000}  n", f"  {title}  1"]


def test_a_table_says_when_it_is_empty_or_has_more_rows():
    assert shown() == ["Works", "  none"]
    assert shown(*[["a", 1]] * 3, most_rows=1)[2:] == ["  a      1", "  and 2 more; --json has them all"]
