"""What the weights of a ranker of format 1 are for, since it stores no names.

These lists describe models that were released. They must never change.
"""

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning.feature_names import pack

# Each line is a group, and those of its features that come next in the order of the weights.
_OF_WORDS = """
first guess: fallback
title rate: word | plain | evidence | in any title
rarity: corpus | with frequency
morphology: stem | beginning | ending
context: word and place | word and frequency | classes | both neighbours | second word before
context: second word after | opening of the sentence | first word before | best word before
context: first word after | best word after | first pair before | best pair before
context: evidence of pair before | first pair after | best pair after | evidence of pair after
frequency: count | once | early | length of the text | with the word after | with the word before
morphology: other forms | words that begin alike | no ending
position: first | relative | second | last | sentence | first sentence | clause | in the sentence
position: to the sentence's end
shape: length | number | capital | capitals | latin | quoted | bracketed | ends a clause
rarity: dictionary
"""
_OF_PHRASES = """
phrase: own chance | first word before | best word before | first word after | best word after
phrase: first both neighbours | best both neighbours | first words before | best words before
phrase: first words after | best words after | first clause | best clause
phrase: first clause against the best | best clause against the best | first sentence
phrase: best sentence | first sentence against the best | best sentence against the best
morphology: chances of other forms
rivals: all | best
"""
_OF_NEW_WORDS = """
cues: strongest cue | second cue | all cues | weighted cues | number of cues | squared cues
cues: strongest, plain | against the best | how many the text has
title rate: when not in the body | titles | titles without it in the body | word
rarity: corpus
morphology: is a form | weight | chance of its source | use of the rewrite | share of the rewrite
morphology: length of the stem | only shortened | chance of its stem
rivals: all
"""


def names() -> Arrays:
    """The arrays that later formats store beside one language's weights."""
    return {
        "first.inputs": _packed(_OF_WORDS),
        "second.inputs": _packed(_OF_WORDS + _OF_PHRASES),
        "third.inputs": _packed(_OF_NEW_WORDS),
    }


def _packed(table: str) -> Array:
    lines = (line.split(": ") for line in table.splitlines() if line)
    return pack([f"{group}: {detail}" for group, details in lines for detail in details.split(" | ")])
