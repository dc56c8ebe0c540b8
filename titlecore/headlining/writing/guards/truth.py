"""The guards that keep a headline true to its sentence."""

from titlecore.headlining import layout as marks
from titlecore.headlining.groups import highest, running_count
from titlecore.headlining.writing.guards.bans import Bans, covering
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array

_NEAR = 4  # Words between a verb of saying and its source.
_LONGEST_SOURCE = 8
_NO_SOURCE = "preposition conjunction subordinator relative participle time"  # As the first word of a clause.


def keep_negations(text: Sentences, bans: Bans) -> None:
    """Whatever is cut from a negated clause makes it deny more: "will not raise taxes | on fuel"."""
    negation = text.of("negation")
    negated = negation | text.since(negation, bans.opens) | text.until(negation, bans.closes)
    bans.start |= text.since(negation, text.opens_clause)
    bans.start |= negated & ~bans.opens & ~text.previous(text.of("article rank says") | bans.linking)
    bans.end |= negated & ~bans.closes
    _keep_in_clause(text, bans, negated & ~text.of("article"))


def keep_qualifiers(text: Sentences, bans: Bans) -> None:
    """A condition, denial or question governs its sentence. A hedge governs its clause and what follows."""
    frame = text.of("condition denial")
    hedge = text.of("hedge") & (text.first | ~text.has(marks.CAPITAL))  # Not the month of May.
    bans.start |= text.since(frame | hedge, text.first)
    bans.end |= text.until(frame | text.asks, text.last) | text.until(hedge, bans.closes)
    bans.kept |= frame
    _keep_in_clause(text, bans, hedge | text.of("modal"))


def _keep_in_clause(text: Sentences, bans: Bans, kept: Array) -> None:
    """These words are dropped only with the whole of a relative clause."""
    covers, relative, closes = covering(text, kept), text.of("relative"), bans.closes
    bans.drops.append(lambda firsts, lasts: covers(firsts, lasts) & ~(relative[firsts] & closes[lasts]))


def keep_sources(text: Sentences, bans: Bans) -> None:
    """A statement keeps its source, unless it is a plain fact from an authority or about the speaker."""
    says, of_itself = text.of("says"), text.next(text.of("itself"))
    authority = text.of("authority designator")
    official = authority
    for _ in range(_NEAR):
        official = official | text.previous(official) | text.next(official)
    source = text.of("claim") & ~(text.modified & text.of("hedge"))
    source |= says & (bans.in_an_accusation | ~(official | of_itself))
    speaker = (text.after & marks.COLON > 0) & (text.positions < _NEAR)  # Expert: | prices will fall
    bans.start |= text.since(source | speaker, text.first)
    # Speculation is growing that | he will resign
    bans.start |= text.since(
        text.of("complementizer") & ~text.since(says, text.opens_clause), text.opens_clause
    )
    # A source inside a subordinate clause is not that of the main one.
    set_off = text.opens_clause | text.since(text.opens_clause & ~text.first, bans.linking | text.first)
    follows = text.until(source, text.next(bans.linking) | text.last)
    follows |= text.until(source & (set_off | text.last), text.last)
    bans.end |= follows & ~text.of("quotative")
    # It closes what was said, as Telugu అని does.
    bans.drop_end |= text.of("complementizer") & ~text.has(marks.LOWER)
    before_source = text.next(source) & (authority | bans.linking)  # [who police] say
    bans.kept |= source | says & ~of_itself | before_source


def keep_accusers(text: Sentences, bans: Bans) -> None:
    """In an accusation, a short clause at either end is taken for the source, whatever its verb."""
    clause_sizes = text.earliest(text.closes_clause) - text.latest(text.opens_clause) + 1
    short = bans.in_an_accusation & text.opens_clause & (clause_sizes <= _LONGEST_SOURCE)
    short &= ~text.of(_NO_SOURCE)
    final = short & ~text.first & ~text.until(text.opens_clause, text.last) & ~text.unspaced
    bans.start |= (
        text.since(short & text.first & ~text.has(marks.NUMBER), text.first) & bans.in_a_later_clause
    )
    bans.end |= text.until(final, text.last)


def keep_subjects(text: Sentences, bans: Bans) -> None:
    """No start makes a subject of what is none."""
    previous, inner = text.previous, ~text.opens_clause
    bans.start |= previous(text.of("partitive possessive")) & inner  # The son of | the mayor
    if text.language_is_unspaced:
        return
    preposition = text.of("preposition")
    bans.start |= previous(preposition[text.latest(preposition | ~text.of("article"))]) & inner
    # Kemp urged | Reagan to oppose
    bans.start |= text.since(text.verbs & ~text.of("says auxiliary"), bans.opens | previous(text.of("says")))
    # Trump and | Obama tie. The house where | Weiss was born. A film showing | a boy.
    describes = bans.linking | text.of("participle") & ~text.has(marks.CAPITAL) & (
        "listed_verbs" in text.traits
    )
    bans.start |= previous(bans.linking) & ~bans.after_a_verb
    bans.start |= text.since(describes & ~bans.after_a_verb, text.opens_clause)
    # Acme, | a maker of tools, said
    aside = bans.in_a_later_clause & ~text.until(text.verbs, text.closes_clause)
    bans.start |= aside & text.next(text.verbs)[text.earliest(text.closes_clause)]


def keep_clauses_apart(text: Sentences, bans: Bans) -> None:
    """No drop gives one subject's verb to another, unless it is just an aside in brackets."""
    clauses, has_verb = running_count(text.opens_clause), covering(text, text.verbs)
    partitive, possessive = text.of("partitive"), text.of("possessive")
    has_possessive, noun = (
        covering(text, possessive & text.unspaced),
        text.has(marks.LOWER) & (text.classes == 0),
    )
    after_name = text.previous(text.has(marks.CAPITAL)) & noun & ~text.opens_clause
    subject = ~text.of("verb past participle adverb preposition relative subordinator conjunction time")

    def swaps(firsts: Array, lasts: Array) -> Array:
        opens, closes = text.opens_clause[firsts], text.closes_clause[lasts]
        found = (clauses[firsts] < clauses[lasts]) & ~closes  # Half of one clause, and half of another.
        found |= partitive[lasts]  # [the son of] the mayor
        found |= possessive[firsts] & (lasts > firsts)  # 市长[的儿子]
        found |= has_possessive(firsts, lasts - 1) & ~closes  # 总理[朔尔茨的特使]施密特
        found |= after_name[firsts] & noun[lasts] & text.verbs[lasts + 1]  # Hong Kong [broadcaster] declared
        found |= opens & closes & subject[firsts] & has_verb(firsts, lasts)  # The next clause may have none.
        found |= opens & ~closes & text.unspaced[firsts] & text.verbs[firsts]  # [祝贺他]当选
        return found & (text.brackets[firsts] != lasts - firsts + 1)

    bans.drops.append(swaps)


def pass_over_boilerplate(text: Sentences, bans: Bans) -> None:
    """It serves only a text that has nothing else, and so do words from the middle of a long quotation."""
    unfit, owners = text.unfit, text.owners
    bans.start |= unfit & (highest(text.first & ~unfit, owners, len(text.words)) > 0)[owners]
