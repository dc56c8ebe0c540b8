"""What the plain-Python references of the learned tagger share. They read a batch as strings and lists."""

from collections import namedtuple

from titlecore.tagging.learned import analysis as noting

STOP, LF = "\u2029", ord("\n")
GOLDEN, OTHER, WIDTH = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 2**64
Note = namedtuple("Note", "cue_starts cue_ends grade_starts grade_ends grade_goes_on shape mark")
Word = namedtuple("Word", "start end key tag rank")
SAMPLES = [
    "中央社說「世界巡回演唱會」在《山城》音樂會之後，見「美聯社」和 BBC 的 podcast。",
    "",
    "「甲」",
    "看電影" * 12 + "「電影和他的小說與那本書的歌曲」" + "看電影" * 12,
    "他看了 《霧港來信》 (Fog)、《山川》和《ＡＢｃ 2046》，還有「のだめ」「Don’t Go, é!」。",
    "來信》是一部電影，而《山川" + "很好看" * 200,
]


class Plain:
    """An `Analysis` as lists, with `notes[i]` and `words[at[i]]` for character `i`."""

    def __init__(self, analysis):
        self.analysis, self.passages = analysis, analysis.passages
        self.text = "".join(map(chr, self.passages.codes))
        self.letters = analysis.letters.tolist()
        columns = [getattr(noting, name.upper()) for name in Note._fields]
        self.notes = [Note(*row) for row in analysis.notes[:, columns].tolist()]
        bounds, keys, tags, ranks, at = (column.tolist() for column in analysis.words)
        self.at = at[: len(self.text)]
        self.words = [Word(*bounds[i : i + 2], keys[i], tags[i], ranks[i]) for i in range(self.at[-1] + 1)]

    def word(self, i):
        return self.words[self.at[i]]


def rows_of(table):
    row = namedtuple("Row", table._fields)
    rows = [row(*values) for values in zip(*(column.tolist() for column in table), strict=True)]
    assert len(rows) > 15
    return rows


def joined(values, key=0):
    for value in values:
        key = (key + value) * GOLDEN % WIDTH
        key ^= key >> 29
    return key
