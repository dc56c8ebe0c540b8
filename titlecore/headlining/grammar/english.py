"""English: a headline keeps a subject and its verb, and ends where a phrase does."""

from __future__ import annotations

import numpy as np

from titlecore.compiled import Array
from titlecore.headlining import layout as marks
from titlecore.headlining.grammar.cuts import COMPLETES, OPEN, REOPENS, ROUGH, Cuts, WordClasses

CLASSES = WordClasses(
    article="a an the",
    determiner="a an the its their his her our my your this these those each every some any no another such",
    preposition="""in on at for from with by to into over under through during against among across after before
        since until via within amid despite following including near toward towards throughout as compared
        effective according due subject based pending citing using""",
    linking="""of and or nor than about between per up down out off both either more less most least very only also
        just around nearly almost s vs versus like so too not onto upon without well further other same new""",
    hanging="""able unable likely unlikely responsible available aimed ready willing prior close similar equal
        enough back ahead one part access way addition respect regard order first last next late early it them
        him us plans plan intent agreement talks payable convertible worth higher lower possible necessary""",
    conjunction="and or",
    subordinator="""that which who whose whom where when while because although though whereas but if unless whether
        how why what""",
    border="which who while because although though whereas but after",
    pronoun="it he she they we i",
    anaphor="it he she they we i its his her their this these those that such but and however also there",
    auxiliary="is are was were has have had will would can could may might must should shall does do did wo",
    be="is are was were be been being",
    has="has have",
    modal="to will would can could may might must should shall not",
    verb="""rose fell sold bought won lost made took gave got began broke brought built came chose drew drove found
        grew held kept led left met paid ran saw sent set shot shut spent stood struck told thought threw went
        withdrew wrote cut hit put became sank slid beat fought caught fled flew spoke swept quit
        expects plans intends sees wants says makes takes remains continues believes seeks needs shows gives hopes
        owns holds becomes appears seems includes provides expect remain continue believe seem say""",
    past="-ed",
    not_past="need speed feed seed red bed hundred indeed proceed exceed limited united",
    progressive="-ing",
    adverb="-ly also now still already",
    says="said says say",
    reports="announced reported added stated confirmed disclosed showed",
    its="its",
    that="that",
    of="of de",
    to="to",
    origin="from between",
    on="on",
    day="today yesterday tonight monday tuesday wednesday thursday friday saturday sunday",
    amount="mln billion million thousand trillion hundred bn",
    negation="not no never neither nor none without cannot t nobody nothing hardly unlikely",
    doubt="""if unless whether denied denies deny denying rumours rumors rumour rumor false alleged allegedly
        speculation doubt doubts claims claimed""",
    condition="if unless denied untrue false",
)


def mark(cuts: Cuts) -> None:
    text = cuts.text
    word = CLASSES.of(text)
    previous, following = text.previous, text.next
    capital, lower = text.shapes & marks.CAPITAL > 0, text.shapes & marks.LOWER > 0
    function = word["determiner"] | word["preposition"] | word["linking"] | word["subordinator"]
    past = word["past"] & ~word["not_past"]
    modifies = previous(word["determiner"] | word["preposition"] | word["of"]) | cuts.bound
    verb = word["auxiliary"] | word["says"] | (word["verb"] | past & ~word["preposition"]) & ~modifies
    verb = lower & (verb | previous(word["pronoun"]) & ~function & ~cuts.broken & ~word["adverb"])
    reports = lower & (word["says"] | word["reports"] & following(word["pronoun"] | word["that"]))
    cuts.effects[verb] = COMPLETES
    cuts.effects[reports | word["subordinator"] & ~text.first] = REOPENS

    cuts.bound &= ~(previous(text.first & function) & (text.before == marks.SPACE) & ~text.held)
    joins = word["of"] & previous(capital) & following(capital)
    cuts.bound |= joins | previous(joins) | previous(word["amount"]) & ~function & ~cuts.broken
    cuts.bound &= ~(
        previous(text.shapes & marks.NUMBER > 0)
        & word["preposition"]
        & ~word["to"]
        & (text.before == marks.SPACE)
        & ~text.held
    )
    cuts.free_of_brackets = ~previous(function | verb)
    cuts.leading_brackets = ~verb & ~cuts.broken & capital

    _starts(cuts, word, verb, reports)
    _ends(cuts, word, verb, function)
    _skips(cuts, word, verb, reports)
    borders = text.opens_clause | word["border"]
    cuts.keep_with(word["negation"], borders, following(borders))
    cuts.keep_with(word["doubt"], text.first, None)
    cuts.keep_with(word["condition"], None, text.last)


def _starts(cuts: Cuts, word: dict[str, Array], verb: Array, reports: Array) -> None:
    text = cuts.text
    previous, capital = text.previous, text.shapes & marks.CAPITAL > 0
    subject = ~verb & ~word["anaphor"] & ~word["preposition"] & ~word["subordinator"] & ~word["linking"]
    subject &= ~word["day"] & ~word["adverb"] & ~word["progressive"] & ~word["past"] | capital & ~word["day"]
    lead = reports | word["day"] & previous(reports | word["on"] & previous(reports))
    reported = previous(lead | word["that"] & previous(lead)) & subject & text.until(verb, text.closes_clause)
    cuts.allow_start(reported, 0.5)
    fronted = (
        word["preposition"] | word["subordinator"] | word["adverb"] | word["anaphor"] & text.closes_clause
    )[text.latest(text.first)]
    second = text.opens_clause & ~text.first & ~text.since(text.opens_clause & ~text.first, text.first)
    cuts.allow_start(second & fronted & subject & text.until(verb, text.closes_clause), 0.1)
    cuts.allow_start((text.before & marks.SEMICOLON > 0) & subject, 0.3)
    articled = previous(word["article"] & (cuts.start < ROUGH)) & capital
    cuts.start[articled] = previous(cuts.start)[articled]
    cuts.start += 0.3 * (text.shapes & marks.LOWER > 0) + 1.0 * word["anaphor"]
    cuts.start += 0.4 * (text.first & word["article"] & ~text.next(capital) & (text.numbers > 0))
    cuts.start += 1.0 * (verb | word["of"] | word["conjunction"]) + 2.0 * (text.first & word["subordinator"])


def _ends(cuts: Cuts, word: dict[str, Array], verb: Array, function: Array) -> None:
    text = cuts.text
    previous, following = text.previous, text.next
    lower = text.shapes & marks.LOWER > 0
    unfinished = function | word["auxiliary"] | word["be"] | word["says"] | word["pronoun"]
    verbal = verb | lower & (word["past"] | word["progressive"] | previous(word["modal"]))
    noun = ~unfinished & ~verbal & ~word["hanging"] & ~(word["adverb"] & previous(word["auxiliary"]))
    noun &= ~previous(word["be"] | word["adverb"] & previous(word["be"]))
    # What stands before the main verb is no clause, though it may have a verb of its own.
    main = ~text.until(
        verb & word["auxiliary"] & ~text.since(word["subordinator"] | word["conjunction"], text.opens_clause),
        text.closes_clause,
    )
    ranged = (
        following(word["to"])
        & (text.index - text.latest(word["origin"]) < 6)
        & ~text.first[text.latest(word["origin"])]
    )
    phrase = following(word["preposition"] & lower) & ~ranged & main
    cuts.allow_end(text.closes_clause & ~text.last & ~unfinished, 0.1)
    cuts.allow_end(noun & following(word["border"] | word["day"] & ~following(cuts.bound)), 0.15)
    cuts.allow_end(noun & phrase & ~following(word["to"]), 0.3)
    cuts.allow_end(noun & phrase, 0.6)
    cuts.allow_end(noun & following(word["conjunction"] & following(verb | word["pronoun"])), 0.2)
    cuts.allow_end(word["past"] & previous(word["be"]) & phrase & ~following(word["to"]), 0.8)
    asides = np.flatnonzero((text.brackets > 0) & ~text.first & (text.index + text.brackets <= len(noun)))
    lasts = asides + text.brackets[asides] - 1
    same = text.sentences[lasts] == text.sentences[asides]
    cuts.end[:, asides[same] - 1] = np.minimum(
        cuts.end[:, asides[same] - 1], cuts.end[:, lasts[same]] + ROUGH * ~noun[asides[same] - 1]
    )
    cuts.end[OPEN, text.complete & ~word["says"]] = 0.3
    cuts.end[OPEN] += 0.5 * (cuts.end[OPEN] >= ROUGH)
    cuts.end += 2.0 * (unfinished & ~text.complete) + 0.5 * verbal * (cuts.end >= ROUGH)


def _skips(cuts: Cuts, word: dict[str, Array], verb: Array, reports: Array) -> None:
    text = cuts.text
    previous, following, index = text.previous, text.next, text.index
    named = previous(text.shapes & marks.CAPITAL > 0) | (text.before & marks.CLOSE > 0) | text.opens_clause
    # "Acme, a maker of tools, said": the commas round a description of the subject.
    comma = text.opens_clause & ~text.first & (text.before & marks.COMMA > 0)
    resumes = text.earliest(
        following(comma & verb & (word["auxiliary"] | word["says"] | word["verb"] | word["past"]))
    )
    cuts.allow_skip(
        comma & ~text.since(verb, text.first) & ~text.since(comma, text.first) & ~verb, resumes, 0.0
    )
    # "Acme said (today) (that) it will": the subject speaks of itself.
    speaker = text.earliest(~(reports | word["reports"] | word["day"] | word["that"] | word["on"]))
    acts = following((verb | word["adverb"]) & (~word["be"] | following(word["progressive"] | word["past"])))
    speaks = (
        (reports | word["reports"]) & named & ~text.since(verb & ~text.since(comma, text.first), text.first)
    )
    cuts.allow_skip(speaks & (word["pronoun"] & acts)[speaker], speaker, -0.2)
    cuts.allow_skip(
        speaks & word["its"][speaker] & text.until(verb, text.closes_clause)[speaker], speaker, 0.1
    )
    governed = previous(verb | word["preposition"] | word["of"] | previous(word["modal"])) & ~cuts.broken
    cuts.allow_skip(word["article"] & governed & ~following(word["linking"] & ~word["hanging"]), index, 0.05)
    cuts.allow_skip(
        word["has"] & following(word["past"] & ~word["not_past"]) & ~previous(word["modal"]), index, 0.05
    )
    alone = word["day"] & following(
        verb | word["preposition"] | word["determiner"] | word["pronoun"] | word["that"]
    )
    cuts.allow_skip(
        alone & ~previous(word["preposition"] | word["linking"] | word["hanging"] | word["determiner"]),
        index,
        0.0,
    )
    cuts.allow_skip(word["on"] & following(alone), index + 1, 0.0)
