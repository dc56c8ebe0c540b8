"""A document's language, from its script, where no field or flag gives it."""

import functools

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
_CHINESE, _JAPANESE, _KOREAN, _LATIN = (_LANGUAGES.index(language) for language in ("zh", "ja", "ko", "en"))
_LANGUAGE_COUNT = len(_LANGUAGES)
_CHARACTERS_READ = 2000

# What a character says for Japanese, and against Chinese.
_HIRAGANA, _KATAKANA, _ONLY_JAPANESE, _SHARED, _SELDOM_JAPANESE, _NEVER_JAPANESE = 6, 2, 4, -1, -5, -14
_CHINESE_SIGNS, _JAPANESE_SIGNS = "的是了我這也《", "『"
_MOST_OF_KANA, _LEAST_OF_HAN = 12, -2  # Of a run, since a long one may be a single name or compound.
_LEAST_OF_SHARED = -30  # They tell only in a short text. A long one has better signs, or is a list of names.
_ENCLOSED_SHARE = 0.25  # Marks and parentheses may hold a name in the other language.
_JAPANESE_TITLE_MARK, _IN_TITLE_MARKS = ord("『"), 0.6  # Chinese writers seldom put a foreign name in these.
_OPENERS, _CLOSERS = (tuple(map(ord, each)) for each in ("「『《〈“（(【", "」』》〉”）)】"))
_FIRST_KANA, _LAST_KANA, _LAST_CODE = 0x3041, 0x30FF, 0xFFFF
_HANGUL = slice(0xAC00, 0xD7A4)


def script_table() -> Array:
    return property_table({i: f"[{script}]" for i, script in enumerate(_SCRIPTS.values(), 1)}, 0)


def detect(strings: Strings, scripts: Array) -> list[str]:
    found = _main_scripts(strings.codes, strings.bounds, scripts)
    han = np.flatnonzero((found == _CHINESE) | (found == _JAPANESE))
    found[han] = _CHINESE
    doubtful = han[may_not_be_chinese(strings)[han]]
    found[doubtful[leanings(strings.take(doubtful)) > 0]] = _JAPANESE
    return [_LANGUAGES[i] for i in found.tolist()]


def leanings(strings: Strings) -> Array:
    """Positive for text that is Japanese rather than Chinese, by its kana and its choice of characters."""
    return _leanings(strings.codes, strings.bounds, _signs())


def are_surely_chinese(strings: Strings) -> Array:
    """Which have no kana, and a character that Japanese hardly uses."""
    return _have(*strings, _signs() <= _SELDOM_JAPANESE) & ~_have(*strings, _signs() > 0)


def may_not_be_chinese(strings: Strings) -> Array:
    """A quick test, which nearly all Chinese text fails."""
    return _have(*strings, _foreign())


@functools.cache
def _foreign() -> Array:
    foreign = _signs() > 0
    foreign[_HANGUL] = True
    return foreign


@functools.cache
def _signs() -> Array:
    """By code point. The national character sets say which Han characters a language uses."""

    def encoded(encoding: str, first: int, last: int) -> list[int]:
        pairs = b"\n".join(bytes([a, b]) for a in range(first, last + 1) for b in range(0x40, 0xFF))
        return [code for code in map(ord, pairs.decode(encoding, "ignore")) if 0x4E00 <= code < 0xA000]

    signs = np.zeros(_LAST_CODE + 1, np.int8)
    signs[0x4E00:0xA000] = _NEVER_JAPANESE
    signs[encoded("cp932", 0xFA, 0xFC)] = signs[encoded("euc_jp", 0xD0, 0xF4)] = _SELDOM_JAPANESE
    common = encoded("euc_jp", 0xB0, 0xCF)
    signs[common] = _SHARED
    signs[np.setdiff1d(common, encoded("gb2312", 0xB0, 0xF7) + encoded("big5", 0xA4, 0xC6))] = _ONLY_JAPANESE
    signs[_FIRST_KANA:0x3097] = _HIRAGANA
    signs[0x30A1:0x30FB] = signs[0xFF66:0xFF9E] = _KATAKANA
    signs[list(map(ord, _CHINESE_SIGNS))] = _SELDOM_JAPANESE
    signs[list(map(ord, _JAPANESE_SIGNS))] = _ONLY_JAPANESE
    return signs


@compiled
def _have(codes: Array, bounds: Array, wanted: Array) -> Array:
    found = np.zeros(len(bounds) - 1, np.bool_)
    for string in range(len(found)):
        has = False
        for i in range(np.uint64(bounds[string]), np.uint64(bounds[string + 1])):
            has |= wanted[min(codes[i], _LAST_CODE)]
        found[string] = has
    return found


@compiled
def _leanings(codes: Array, bounds: Array, signs: Array) -> Array:
    """Text without kana needs a character of Japan's own and one more sign, and no sign of Chinese."""
    found = np.zeros(len(bounds) - 1)
    for string in range(len(found)):
        total, shared, depth, run, opener = 0.0, 0, 0, 0, 0
        has_kana = has_japanese = has_chinese = False
        for i in range(bounds[string], min(bounds[string + 1], bounds[string] + _CHARACTERS_READ)):
            code = int(codes[i])
            sign = int(signs[min(code, _LAST_CODE)])
            if _FIRST_KANA <= code <= _LAST_KANA or sign == _KATAKANA:
                sign = min(sign, _MOST_OF_KANA - max(run, 0))
                run, has_kana = max(run, 0) + sign, has_kana or sign > 0
            elif sign == _SHARED:
                sign = max(sign, _LEAST_OF_HAN - min(run, 0), _LEAST_OF_SHARED - shared)
                run, shared = min(run, 0) + sign, shared + sign
            else:
                run, has_chinese = 0, has_chinese or sign < 0
                has_japanese |= sign > 0 and code > _LAST_KANA
            if depth and opener == _JAPANESE_TITLE_MARK:
                total += max(sign, 0) * _IN_TITLE_MARKS
            else:
                total += sign * (_ENCLOSED_SHARE if depth else 1)
            opener = opener if depth else code
            depth = max(depth + (np.int64(code) in _OPENERS) - (np.int64(code) in _CLOSERS), 0)
        found[string] = total if has_kana else (total - _ONLY_JAPANESE) * (has_japanese and not has_chinese)
    return found


@compiled
def _main_scripts(codes: Array, bounds: Array, scripts: Array) -> Array:
    found = np.zeros(len(bounds) - 1, np.int64)
    votes = np.zeros(_LANGUAGE_COUNT, np.int64)
    for string in range(len(found)):
        votes[:] = han = 0
        for i in range(bounds[string], min(bounds[string + 1], bounds[string] + _CHARACTERS_READ)):
            script = scripts[codes[np.uint64(i)]]
            han += script == _CHINESE
            # One count in memory for most characters would make each wait for the last.
            if script > _CHINESE:
                votes[script] += 2
        votes[_CHINESE] = 2 * han
        votes[_LATIN] //= 2  # Latin names and addresses stand in the text of every script.
        if votes[_JAPANESE] * 3 > votes[_CHINESE]:  # `leanings` has the last word between these two.
            votes[_JAPANESE] += votes[_CHINESE]
            votes[_CHINESE] = 0
        votes[_CHINESE] *= 3  # One character says about as much as a short word.
        votes[_JAPANESE] *= 2
        votes[_KOREAN] *= 2
        for script in range(_LANGUAGE_COUNT):
            if votes[script] > votes[found[string]]:
                found[string] = script
    return found
