"""The title lexicon as a jieba user dictionary: `title frequency nz` on each line."""

import warnings
from collections.abc import Container, Iterable
from typing import BinaryIO

# jieba's suggested frequency only just beats the title's own pieces. This leaves room for words that
# reach into the title from either side.
_MARGIN = 100
_MOST_FOR_MARGIN = 20_000  # Large frequencies shrink every other word's share.


def write(
    lexicon: Iterable[tuple[str, int]], stream: BinaryIO, chinese: Container[str] | None = None
) -> tuple[int, int]:
    """Takes titles with their document counts. Returns the number of lines, and of those that jieba cuts
    before it looks in any dictionary: at a space, at punctuation or at a rare character.

    jieba does not fold, so each title that is `chinese` (by default all) stands in both scripts. Every line
    has a frequency and a tag, or the end of a title such as `Apollo 13` would be read as one.
    """
    import opencc

    with warnings.catch_warnings(action="ignore"):  # Its source has invalid escapes, and uses pkg_resources.
        import jieba

    converters = [opencc.OpenCC(name).convert for name in ("tw2s", "s2tw")]
    counts: dict[str, int] = {}
    for title, documents in lexicon:
        own = converters if chinese is None or title in chinese else []
        title = "".join(title.splitlines()).strip()
        for spelling in filter(None, [title, *(convert(title) for convert in own)]):
            counts.setdefault(spelling, documents)
    tokenizer = jieba.Tokenizer()
    # As `initialize` does, but without its log lines and its cache in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    frequencies = {}
    for title in sorted(counts, key=len):  # A title must also beat the shorter titles inside it.
        least = tokenizer.suggest_freq(title)
        frequencies[title] = max(counts[title], least, min(least * _MARGIN, _MOST_FOR_MARGIN))
        tokenizer.add_word(title, frequencies[title])
    stream.write("".join(f"{title} {frequencies[title]} nz\n" for title in counts).encode())
    return len(counts), sum(not jieba.re_han_default.fullmatch(title) for title in counts)
