"""Languages whose verb comes last: a headline keeps the end of a sentence, and drops whole phrases before it.

A phrase is known by its case ending or postposition. A language without lists is cut at punctuation only.
"""

from collections import defaultdict

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.grammar.cuts import OPEN, ROUGH, Cuts, WordClasses

# An `adjunct` ends a phrase that the verb can do without, an `argument` one that it needs, and a `participle`
# a clause that describes the next noun. A `dependent` word needs the word before it. A `finite` verb ends a
# clause. Headlines leave out a last `light` verb, with its `manner`, unless the word before is `inflected`
# or follows an `object`. A `converb` ends an adjunct that may have arguments of its own.
CLASSES = {
    "te": WordClasses(
        adjunct="""-లో -తో -లోని -నుంచి నుండి ద్వారా మేరకు వద్ద సందర్భంగా నేపథ్యంలో భాగంగా తర్వాత తరువాత అనంతరం కోసం వల్ల కారణంగా
            ప్రకారం -తూ -గానే -ందుకు పాటు వరకు వేదికగా -ప్పుడు""",
        argument="-కు -కి -పై -ను",
        participle="-ిన -ున్న ఉన్న -య్యే -ించే",
        adverb="""అయితే కాగా తాజాగా ఇప్పటికే ప్రస్తుతం ఇటీవల ఇక మరోవైపు దీంతో అలాగే ఇప్పుడు కానీ మరోసారి ఈరోజు నేడు ఆదివారం సోమవారం
            మంగళవారం బుధవారం గురువారం శుక్రవారం శనివారం ప్రముఖ ఎంతో""",
        dependent="""లో తో కు కి పై ను ని గా లోని నుంచి నుండి ద్వారా మేరకు వద్ద సందర్భంగా నేపథ్యంలో భాగంగా తర్వాత తరువాత అనంతరం కోసం
            వల్ల కారణంగా ప్రకారం పాటు వరకు కూడా అని అనే అంటూ వంటి లాంటి మాత్రమే పైగా చెందిన సంబంధించిన కలిసి కూడిన సంగతి విషయం
            సమయంలో సహా మధ్య గురించి ఉదయం సాయంత్రం రాత్రి మధ్యాహ్నం గాను వ్యతిరేకంగా మద్దతుగా""",
        anaphor="ఈ ఆ ఇది అది ఆయన ఆమె అతను వారు వీరు దీని- ఇందు- అందు- తన తమ వారి ఇదే అదే దీంతో అయితే కానీ",
        object="-ను -ని",
        converb="-డంతో -టంతో -తూ -గానే -ందుకు -ప్పుడు",
        light="జరిగాయి జరిగింది నిర్వహించారు నిర్వహించింది చేశారు చేసారు చేసింది చేశాడు",
        manner="ఘనంగా వైభవంగా",
        inflected="-ని -గా -లా -ట్లు -ట్టు",
        finite="-ారు -ింది -ాయి -ుంది -ాడు -ోంది -లేదు -ంది",
        negation="-లేదు -లేద- కాదు కాదని లేదని -వద్దు -ొద్దు -కూడదు -కుండా లేని లేక -లేరు -లేము -లేదని -దని",
    ),
    "hi": WordClasses(
        adjunct="में पर लिए बाद दौरान तहत बीच मुताबिक अनुसार कारण चलते बावजूद",
        argument="को से ने कि",
        participle="वाले वाली वाला",
        adverb="लेकिन हालांकि वहीं अब आज दरअसल फिलहाल",
        dependent="में पर लिए बाद दौरान तहत बीच को से ने का की के कि भी ही तक और है हैं था थी थे वाले वाली वाला एक लेकर",
        anaphor="यह वह ये वे इस उस इन उन उन्होंने उसने इसके उनके इसमें इससे लेकिन",
        light="है हैं",
        inflected="रहा रही रहे सकता सकती सकते -ता -ती -ते चुका चुकी चुके",
        finite="है हैं था थी थे -ेगा -ेगी -ेंगे",
        negation="नहीं न ना मत बिना इनकार खंडन अगर यदि",
    ),
    "ta": WordClasses(
        adjunct="-ில் -ுடன் -ிருந்து -ால் -க்காக மூலம் பிறகு போது முன்னிட்டு",
        argument="-க்கு -ை",
        participle="உள்ள -ப்பட்ட",
        adverb="இன்று நேற்று ஆனால் மேலும் தற்போது இந்நிலையில்",
        dependent="என்று என என்ற மூலம் பிறகு போது முன்னிட்டு உள்ள மற்றும் ஆகிய வரை",
        anaphor="இந்த அந்த இது அது அவர் அவர்கள் இதனால் ஆனால்",
        object="-ை",
        converb="-ால் போது",
        light="நடைபெற்றது நடந்தது",
        inflected="-ாக",
        finite="-ார் -னர் -து -ன -ார்கள்",
        negation="-ல்லை அல்ல -ாது -ாமல் வேண்டாம்",
    ),
}  # fmt: skip
_WITHOUT_LISTS = "kn ml mr bn gu pa or si ne ur as ja ko tr fa am"
LANGUAGES = (*CLASSES, *_WITHOUT_LISTS.split())


def mark(cuts: Cuts, language: str) -> None:
    text = cuts.text
    previous, following = text.previous, text.next
    remaining = text.earliest(text.last) - text.index
    cuts.drop_asides()
    if language not in CLASSES:
        cuts.allow_start(text.opens_clause & (remaining >= 3), 0.6)
        cuts.start[~text.opens_clause] += 1
        cuts.end[:, ~text.complete] += 2
        cuts.drop_dateline()
        return
    word = defaultdict(lambda: np.zeros(len(text.keys), np.bool_), CLASSES[language].of(text))
    free = ~word["dependent"] & ~word["finite"] & ~word["participle"] & (remaining >= 2)
    closed = word["finite"] & (text.closes_clause | (text.after & (marks.SEMICOLON | marks.COLON) > 0))
    paused = (text.before & marks.DOT > 0) & previous(word["finite"])
    cuts.allow_start(free & (previous(closed) | paused), 0.1)
    cuts.allow_start(free & previous(word["adverb"] & (cuts.start < 1)), 0.0)
    cuts.allow_start(free & previous(word["adjunct"] | word["adverb"]), 0.35)
    cuts.allow_start(free & previous(word["participle"]) & (remaining >= 4), 0.45)
    cuts.allow_start(free & text.opens_clause, 1.5)  # Mostly the comma of a list.
    cuts.allow_start(free & previous(word["argument"]), 0.9)
    cuts.start += 0.4 * word["anaphor"] + 0.2 * word["adverb"] + 1.5 * word["dependent"]
    cuts.allow_end(closed | following(paused), 0.1, OPEN)
    light = word["light"] & text.complete
    bare = ~previous(word["object"]) & ~(
        word["adjunct"] | word["argument"] | word["participle"] | word["inflected"] | word["dependent"]
    )
    cuts.allow_end(
        bare & following(light | word["manner"] & following(light)) & (text.positions >= 2), 0.1, OPEN
    )
    cuts.end[:, ~text.complete & ~word["finite"] & (cuts.end[OPEN] >= ROUGH)] += 1

    ends = word["adjunct"] | word["argument"] | word["adverb"] | word["participle"] | text.closes_clause
    phrase_ends = text.earliest(ends & ~following(word["dependent"]))
    opens = previous(word["adjunct"] | word["adverb"]) & ~word["dependent"] & (phrase_ends - text.index < 3)
    droppable = word["adjunct"] & ~word["converb"] & ~following(word["participle"] | word["dependent"])
    cuts.allow_skip(opens & (droppable & (remaining >= 2))[phrase_ends], phrase_ends, 0.3)
    cuts.allow_skip(word["adverb"] & ~following(word["dependent"]), text.index, 0.05)
    cuts.keep_with(word["negation"], text.opens_clause, text.last)
    cuts.drop_dateline()
