"""A document's language, from its script, where no field or flag gives it."""

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.text.characters import property_table
from titlecore.text.codes import Strings

UNKNOWN = "und"

# A script stands for its most written language. `--language` or a field tells the others apart.
_SCRIPTS = {
    "zh": r"\p{Script=Han}",
    "ja": r"\p{Script=Hiragana}\p{Script=Katakana}",
    "ko": r"\p{Script=Hangul}",
    "en": r"\p{Script=Latin}",
    "te": r"\p{Script=Telugu}",
    "hi": r"\p{Script=Devanagari}",
    "ta": r"\p{Script=Tamil}",
    "kn": r"\p{Script=Kannada}",
    "ml": r"\p{Script=Malayalam}",
    "bn": r"\p{Script=Bengali}",
    "gu": r"\p{Script=Gujarati}",
    "pa": r"\p{Script=Gurmukhi}",
    "or": r"\p{Script=Oriya}",
    "si": r"\p{Script=Sinhala}",
    "ar": r"\p{Script=Arabic}",
    "he": r"\p{Script=Hebrew}",
    "ru": r"\p{Script=Cyrillic}",
    "el": r"\p{Script=Greek}",
    "hy": r"\p{Script=Armenian}",
    "ka": r"\p{Script=Georgian}",
    "th": r"\p{Script=Thai}",
    "am": r"\p{Script=Ethiopic}",
}
_LANGUAGES = [UNKNOWN, *_SCRIPTS]
_CHINESE, _JAPANESE, _LATIN = (_LANGUAGES.index(language) for language in ("zh", "ja", "en"))
_LANGUAGE_COUNT = len(_LANGUAGES)
_CHARACTERS_READ = 2000


def script_table() -> Array:
    return property_table({i: f"[{script}]" for i, script in enumerate(_SCRIPTS.values(), 1)}, 0)


def detect(strings: Strings, scripts: Array) -> list[str]:
    return [_LANGUAGES[i] for i in _main_scripts(strings.codes, strings.bounds, scripts).tolist()]


@compiled
def _main_scripts(codes: Array, bounds: Array, scripts: Array) -> Array:
    found = np.zeros(len(bounds) - 1, np.int64)
    votes = np.zeros(_LANGUAGE_COUNT, np.int64)
    for string in range(len(found)):
        votes[:] = 0
        for i in range(bounds[string], min(bounds[string + 1], bounds[string] + _CHARACTERS_READ)):
            votes[scripts[codes[i]]] += 2
        votes[0] = 0
        votes[_LATIN] //= 2  # Latin names and addresses stand in the text of every script.
        if votes[_JAPANESE] * 3 > votes[_CHINESE]:
            votes[_JAPANESE] += votes[_CHINESE]
            votes[_CHINESE] = 0
        votes[_CHINESE] *= 3  # One character says about as much as a short word.
        votes[_JAPANESE] *= 2
        found[string] = np.argmax(votes)
    return found
