"""The guards against fragments, for the faults that the cut model is least sure of."""

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.guards.bans import Bans, covering
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array


def keep_dependents(text: Sentences, bans: Bans) -> None:
    """What needs the words before it is no start, and a clause that needs the next is no end."""
    bans.start |= (text.of("postposition possessive pronoun") | (text.brackets > 0)) & ~text.first
    if not text.language_is_unspaced:  # Prices rose, | the minister said
        source = text.of("says claim")[text.earliest(text.verbs)]
        bans.start |= source & bans.after_a_verb & ~text.since(bans.linking, text.opens_clause)
    fronting = text.of("fronting") & (text.first | text.unspaced)  # Although it rained, | the match went on
    bans.end |= text.since(fronting, text.opens_clause) & text.until(text.opens_clause, text.last)


def stop_before_a_break(text: Sentences, bans: Bans) -> None:
    """Where a sentence breaks off, as a clipped summary does, its last clause is unfinished."""
    unfinished = ~text.complete[text.bounds[text.sentences + 1] - 1] & ~text.until(
        text.opens_clause, text.last
    )
    bans.end |= unfinished & bans.in_a_later_clause


def reach_the_verb(text: Sentences, bans: Bans) -> None:
    """A headline starts before its verb, and does not end in the subject of the sentence or of a clause."""
    if "listed_verbs" not in text.traits:
        return
    verbs, says, auxiliary = text.verbs, text.of("says"), text.of("auxiliary")
    bans.start |= (verbs | text.of("participle") & ~text.has(marks.CAPITAL)) & ~text.opens_clause
    bans.end |= ~verbs & ~bans.after_a_verb & text.until(verbs, text.last)
    bans.end |= says & ~text.closes_clause & ~bans.after_a_comma
    opens = bans.opens & ~text.of("conjunction") | text.of("condition") | text.previous(says)
    finite = verbs & text.of("auxiliary copula past")
    bans.end |= ~verbs & ~text.since(verbs, opens) & text.until(finite, bans.closes)
    # A cleric who led the march | will meet
    dash = (text.before & marks.DASH > 0) & (text.before & marks.SPACE > 0)
    resumes = verbs & (text.opens_clause | dash) | auxiliary & text.since(verbs & ~auxiliary, opens)
    bans.end |= text.since(text.of("relative") & ~bans.after_a_verb, text.first) & text.until(
        resumes, text.last
    )


def keep_the_chinese_verb(text: Sentences, bans: Bans) -> None:
    """A clause's first verb goes only with the clause, or with a 的 phrase that another verb follows."""
    first_verb = text.verbs & text.has(marks.IDEOGRAPH) & ~text.since(text.verbs, text.opens_clause)
    describes = text.of("possessive") & text.until(text.verbs, text.closes_clause)
    covers, allowed = covering(text, first_verb), describes | text.closes_clause
    bans.drops.append(lambda firsts, lasts: covers(firsts, lasts) & ~allowed[lasts])


def keep_complements(text: Sentences, bans: Bans) -> None:
    if "listed_verbs" not in text.traits:
        return
    preposition = text.of("preposition")
    after_verb = text.previous(text.verbs) & ~text.of("preposition adverb time") & ~text.verbs
    verbal = text.of("verb past participle auxiliary copula")
    needed = text.of("particle conjunction preposition") & ~text.of("article") & ~text.next(text.of("time"))
    needed |= text.of("subordinator relative") & text.next(text.verbs)
    predicate = (
        (text.verbs | text.of("verb") & text.previous(preposition)) & ~text.of("copula") & ~text.opens_clause
    )
    inside = (text.classes == 0) & text.has(marks.LOWER) & ~text.opens_clause
    verb_follows = text.next(verbal) | text.next(preposition & text.next(verbal))
    after_auxiliary = text.previous(text.of("auxiliary")) & ~text.of("adverb copula article")
    main_copula = text.of("copula") & ~text.next(text.of("past participle preposition"))

    def breaks(firsts: Array, lasts: Array) -> Array:
        found = after_verb[firsts] & preposition[lasts + 1]  # passed [a bill] to
        found |= needed[firsts] & (firsts == lasts)  # backed [out] of, the dog [that] killed
        found |= preposition[firsts] & inside[lasts + 1]  # his wife [at their] home
        found |= preposition[lasts] & ~(preposition | verbal)[firsts]  # outside [a school in] Chicago
        found |= predicate[firsts] & ~verb_follows[lasts] & ~text.of("says")[firsts]  # the toll [rose] to 50
        return found | after_auxiliary[firsts] | main_copula[lasts]  # will [host] a match, it [was] an order

    bans.drops.append(breaks)


def mind_verb_second(text: Sentences, bans: Bans) -> None:
    """In German the subject follows its verb after an opening phrase, and part of the verb may come last."""
    if "verb_second" not in text.traits:
        return
    bans.start |= text.since(
        text.of("preposition adverb subordinator") & text.opens_clause, text.opens_clause
    )
    verbal = text.verbs | text.of("particle past") & text.has(marks.LOWER)
    bans.end |= text.until(verbal & text.closes_clause, text.closes_clause)
