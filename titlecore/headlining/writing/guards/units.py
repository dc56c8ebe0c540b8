"""Names, numbers, quotations and titles of works, of which a headline has all or nothing."""

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.guards.bans import Bans
from titlecore.headlining.writing.sentences import Sentences
from titlecore.headlining.writing.word_classes import BITS
from titlecore.kernels.jit import Array

_LONGEST_NAME = 8  # In a longer run of capitals, the case says nothing.
_FUNCTION_WORDS = "preposition conjunction subordinator relative auxiliary copula past article"


def keep_units_whole(text: Sentences, bans: Bans) -> None:
    gaps = text.before & ~(marks.SPACE | marks.NEWLINE)
    plain = gaps & ~(marks.OTHER | marks.DOT) == 0
    bound = text.held | _in_compound(text, gaps) | _in_name(text, plain) | _in_uncased_name(text)
    bound |= _in_amount(text, plain)
    bound |= text.previous(text.of("restrictive")) & ~text.opens_clause  # former | mayor
    bound &= ~text.first  # Each of these words is bound to the one before it.
    bans.start |= bound
    bans.end |= text.next(bound)
    bans.drop_start |= bound
    bans.drop_end |= text.next(bound)


def _in_compound(text: Sentences, gaps: Array) -> Array:
    """After a hyphen, an apostrophe, or the dot of an abbreviation."""
    tight = (gaps == text.before) & ~text.opens_clause & (gaps & (marks.OPEN | marks.CLOSE | marks.LIST) == 0)
    tight &= ~text.unspaced & ~text.previous(text.unspaced) | (
        gaps & (marks.OTHER | marks.DOT | marks.DASH) > 0
    )
    return tight | (gaps == marks.DOT) & ~text.previous(text.of("rank designator") | text.has(marks.CAPITAL))


def _in_name(text: Sentences, plain: Array) -> Array:
    named = text.has(marks.CAPITAL) & ~(text.of("time designator") | text.first & text.of(_FUNCTION_WORDS))
    after_name = text.previous(named & ~text.of("rank"))
    found = named & after_name & plain
    found &= text.earliest(~text.next(found)) - text.latest(~found) < _LONGEST_NAME
    joins = text.of("partitive") & after_name & text.next(named)  # Bank of England
    return found | joins | text.previous(joins)


def _in_uncased_name(text: Sentences) -> Array:
    """The words after a rank, and the single characters of a name that the Chinese dictionary lacks."""
    han, joined = text.has(marks.IDEOGRAPH), text.before == 0
    stray = han & ((text.widths == 1) & (text.classes == 0) | text.of("name"))
    uncased = (text.shapes == 0) & (text.before == marks.SPACE)
    unlisted = (han & joined | uncased) & (text.classes & ~BITS["name"] == 0)
    opening = text.latest(~unlisted)
    ranked = text.of("rank")[opening] & (text.index - opening <= 2 + 2 * han)
    return stray & text.previous(stray) & joined | unlisted & text.previous(unlisted) & ranked


def _in_amount(text: Sentences, plain: Array) -> Array:
    number = text.has(marks.NUMBER) | text.of("numeral")
    after_number = text.previous(number)
    unit = after_number & plain & (~text.of(_FUNCTION_WORDS) | text.unspaced)
    after_month = text.previous(text.unspaced & text.of("time") & after_number)
    date = number & after_month & (text.before == 0)  # 9月6日
    ranged = after_number & text.next(number) & text.of("preposition conjunction")  # 15 to 20
    return unit | date | ranged | text.previous(ranged)
