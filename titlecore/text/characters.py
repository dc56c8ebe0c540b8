"""Tables over all code points: what each folds to, and what kind of character it is."""

import sys
import unicodedata

import numpy as np

from titlecore.kernels.jit import Array

# Kinds of character. The first three are also the kinds of token.
HAN = 0
LETTER = 1  # Any other letter, or a digit.
SYMBOL = 2  # Punctuation and the like.
MARK = 3  # A vowel sign or accent, which stays inside its word.
JOINER = 4  # ZWNJ and ZWJ: inside a word, but never its end.
SPACE = 5

_KINDS = {
    SPACE: r"[\s\p{Cc}\p{Cf}]",
    LETTER: r"[\p{L}\p{N}]",
    MARK: r"\p{M}",
    JOINER: "[\u200c\u200d]",
    HAN: r"[\p{Script=Han}&&[\p{L}\p{N}]]",
}


def property_table(patterns: dict[int, str], default: int) -> Array:
    """For each code point, the key of the last `regex` character class that holds it."""
    import regex

    everything = np.arange(sys.maxunicode + 1, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    table = np.full(len(everything), default, np.uint8)
    for value, pattern in patterns.items():
        for run in regex.finditer(f"{pattern}+", everything, regex.VERSION1):
            table[run.start() : run.end()] = value
    return table


def kind_table() -> Array:
    return property_table(_KINDS, SYMBOL)


def fold_table() -> Array:
    """Traditional to Simplified, full width to half, upper case to lower; one character to one.

    Folding twice equals folding once. Full-width punctuation folds too: `：` becomes `:`.
    """
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    table[0xFF01:0xFF5F] -= 0xFF01 - ord("!")
    table[0x3000] = ord(" ")
    for code in range(0x1F000):
        if len(lower := chr(table[code]).lower()) == 1:
            table[code] = ord(lower)
    for han, simple in _simplified([chr(code) for code in np.flatnonzero(kind_table() == HAN)]).items():
        table[ord(han)] = ord(simple)
    for _ in range(3):  # A variant can lead to a Traditional form, and that to a Simplified one.
        table = table[table]
    return table


def _simplified(characters: list[str]) -> dict[str, str]:
    import opencc

    # Compatibility ideographs are the same characters under NFC.
    changes = {han: normal for han in characters if (normal := unicodedata.normalize("NFC", han)) != han}
    for configuration in ("hk2s", "tw2s", "t2s"):
        converted = opencc.OpenCC(configuration).convert("\n".join(characters)).split("\n")
        for han, simple in zip(characters, converted, strict=True):
            # The regional tables would also rewrite standard Simplified characters, such as 么. Of those
            # only 著 has to fold, since Taiwan writes it for 着.
            standard = configuration != "t2s" and han != "著" and han.encode("gb2312", "ignore")
            if simple != han and len(simple) == 1 and not standard:
                changes[han] = simple
    return changes
