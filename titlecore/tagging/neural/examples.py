"""The sentences that an encoder is tuned on, rewritten anew each time that they are shown."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from titlecore.tagging.learned import augmentation as rewrite
from titlecore.tagging.learned.tagged_text import DOUBTFUL, OUTSIDE, Edit, TaggedText
from titlecore.tagging.learned.views import shortened
from titlecore.works.kinds import KINDS, NO_KIND

_LONGEST = 120  # Characters.
_LONGEST_NAME = 16
_CUT_SHARE = 0.8
_QUOTATION = re.compile("(?<=[「“『])[^「」“”『』]+(?=[」”』])")
_UNSWAPPED = (KINDS.index("periodical"), KINDS.index("law"))  # They have contexts of their own.


class Example(NamedTuple):
    """`kinds` has the kind of each title of the document, by its string, where that is known."""

    tagged: TaggedText
    kinds: Mapping[str, int]

    def titles(self) -> list[tuple[int, int, int]]:
        """The start, the end and the kind of each."""
        text = self.tagged.text
        return [(start, end, self.kinds.get(text[start:end], NO_KIND)) for start, end in self.tagged.titles()]


class Pool(NamedTuple):
    """`share` is how much of the tuning goes to these examples."""

    examples: Sequence[Example]
    share: float


def pieces(documents: Iterable[Example], random: Random) -> Iterator[Example]:
    """A short document stays whole. A long one gives its sentences, and a long sentence some clauses."""
    for tagged, kinds in documents:
        whole = len(tagged.text) <= _LONGEST and "\n" not in tagged.text
        for piece in [tagged] if whole else rewrite.sentences(tagged, random, _CUT_SHARE):
            parts = rewrite.sentences(piece, random) if len(piece.text) > _LONGEST else [piece]
            for part in (rewrite.fragment(e, random) if len(e.text) > _LONGEST else e for e in parts):
                if 0 < len(part.text) <= _LONGEST:
                    yield Example(part, kinds)


def with_plain_quotations(tagged: TaggedText) -> TaggedText:
    """For the text of a writer who puts titles in title marks, and so hardly ever in quotation marks."""
    return tagged.edited(
        Edit(*found.span(), found[0], tagged.tags[slice(*found.span())].replace(DOUBTFUL, OUTSIDE))
        for found in _QUOTATION.finditer(tagged.text)
    )


def stream(pools: Sequence[Pool], catalogued: Iterable[Example], random: Random) -> Iterator[Example]:
    """Endless, unless the pools are empty. Each pool gives its share of the characters."""
    pools = [pool for pool in pools if pool.examples]
    names = _names(itertools.chain(catalogued, *(pool.examples for pool in pools)))
    sources = [_epochs(pool.examples, names, random) for pool in pools]
    given = [0.0] * len(pools)
    while pools:
        behind = given.index(min(given))
        example = next(sources[behind])
        given[behind] += len(example.tagged.text) / pools[behind].share
        yield example


def _names(examples: Iterable[Example]) -> dict[int, list[str]]:
    names: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for example in examples:
        for start, end, kind in example.titles():
            if kind not in _UNSWAPPED and end - start <= _LONGEST_NAME:
                names[kind][example.tagged.text[start:end]] = None
    return {kind: list(own) for kind, own in names.items()}


def _epochs(examples: Sequence[Example], names: dict[int, list[str]], random: Random) -> Iterator[Example]:
    """The first epoch mostly shows the titles that the writers used, and later ones mostly others."""
    for epoch in itertools.count():
        for tagged, kinds in random.sample(examples, len(examples)):
            chance = random.random()
            if chance > (0.6 if tagged.labelled and not epoch else 0.2):
                tagged = rewrite.without_marks(tagged, random)
            elif chance < 0.12:
                tagged = rewrite.with_quotation_marks(tagged)
            if random.random() < (0.1 if tagged.labelled and not epoch else 0.35):
                tagged = shortened(tagged, random)
            example = Example(tagged, kinds)
            yield _swapped(example, names, random) if random.random() < (0.5 if epoch else 0.1) else example


def _swapped(example: Example, names: dict[int, list[str]], random: Random) -> Example:
    """With other titles of the same kinds."""
    text, titles = example.tagged.text, [title for title in example.titles() if title[2] in names]
    others = {text[start:end]: random.choice(names[kind]) for start, end, kind in titles}
    edits = [Edit.title(start, end, others[text[start:end]]) for start, end, _ in titles]
    kinds = {others[text[start:end]]: kind for start, end, kind in titles}
    return Example(example.tagged.edited(edits), {**example.kinds, **kinds})
