import random

import pytest

from titlecore.text.marks import BARRIER, LINE_BREAK, SENTENCE_END, WORD_INITIAL, MarkTable, pair_marks
from titlecore.text.segmenter import default_segmenter

pytestmark = pytest.mark.kernels

CLOSERS = dict(["《》", "“”", "„“", "‘’", '""', "''"])
TABLE = MarkTable.of(
    map("".join, CLOSERS.items()), {WORD_INITIAL: "'", SENTENCE_END: "。", LINE_BREAK: "\n", BARRIER: "|"}
)


def pairs(texts):
    """The offsets of each pair within the joined texts."""
    segmenter = default_segmenter()
    return list(zip(*pair_marks(segmenter.fold(texts), segmenter.kinds, TABLE), strict=True))


def reference(text):
    stack = []
    for i, mark in enumerate(text):
        after_letter, before_letter = text[i - 1 : i] == "a", text[i + 1 : i + 2] == "a"
        if mark in "'’" and after_letter and before_letter:
            continue
        partners = [each for each in stack if CLOSERS[text[each]] == mark]
        held = text[partners[-1] : i] if partners else ""
        abandoned = CLOSERS.get(mark) == mark and (held.count("\n") > 1 or {"\n", "。"} <= set(held))
        if mark == "|":
            stack = []
        elif partners and not abandoned:
            yield partners[-1], i
            stack = stack[: stack.index(partners[-1])]
        elif mark in CLOSERS and not (mark == "'" and after_letter):
            stack = [*stack, i][-16:]


@pytest.mark.parametrize("alphabet", ["《》“”„‘’\"\"''aaa甲😀。\n|", "《《《《《》“”甲"])
def test_pairs_equal_the_plain_reference(alphabet):
    choice = random.Random(0)
    texts = ["".join(choice.choices(alphabet, k=choice.randrange(80))) for _ in range(400)]
    expected, origin = [], 0
    for text in texts:
        expected += [(origin + opening, origin + closing) for opening, closing in reference(text)]
        origin += len(text)
    assert pairs(texts) == expected


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("„so“ und “so”", ["so", "so"]),
        ("'don't go'", ["don't go"]),
        ("six' tall, 'he' said", ["he"]),
        ('"甲""乙"', ["甲", "乙"]),
        ("《甲“乙”》", ["乙", "甲“乙”"]),
        ("", []),
    ],
)
def test_pairs_come_as_they_close(text, held):
    assert [text[opening + 1 : closing] for opening, closing in pairs([text])] == held
