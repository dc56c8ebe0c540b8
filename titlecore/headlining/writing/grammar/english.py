"""English: a headline keeps a subject and its verb, and ends where a phrase does.

There is no parser. Verbs are known from lists, from `-ed`, and from standing after a pronoun. Where none is
found, the sentence stays whole.
"""

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.grammar.cuts import (
    COMPLETES,
    OPEN,
    REOPENS,
    ROUGH,
    WHOLE,
    Classes,
    Cuts,
    WordClasses,
)

CLASSES = WordClasses(
    telltale="the of and to with for from by at is are has have said it its that",
    article="a an the",
    determiner="""a an the its their his her our my your this these those each every some any no another
        such""",
    preposition="""in on at for from with by to into over under through during against among across after
        before since until via within amid despite following including near toward towards throughout as
        compared effective according due subject based pending citing using payable""",
    linking="""of and or nor than about between per up down out off both either more less most least very
        only also just around nearly almost s vs versus like so too not onto upon without well further other
        same new few little lot number""",
    hanging="""able unable likely unlikely responsible available aimed ready willing prior close similar
        equal enough back ahead one part access way addition respect regard order first last next late early
        it them him us plans intent convertible worth higher lower possible necessary effort attempt
        ability right intention impact effect use result role way""",
    conjunction="and or",
    subordinator="""that which who whose whom where when while because although though whereas but if unless
        whether how why what""",
    border="which who while because although though whereas but after",
    pronoun="it he she they we i",
    anaphor="it he she they we i its his her their this these those that such but and however also there",
    auxiliary="is are was were has have had will would can could may might must should shall does do did",
    be="is are was were be been being",
    has="has have",
    modal="to will would can could may might must should shall not",
    verb="""rose fell sold bought won lost made took gave got began broke brought built came chose drew
        drove found grew held kept led left met paid ran saw sent set shot shut spent stood struck told
        thought threw went withdrew wrote cut hit put became sank slid beat fought caught fled flew spoke
        swept quit expects plans intends sees wants makes takes remains continues believes seeks needs shows
        gives hopes owns holds becomes appears seems includes provides expect remain continue believe seem""",
    # Verbs whose object is not the end of what they say: "asked the court to", "accused him of".
    unsaturated="""ordered asked urged required requiring allow allows allowed allowing told forced forcing
        led caused causing prevent prevented persuaded invited authorized authorizing accused put called
        enable enables wants want expects named elected appointed""",
    appoints="named elected appointed nominated",
    past="-ed",
    plural="-s",
    not_past="need speed feed seed red bed hundred indeed proceed exceed limited united",
    progressive="-ing",
    trailing="""covering involving totaling totalling valued maturing priced carrying representing bringing
        reflecting raising making leaving causing killing injuring replacing succeeding saying aimed designed
        located called""",
    adverb="-ly also now still already",
    says="said says say",
    reports="announced reported added stated confirmed disclosed showed",
    intends="agreed plans intends decided",
    signs="signed reached entered executed",
    agreement="agreement intent principle",
    partner="with",
    purpose="for to",
    also="also",
    versus="vs versus",
    note="note",
    statement="statement",
    its="its",
    that="that",
    of="of de",
    to="to",
    origin="from",
    between="between",
    on="on",
    at="at",
    values="estimated estimates forecast projected valued put",
    superlative="lowest highest largest biggest worst best",
    since="since",
    true="true correct accurate",
    day="today yesterday tonight monday tuesday wednesday thursday friday saturday sunday",
    amount="mln billion million thousand trillion hundred bn",
    negation="not no never neither nor none without cannot t nobody nothing hardly unlikely",
    doubt="""if unless whether denied denies deny denying rumours rumors rumour rumor false alleged allegedly
        speculation doubt doubts claims claimed""",
    condition="if unless denied untrue false",
)


_CORRELATIVES = (
    ("origin", "to"),
    ("between", "conjunction"),
    ("unsaturated", "to"),
    ("values", "at"),
    ("superlative", "since"),
)


def mark(cuts: Cuts) -> None:
    text = cuts.text
    word = _classes(cuts)
    cuts.effects[word["verb"]] = COMPLETES
    cuts.effects[word["reporting"] | word["subordinator"] & ~text.first] = REOPENS
    _bind(cuts, word)
    _starts(cuts, word)
    _ends(cuts, word)
    _skips(cuts, word)
    borders = text.opens_clause | word["border"]
    cuts.keep_with(word["negation"], borders, text.next(borders))
    cuts.keep_with(word["doubt"], text.first, None)
    cuts.keep_with(word["condition"] | word["negation"] & text.next(word["true"]), None, text.last)
    cuts.drop_asides(~text.previous(word["function"] | word["verb"]))
    cuts.drop_dateline(word["capital"] & ~cuts.broken)


def _classes(cuts: Cuts) -> Classes:
    text = cuts.text
    previous = text.previous
    word = CLASSES.of(text)
    for name, shape in (("capital", marks.CAPITAL), ("lower", marks.LOWER), ("number", marks.NUMBER)):
        word[name] = text.shapes & shape > 0
    # Unlabelled text in Latin letters comes here too, and Spanish "a" is no article.
    word["english"] = english = word["telltale"][text.earliest(word["telltale"])[text.latest(text.first)]]
    word["article"] &= english
    word["determiner"] &= english
    word["function"] = word["determiner"] | word["preposition"] | word["linking"] | word["subordinator"]
    word["past"] &= ~word["not_past"]
    modifies = previous(word["determiner"] | word["preposition"] | word["of"]) | cuts.bound
    listed = (word["verb"] | word["past"] & ~word["preposition"]) & ~modifies
    comma = text.opens_clause & ~text.first
    opening = comma & ~text.since(comma | listed | word["auxiliary"] | word["says"], text.first)
    listed &= ~(opening & word["past"] & text.until(comma, text.last))  # "Acme, founded in May, said"
    present = word["plural"] & ~modifies & text.next((word["determiner"] | word["day"]) & ~cuts.broken)
    acts = (previous(word["pronoun"]) | present) & ~word["function"] & ~cuts.broken & ~word["adverb"]
    word["verb"] = word["lower"] & (word["auxiliary"] | word["says"] | listed | acts)
    introduces = word["reports"] & text.next(word["pronoun"] | word["that"] | text.opens_clause)
    word["reporting"] = word["lower"] & (word["says"] | introduces)
    return word


def _bind(cuts: Cuts, word: Classes) -> None:
    text = cuts.text
    previous = text.previous
    after_number = previous(word["number"]) & (word["preposition"] & ~word["to"] | word["versus"])
    loose = previous(text.first & word["function"]) | after_number
    cuts.bound &= ~(loose & (text.before == marks.SPACE) & ~text.held)
    links = word["of"] | word["conjunction"] & ~cuts.broken
    joins = links & previous(word["capital"]) & text.next(word["capital"])  # Bank of England
    year = word["number"] & (text.widths == 4) & previous(word["number"] & previous(word["capital"]))
    unit = previous(word["amount"]) & ~word["function"] & ~cuts.broken
    cuts.bound |= joins | previous(joins) | year | unit


def _starts(cuts: Cuts, word: Classes) -> None:
    text = cuts.text
    previous = text.previous
    other = word["verb"] | word["anaphor"] | word["preposition"] | word["subordinator"] | word["linking"]
    other |= word["adverb"] | word["progressive"] | word["past"]
    subject = (word["capital"] | ~other) & ~word["day"] & text.until(word["verb"], text.closes_clause)
    # "Officials said (on Monday) (that) | prices rose"
    lead = word["reporting"]
    lead = lead | word["day"] & previous(lead | word["on"] & previous(lead))
    cuts.allow_start(previous(lead | word["that"] & previous(lead)) & subject, 0.4)
    # "In a filing, | Acme said"
    fronted = (
        word["preposition"] | word["subordinator"] | word["adverb"] | word["anaphor"] & text.closes_clause
    )
    later = text.opens_clause & ~text.first
    cuts.allow_start(later & ~text.since(later, text.first) & fronted[text.latest(text.first)] & subject, 0.1)
    cuts.allow_start((text.before & marks.SEMICOLON > 0) & subject, 0.3)
    articled = previous(word["article"] & (cuts.start < ROUGH)) & word["capital"]
    cuts.start[articled] = previous(cuts.start)[articled]
    cuts.start += 0.3 * word["lower"] + 1.5 * word["anaphor"] + 2.0 * (text.first & word["subordinator"])
    cuts.start += 0.4 * (text.first & word["article"] & ~text.next(word["capital"]) & (text.numbers > 0))
    cuts.start += (
        0.5 * text.until(word["also"], text.closes_clause) + 0.5 * word["note"][text.latest(text.first)]
    )
    cuts.start += 1.0 * (word["verb"] | word["of"] | word["conjunction"])


def _ends(cuts: Cuts, word: Classes) -> None:
    text = cuts.text
    previous, following, lower = text.previous, text.next, word["lower"]
    unfinished = word["function"] | word["auxiliary"] | word["be"] | word["reporting"] | word["anaphor"]
    verbal = word["verb"] | lower & (word["past"] | previous(word["modal"] | word["has"]))
    verbal |= (
        lower & word["progressive"] & ~previous(lower & ~word["function"] & ~verbal | word["determiner"])
    )
    noun = ~(unfinished | verbal | word["hanging"] | word["adverb"] & previous(verbal))
    noun &= ~previous(word["be"] | word["adverb"] & previous(word["be"]))

    # Nothing ends in the subject, or halfway through "from X to Y", "between X and Y" or "asked X to Y".
    joined = text.since(word["subordinator"] | word["conjunction"], text.opens_clause)
    halfway = text.until(word["verb"] & word["auxiliary"] & ~joined, text.closes_clause)
    for opener, closer in _CORRELATIVES:
        opened = text.since(word[opener] & lower, text.first | previous(word[closer]))
        halfway |= opened & text.until(word[closer], text.closes_clause)
    relative = word["subordinator"] & ~text.first & ~text.since(word["verb"], text.first)
    halfway |= text.since(relative, text.first) & text.until(text.opens_clause & word["verb"], text.last)
    halfway |= text.since(word["appoints"], text.first) & word["capital"]

    phrase = following(word["preposition"] & lower) & ~halfway
    infinitive = following(word["to"])
    continued = following(word["conjunction"] & following(word["verb"] | word["pronoun"] | word["article"]))
    cuts.allow_end(text.closes_clause & ~text.last & ~unfinished & ~halfway, 0.1)
    cuts.allow_end(noun & following(word["border"] | word["day"] & ~following(cuts.bound)) & ~halfway, 0.1)
    cuts.allow_end(noun & (continued | following(word["trailing"] & lower)) & ~halfway, 0.15)
    cuts.allow_end(noun & phrase & ~infinitive, 0.15)
    cuts.allow_end(noun & phrase, 0.4)
    cuts.allow_end(word["past"] & previous(word["be"]) & phrase & ~infinitive & ~word["unsaturated"], 0.6)
    # "an initial public offering | of four mln shares": a noun with two modifiers says enough.
    modifier = lower & ~word["function"] & ~word["verb"] & ~previous(word["modal"])
    described = noun & lower & previous(modifier & previous(modifier))
    cuts.allow_end(described & following(word["of"]) & ~halfway, 0.4)
    compared = following(word["versus"]) & (word["number"] | text.since(word["number"], text.first))
    for state in (OPEN, WHOLE):  # "Net 5 mln | vs 4 mln", in a table.
        cuts.allow_end(compared, 0.3, state)
    asides = np.flatnonzero(following(text.brackets > 0) & noun)
    lasts = np.minimum(asides + text.brackets[asides + 1], text.earliest(text.last)[asides])
    cuts.end[:, asides] = np.minimum(cuts.end[:, asides], cuts.end[:, lasts])
    cuts.allow_end(text.closes_clause & ~word["english"] & (text.positions >= 6), 0.3, OPEN)
    cuts.end[OPEN, text.complete] = 0.3 + 0.5 * word["reporting"][text.complete]
    # "will not raise taxes | on fuel" would deny more than the text does.
    cuts.end += 1.0 * (text.since(word["negation"], text.opens_clause) & ~text.closes_clause)
    cuts.end += (cuts.end >= ROUGH) * (2.0 * unfinished + 0.5 * verbal + 0.5 * ~following(word["function"]))
    cuts.end[OPEN] += 0.5 * (cuts.end[OPEN] >= ROUGH)


def _skips(cuts: Cuts, word: Classes) -> None:
    text = cuts.text
    previous, following, index, verb = text.previous, text.next, text.index, word["verb"]
    # "Acme, a maker of tools, said": a description of the subject, between commas.
    comma = text.opens_clause & ~text.first & (text.before & marks.COMMA > 0)
    in_subject = ~text.since(verb & ~text.since(comma, text.first), text.first)
    describes = comma & in_subject & ~text.since(comma, text.first) & ~verb & previous(~word["lower"])
    cuts.allow_skip(describes, text.earliest(following(comma & verb)), -0.4)

    # "Acme said (in a statement) (today) (that) it will": the subject speaks of itself.
    stated = word["statement"] & previous(word["article"])
    stated |= following(stated) | following(following(stated))
    speaks = word["reporting"] | word["reports"]
    speaker = text.earliest(~(speaks | stated | word["day"] | word["that"] | word["on"]))
    named = previous(word["capital"]) | (text.before & marks.CLOSE > 0) | text.opens_clause
    impersonal = word["be"] & ~following(word["progressive"] | word["past"])  # "said it is likely"
    acts = word["pronoun"] & following((verb | word["adverb"]) & ~impersonal)
    owns = word["its"] & following(word["lower"] | word["number"]) & text.until(verb, text.closes_clause)
    cuts.allow_skip(speaks & named & in_subject & acts[speaker], speaker, -0.2)
    cuts.allow_skip(speaks & named & in_subject & owns[speaker], speaker, 0.0)

    # "Acme (has signed an agreement) to buy": a headline's way of saying what is planned.
    plain = text.earliest(word["agreement"] | word["intends"] | word["subordinator"] | text.closes_clause)
    plans = word["intends"] | word["signs"] & word["agreement"][plain] & (plain - index <= 5)
    plans &= verb & following(word["to"] & following(word["lower"] & ~word["function"]))[plain]
    plans &= ~previous(word["modal"] | word["be"]) & (in_subject | previous(word["pronoun"] | word["has"]))
    cuts.allow_skip(plans & named, plain, 0.1)
    cuts.allow_skip(word["has"] & named & following(plans), following(plain), 0.1)
    lead_in = text.earliest(~word["has"])[np.minimum(speaker + 1, len(index) - 1)]
    own = acts[speaker] & plans[lead_in] & (text.sentences[lead_in] == text.sentences)
    cuts.allow_skip(speaks & named & in_subject & own, plain[lead_in], -0.1)
    cuts.effects[previous(word["to"] & text.since(plans, text.opens_clause))] = COMPLETES

    # "filed (with the Exchange Commission) for an offering"
    party = text.earliest(following(word["lower"] & ~word["article"] & ~cuts.bound) | text.closes_clause)
    between = (word["capital"] & following(word["purpose"]) & ~text.closes_clause)[party]
    cuts.allow_skip(word["partner"] & between & ~previous(word["function"]), party, 0.1)

    governed = previous(verb | word["preposition"] | word["of"] | previous(word["modal"])) & ~cuts.broken
    cuts.allow_skip(word["article"] & governed & ~following(word["linking"]), index, 0.0)
    cuts.allow_skip(word["its"] & governed & ~previous(speaks) & following(word["lower"]), index, 0.1)
    cuts.allow_skip(word["also"] & ~cuts.broken, index, -0.2)
    cuts.allow_skip(word["has"] & following(word["past"]) & ~previous(word["modal"]), index, 0.0)
    ends_phrase = verb | word["preposition"] | word["determiner"] | word["pronoun"] | word["that"]
    day = word["day"] & following(ends_phrase)
    cuts.allow_skip(day & ~previous(word["function"] | word["hanging"]), index, 0.0)
    cuts.allow_skip(word["on"] & following(day), index + 1, 0.0)
