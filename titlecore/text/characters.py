"""Tables over all code points: what each folds to, and what kind of character it is."""

import importlib.metadata
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from titlecore.kernels.jit import Array

# Kinds of character. The first three are also the kinds of token.
HAN = 0
LETTER = 1  # Any other letter, or a digit.
SYMBOL = 2  # Punctuation and the like.
MARK = 3  # A vowel sign or accent, which stays inside its word.
JOINER = 4  # ZWNJ and ZWJ: inside a word, but never its end.
SPACE = 5

WORD_JOINER = 0x2060  # What both joiners fold to. It is left out of a word's key.
MIDDLE_DOTS = "·・･‧•∙⋅﹒\u0387\u2e31"
# PDFs have these radicals for the characters below them. NFKC knows only those of the Kangxi block.
_RADICALS = (
    "⺁⺇⺎⺐⺒⺓⺝⺠⺧⺩⺫⺬⺮⺶⺽⻁⻄⻅⻆⻉⻊⻋⻑⻓⻔⻗⻘⾭⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂几兀尢巳幺月民牛王目示竹羊臼虎西见角贝足车長长门雨青青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
_OTHER_MEANINGS = ("<super>", "<sub>", "<circle>", "<square>")  # Of the compatibility forms.

_KINDS = {
    SPACE: r"[\s\p{Cc}\p{Cf}]",
    LETTER: r"[\p{L}\p{N}]",
    MARK: r"\p{M}",
    JOINER: "[\u200c\u200d\u2060]",
    HAN: r"[\p{Script=Han}&&[\p{L}\p{N}]]",
}


def property_table(patterns: dict[int, str], default: int, size: int = sys.maxunicode + 1) -> Array:
    """For each code point, the key of the last `regex` character class that holds it."""
    import regex

    everything = np.arange(size, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    table = np.full(len(everything), default, np.uint8)
    for value, pattern in patterns.items():
        for run in regex.finditer(f"{pattern}+", everything, regex.VERSION1):
            table[run.start() : run.end()] = value
    return table


def kind_table(syllabaries: Sequence[str] = ()) -> Array:
    """The letters of `syllabaries`, which are `regex` classes, are of the kind `HAN`."""
    return property_table(_KINDS | {HAN: f"[{_KINDS[HAN]}{''.join(syllabaries)}]"}, SYMBOL)


def fold_table(variants: Mapping[str, str] | None = None) -> Array:
    """Compatibility forms to plain ones, upper case to lower, and `variants` or `simplified`; one to one.

    Folding twice equals folding once. Full-width punctuation folds too: `：` becomes `:`.
    """
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    for code in range(0x1F000):
        is_form = not unicodedata.decomposition(chr(code)).startswith(_OTHER_MEANINGS)
        plain = unicodedata.normalize("NFKC", chr(code))
        if len(lower := (plain if is_form and len(plain) == 1 else chr(code)).lower()) == 1:
            table[code] = ord(lower)
    # Compatibility ideographs are the same characters under NFC.
    changes = {han: normal for han in _han() if (normal := unicodedata.normalize("NFC", han)) != han}
    changes |= simplified() if variants is None else variants
    changes |= dict(zip(*_RADICALS, strict=True))
    changes |= dict.fromkeys(MIDDLE_DOTS, "·") | dict.fromkeys("\u200c\u200d", chr(WORD_JOINER))
    for character, folded in (changes | {"︰": ":"}).items():
        table[ord(character)] = ord(folded)
    for _ in range(3):  # A variant can lead to a Traditional form, and that to a Simplified one.
        table = table[table]
    return table


def opencc_version() -> str:
    """Its tables of Traditional characters differ a little from version to version."""
    return importlib.metadata.version("opencc")


def _han() -> list[str]:
    return [chr(code) for code in np.flatnonzero(kind_table() == HAN)]


def _converted(configuration: str) -> Iterator[tuple[str, str]]:
    """Each Han character that OpenCC turns into another, with that one."""
    import opencc

    characters = _han()
    converted = opencc.OpenCC(configuration).convert("\n".join(characters)).split("\n")
    return ((a, b) for a, b in zip(characters, converted, strict=True) if a != b and len(b) == 1)


def simplified() -> dict[str, str]:
    """The Simplified form of each Traditional character."""
    # The regional tables would also rewrite standard Simplified characters, such as 么. Of those only 著 has
    # to fold, since Taiwan writes it for 着.
    return {
        han: simple
        for configuration in ("hk2s", "tw2s", "t2s")
        for han, simple in _converted(configuration)
        if configuration == "t2s" or han == "著" or not han.encode("gb2312", "ignore")
    }


def shinjitai() -> dict[str, str]:
    """The modern Japanese form of each old one, unless that is itself a common character today."""

    def is_common(han: str) -> bool:
        return b"\xb0" <= han.encode("euc_jp", "ignore") < b"\xd0"  # The first level of JIS X 0208.

    return {old: new for old, new in _converted("t2jp") if is_common(new) and not is_common(old)}
