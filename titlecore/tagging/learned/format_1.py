"""What the weights of a learned tagger of format 1 are for, since it stores no names.

These lists describe models that were released, the starter model among them. They must never change.
"""

from titlecore.arrays import Arrays
from titlecore.learning.feature_names import pack
from titlecore.tagging.learned import crf, span_scorer

_OF_TEXT = (
    "documents that mark it",
    "documents that quote it",
    "documents with it as plain text",
    "documents that label it",
    "documents that leave it unlabelled",
    "marked elsewhere",
    "in a catalogue",
    "share of uses as a title",
    "length",
    "two characters or fewer",
    "frequency as a dictionary word",
    "starts inside a word",
    "ends inside a word",
    "a known title runs on before",
    "a known title runs on after",
    "share of letters",
    "share of digits",
    "holds a comma or stop",
    "holds other symbols",
    "names a show or a broadcaster",
    "ends like a periodical",
    "follows a kind of work",
    "precedes a kind of work",
    "follows a symbol",
    "precedes a symbol",
    "follows a colon",
    "precedes a parenthesis",
    "words of works nearby",
    "words of making and release nearby",
    "words of enjoying nearby",
    "words of chat nearby",
)
_OF_UNMARKED = (
    "length of the document",
    "follows an unpaired title mark",
    "precedes an unpaired title mark",
    "stands in a quotation",
    "the document uses title marks",
    "sequence model",
    "sequence model, as a chance",
    "sequence model, on its start",
    "sequence model, on its end",
    "other likely titles in the document",
    "a likely title just before",
    "a likely title just after",
)
_OF_SPAN_SCORER = (
    "near context",
    "wide context",
    "own words",
    "all words",
    "other mentions",
    "context of its other mentions",
    "lead of its best mention",
    "stands in a list",
    "words of the rest of its list",
)
_CUE_CLASSES = (
    "",
    "screen",
    "book",
    "music",
    "game",
    "stage",
    "work",
    "measure",
    "periodical",
    "press",
    "making",
    "release",
    "enjoying",
    "reporting",
    "naming",
    "creator",
    "show",
    "event",
    "award",
    "group",
    "agency",
    "outlet",
    "role",
    "speech",
    "policy",
    "law",
    "chat",
    "list",
)
_CRF_TEMPLATES = range(15)
_SPAN_SCORER_TEMPLATES = (*range(9), *range(64, 88))


def names() -> Arrays:
    """The arrays that later formats store beside the weights."""
    return {
        "marked_inputs": pack(_OF_TEXT + _OF_SPAN_SCORER),
        "quoted_inputs": pack(_OF_TEXT + _OF_SPAN_SCORER),
        "unmarked_inputs": pack(_OF_TEXT + _OF_UNMARKED + _OF_SPAN_SCORER),
        "cue_names": pack(_CUE_CLASSES),
        **crf.TEMPLATES.arrays(crf.TEMPLATES.named(_CRF_TEMPLATES)),
        **span_scorer.TEMPLATES.arrays(span_scorer.TEMPLATES.named(_SPAN_SCORER_TEMPLATES)),
    }
