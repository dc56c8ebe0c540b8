"""One quick pass that says which kinds of noise a text may have, so that clean text meets no slower rule."""

import numpy as np

from titlecore.kernels.jit import Array, compiled, inlined
from titlecore.text.codes import Strings
from titlecore.text.wrapping import CLOSERS, OPENERS, WIDEST_LONE

MARKUP, INVISIBLE, SPELLING, DOTS, SPACED, LETTER_SPACED, HYPHENS, WRAPS, BROKEN_MARKS, DOUBLED = (
    1 << bit for bit in range(10)
)
ZERO_WIDTH = "\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆĲĳ"
VOICING_MARKS = "\u3099\u309a\uff9e\uff9f"  # Of kana, in decomposed or half-width text.
BLANKS = " \t\xa0\u2002\u2003\u2009\u200a\u202f\u3000"
DOUBLED_OPENERS, DOUBLED_CLOSERS = "《〈\u2329︽「『“<＜【", "》〉\u232a︾」』”>＞】"

_OTHER, _BLANK, _BREAK, _OPENER, _CLOSER, _MARKUP, _INVISIBLE, _LIGATURE, _DOT, _JOINER = range(10)
_ROLES = np.zeros(0x10000, np.uint8)  # By code point. The last stands for all higher ones too.
for _role, _characters in {
    _BLANK: BLANKS,
    _BREAK: "\n\r\f",
    _OPENER: OPENERS + DOUBLED_OPENERS,
    _CLOSER: CLOSERS + DOUBLED_CLOSERS,
    _MARKUP: "&",
    _INVISIBLE: ZERO_WIDTH,
    _LIGATURE: LIGATURES + VOICING_MARKS,
    _DOT: "．",
    _JOINER: "\u200c\u200d\ufe00\ufe01\ufe02\ufe0e\ufe0f\uffff",
}.items():
    _ROLES[list(map(ord, _characters))] = _role
_SENTENCE_ENDS = tuple(map(ord, "。！？.!?：:；;…”」』）)।"))
# Only a segmenter leaves one of these between two spaces.
_CLINGING = tuple(map(ord, "，。！？、；的了在是和也都与與把被就"))
_LESS, _ZERO, _VIRAMA, _SPACE = map(ord, "<0\u0d4d ")
_HYPHENS = tuple(map(ord, "-‐"))
_REACH = 41  # From an opening mark to a line's end.


@inlined
def _is_wide(code: int) -> bool:
    return 0x2E80 <= code < 0xA000 or 0xF900 <= code < 0xFB00 or 0xFF01 <= code < 0xFFF0


@compiled
def find_noise(texts: Strings) -> Array:
    """For each text, a bit mask. Only `SPACED` is a verdict: the rules check the others."""
    codes, bounds = texts
    found = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(found)):
        first, last = bounds[text], bounds[text + 1]
        noise = blanks = words = singles = parted = streak = 0
        unfinished = longest = longest_cut = next_cut = depth = 0
        word = line = opened = first  # Where the latest of each began.
        for i in range(first, last):
            code = codes[np.uint64(i)]
            role = _ROLES[min(code, 0xFFFF)]
            if role == _OTHER:
                continue
            before, after = codes[i - 1] if i > first else code, codes[i + 1] if i + 1 < last else 0
            if role <= _BREAK:
                is_single = i == word + 1 and _is_wide(before)
                parted += is_single and np.int64(before) in _CLINGING
                streak = (streak + 1) * is_single
                noise |= LETTER_SPACED * (streak >= 3)
                blanks, words, singles, word = blanks + 1, words + (i > word), singles + is_single, i + 1
            if role == _BREAK:
                end = i - 1
                while end > line and _ROLES[min(codes[end], 0xFFFF)] == _BLANK:
                    end -= 1
                if end > line and np.int64(codes[end]) not in _SENTENCE_ENDS:
                    unfinished, next_cut = unfinished + i - line, max(next_cut, min(longest_cut, i - line))
                    longest_cut = max(longest_cut, i - line)
                    noise |= HYPHENS * (np.int64(codes[end]) in _HYPHENS and _ZERO <= codes[end - 1] < 0x2000)
                noise |= BROKEN_MARKS * (depth > 0 and i - opened <= _REACH)
                line, longest = i + 1, max(longest, i - line)
            elif role == _OPENER:
                after = codes[i + 2] if after == _SPACE and i + 2 < last else after
                noise |= DOUBLED * (after == code) | MARKUP * (code == _LESS)
                opened, depth = i, depth + 1
            elif role == _CLOSER:
                depth = max(depth - 1, 0)
            elif role == _DOT:
                noise |= DOTS * (before < 0xFF00 and after < 0xFF00)
            elif role == _JOINER:
                noise |= INVISIBLE * (_is_wide(before) and not 0xFFFF < code < 0xE0100)
                noise |= SPELLING * (before == _VIRAMA)
            else:
                noise |= MARKUP * (role == _MARKUP) | INVISIBLE * (role == _INVISIBLE)
                noise |= SPELLING * (role == _LIGATURE)
        parted += word == last - 1 and np.int64(codes[word]) in _CLINGING
        is_spaced = words >= 3 and last - first - blanks <= 3 * (words + 1)
        is_spaced &= 25 * parted >= words or 3 * singles >= 2 * words
        # The lines that end inside a sentence must be much of the text, and about as long as any.
        may_be_wrapped = 5 * unfinished >= 2 * (last - first) and 8 <= longest_cut <= 240
        if may_be_wrapped and unfinished <= 10 * longest_cut:
            is_narrow = longest_cut * (1 + _is_wide(codes[first])) <= WIDEST_LONE
            may_be_wrapped = is_narrow or 1.3 * next_cut >= longest_cut
            may_be_wrapped &= 1.5 * longest_cut >= max(longest, last - line)
        found[text] = noise | SPACED * is_spaced | WRAPS * may_be_wrapped
    return found
