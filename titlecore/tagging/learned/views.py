"""The views of the training text: each shows its titles as one kind of writer would have left them."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from titlecore.tagging.learned import augmentation as rewrite
from titlecore.tagging.learned.tagged_text import FOLDS, NEVER_HELD_OUT, TaggedText

_LONGEST_NAME = 16  # Of a title that is swapped in.
_EMPTY_CHARACTERS = 2_500_000  # Of each kind of document, to take sentences without titles from.
_EMPTY_LINES = 25_000  # In one epoch of the CRF.
_TITLED_LINES, _FEWEST_EPOCHS, _MOST_EPOCHS = 80_000, 2, 4  # In all. A small corpus gets more epochs.
# With fewer titled sentences than this, footers would teach that plain words in marks are no titles.
_FEWEST_FOR_FOOTERS = 2000
_CUT_SHARE = 0.7  # Of the ends of sentences, so that some pieces have several.


def first(texts: Iterable[TaggedText], characters: float) -> Iterator[TaggedText]:
    for each in texts:
        if characters <= 0:
            return
        characters -= len(each.text)
        yield each


class Sentences(NamedTuple):
    """Without their title marks, in a random order."""

    labelled: list[TaggedText]
    titled: list[TaggedText]  # Those of the corpus that had a marked title.
    empty: list[TaggedText]


@dataclass(frozen=True)
class Corpus:
    """`marking` documents have title marks, and `others` have none. `catalogued` texts are each one title."""

    labelled: list[TaggedText]
    marking: list[TaggedText]
    others: list[TaggedText]
    catalogued: list[TaggedText]

    @functools.cached_property
    def sentences(self) -> Sentences:
        random = Random(0)

        def cut(texts: Iterable[TaggedText], wanted: Callable[[TaggedText], bool]) -> list[TaggedText]:
            hidden = (rewrite.without_marks(each, random) for each in texts)
            found = [
                piece
                for each in hidden
                for piece in rewrite.sentences(each, random, _CUT_SHARE)
                if wanted(piece)
            ]
            random.shuffle(found)
            return found

        plain = [
            *first(reversed(self.marking), _EMPTY_CHARACTERS),
            *first(reversed(self.others), _EMPTY_CHARACTERS),
        ]
        return Sentences(
            cut(self.labelled, lambda _: True),
            cut(self.marking, lambda each: each.has_titles),
            cut(plain, lambda each: not each.has_titles),
        )

    @functools.cached_property
    def _names(self) -> list[list[str]]:
        """By fold, since a title that is swapped in must be as new to the other folds as its sentence."""
        names: list[dict[str, None]] = [{} for _ in range(FOLDS + 1)]
        for each in (*self.catalogued, *self.sentences.labelled, *self.sentences.titled):
            for start, end in each.titles():
                if 1 < end - start <= _LONGEST_NAME:
                    names[each.fold][each.text[start:end]] = None
        names[NEVER_HELD_OUT] |= {name: None for own in names[:FOLDS] for name in own}
        return [list(each) for each in names]

    def with_other_titles(self, tagged: TaggedText, random: Random) -> TaggedText:
        names = self._names[tagged.fold]
        return rewrite.with_other_titles(tagged, names, random) if names else tagged


def shortened(tagged: TaggedText, random: Random) -> TaggedText:
    """As a post, a heading or a spoken remark might have it."""
    if random.random() < 0.04:
        return rewrite.numbered(tagged, random)
    if random.random() < 0.5:
        tagged = rewrite.fragment(tagged, random)
        if random.random() < 0.4:
            return rewrite.as_sentence(tagged, random)
    return rewrite.without_punctuation(tagged, random) if random.random() < 0.4 else tagged


def crf_lines(corpus: Corpus, random: Random) -> Iterator[TaggedText]:
    """What the CRF learns from. Each epoch has other titles swapped in, and other lines without a title."""
    titled = len(corpus.sentences.titled) + sum(each.has_titles for each in corpus.sentences.labelled)
    for _ in range(min(max(_TITLED_LINES // max(titled, 1), _FEWEST_EPOCHS), _MOST_EPOCHS)):
        yield from _epoch(corpus, random)


def _epoch(corpus: Corpus, random: Random) -> list[TaggedText]:
    labelled, titled, empty = corpus.sentences
    lines = [each for each in titled if random.random() < 0.7]
    lines += (each for each in corpus.labelled if each.has_title_marks and random.random() < 0.2)
    for each in (*labelled, *titled, *random.sample(empty, min(len(empty), _EMPTY_LINES))):
        if not each.has_titles:
            lines.append(shortened(each, random) if random.random() < 0.3 else each)
            continue
        short = shortened(each, random)
        lines += [each] if each.labelled else []
        lines.append(corpus.with_other_titles(short, random) if random.random() < 0.8 else short)
    random.shuffle(lines)
    return lines


class View(NamedTuple):
    """A view gives up to `most` spans. `weights` are those of its non-titles and its titles, for a network.

    A share of the gazetteer is `forgotten` while it is read. Without `doubt`, doubtful text is no title.
    With `with_seen`, spare room goes to the texts that the starter model has seen, for the span scorer.
    """

    texts: Iterable[TaggedText]
    most: int
    weights: tuple[float, float] = (1, 1)
    forgotten: float = 0.3
    doubt: bool = True
    with_seen: bool = False


def of_enclosed(corpus: Corpus, random: Random) -> list[View]:
    """The documents as they are, and sentences that are given a footer like 《閱讀全文...》, or a title."""
    _, titled, empty = corpus.sentences
    size = len(titled) // 20 if len(titled) >= _FEWEST_FOR_FOOTERS else 0
    footed = (rewrite.with_footer(each, random.choice(empty).text, random) for each in empty[:size])
    closed = (
        corpus.with_other_titles(rewrite.with_closing_title(each, "某", random), random)
        for each in empty[size : size + size // 4]
    )
    texts = itertools.chain(footed, closed, corpus.labelled, corpus.others, corpus.marking)
    return [View(texts, 200_000, forgotten=0.2, doubt=False)]


def of_unmarked(corpus: Corpus, random: Random) -> list[View]:
    """Their sizes and weights set how readily the tagger takes an unmarked span, in each kind of document."""
    labelled, titled, empty = corpus.sentences

    def hidden(texts: Iterable[TaggedText]) -> Iterator[TaggedText]:
        return (rewrite.without_marks(each, random) for each in texts if each.has_title_marks)

    def short(texts: Iterable[TaggedText]) -> Iterator[TaggedText]:
        return (shortened(each, random) for each in texts)

    donors = itertools.islice(itertools.cycle(reversed(titled)), min(4 * len(titled), 30_000))
    swapped = (corpus.with_other_titles(each, random) for each in short(donors))
    # Sentences without a title are always plenty, so their weight keeps step with the number that have one.
    empty_weight = min(1 + len(titled) / 10_000, 3.5)
    return [
        # Labels miss titles more often than they invent them.
        View(corpus.labelled, 55_000, weights=(1, 1.4), with_seen=True),
        View(hidden(corpus.labelled), 20_000),
        View(short(labelled), 30_000, with_seen=True),
        View(hidden(first(corpus.marking, 3e6)), 35_000, weights=(1, 0.7)),
        View(first(corpus.marking, 1e6), 8_000),
        View(first(corpus.others, 1.5e6), 15_000),
        View(short(titled), 60_000),
        View(swapped, 60_000, forgotten=0.6),
        View(short(first(empty, 3e6)), 45_000, weights=(empty_weight, 1)),
    ]


def of_repeats(corpus: Corpus, random: Random) -> list[View]:
    """The mentions that a writer marked again teach which are titles, and the plain ones which are not.

    Some of those plain ones are titles too. Surer non-titles come from sentences that are given a namesake.
    """
    texts = (
        rewrite.with_quotation_marks(each) if random.random() < 0.2 else rewrite.without_marks(each, random)
        for each in first(corpus.marking, 6e6)
    )
    texts = (rewrite.with_subtitles(each, random) if random.random() < 0.2 else each for each in texts)
    labelled = (rewrite.without_marks(each, random) for each in corpus.labelled if each.has_titles)
    sentences, titled, empty = corpus.sentences
    names = {each.text[start:end] for each in (*titled, *sentences) for start, end in each.titles()}
    namesakes = (
        rewrite.with_namesake(each, names, random) for each in empty[: min(len(titled) // 2, 12_000)]
    )
    return [
        # Labelled texts are short, and seldom have a namesake.
        View(labelled, 10_000, weights=(1, 0.25)),
        View(texts, 40_000, weights=(0.6, 1), forgotten=0.5),
        View(namesakes, 15_000, weights=(3, 1), forgotten=0.7),
    ]
