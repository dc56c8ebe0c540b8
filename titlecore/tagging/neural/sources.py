"""Makes an encoder's examples of labelled text, of a corpus's title marks, and of catalogues."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import numpy as np

from titlecore.arrays import Arrays
from titlecore.records import Document, batched, weighed_batches
from titlecore.tagging.learned import weak_labels
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.kinds.classifier import KindClassifier
from titlecore.tagging.learned.tagged_text import Edit, TaggedText
from titlecore.tagging.learned.tagger import LearnedTagger
from titlecore.tagging.neural import gate
from titlecore.tagging.neural.examples import Example, pieces, with_plain_quotations
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages, labelled_kinds
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter
from titlecore.works import coreference
from titlecore.works.kinds import NO_KIND

_SURE_KIND = 0.85
# A sentence without a title is kept with a chance that grows with the CRF's expected number of titles in it.
_EASY_SHARE, _HARD, _SUSPECT = 0.04, 0.15, 0.7


class Sources:
    """The model's learned tagger gives the kinds of marked titles, and picks the hard non-titles."""

    def __init__(self, tables: Arrays, learned: Arrays, segmenter: Segmenter) -> None:
        self._segmenter, self._learned, self._random = segmenter, learned, Random(0)
        self._gazetteer, self._kinds = Gazetteer(tables, learned), KindClassifier(tables, learned)
        self._tagger = LearnedTagger(tables, learned, TagOptions())

    def labelled(self, documents: Sequence[Document]) -> list[Example]:
        kinds = ({each.text[slice(*span)]: kind for span, kind in labelled_kinds(each)} for each in documents)
        texts = weak_labels.by_labels(documents, self._segmenter)
        return list(pieces(map(Example, texts, kinds), self._random))

    def marked(self, documents: Sequence[Document]) -> tuple[list[Example], list[Example]]:
        """The sentences that have a title in title marks, and some of the others."""
        titled, empty = list[Example](), list[Example]()
        for batch in batched(documents):
            view = Batch(batch, self._segmenter)
            batch = [each for each, code in zip(view.documents, view.languages, strict=True) if code == "zh"]
            texts = weak_labels.by_marks(batch, self._segmenter, self._gazetteer, self._learned)
            plain = [with_plain_quotations(each) if each.has_titles else each for each in texts]
            found = list(pieces(self._with_kinds(plain), self._random))
            titled += (each for each in found if each.tagged.has_titles)
            empty += self._hard(each for each in found if not each.tagged.has_titles)
        return titled, empty

    def _passages(self, texts: Iterable[TaggedText]) -> Passages:
        return Passages([Document("", None, each.text) for each in texts], self._segmenter)

    def _with_kinds(self, texts: list[TaggedText]) -> list[Example]:
        passages, titles = (
            self._passages(texts),
            [(i, *span) for i, e in enumerate(texts) for span in e.titles()],
        )
        owners, starts, ends = np.array(titles, np.int64).reshape(-1, 3).T
        origins = passages.text_starts[owners]
        mentions = coreference.resolve(passages, origins + starts, origins + ends)
        chances = self._kinds.weigh(passages, mentions, np.zeros(len(titles), np.uint16)).chances
        kinds: list[dict[str, int]] = [{} for _ in texts]
        for (owner, start, end), own in zip(titles, chances, strict=True):
            kinds[owner][texts[owner].text[start:end]] = own.argmax() if own.max() > _SURE_KIND else NO_KIND
        return list(map(Example, texts, kinds))

    def _hard(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The encoder will be asked about such sentences. The likeliest of them may well have a title."""
        for batch, _ in weighed_batches(examples, lambda each: len(each.tagged.text)):
            passages = self._passages(each.tagged for each in batch)
            analysis, posterior, _ = self._tagger.judge(passages)
            expected = np.add.reduceat(gate.unmarked_chances(analysis, posterior), passages.bounds[:-1])
            for example, titles in zip(batch, expected.tolist(), strict=True):
                if titles < _SUSPECT and self._random.random() < _EASY_SHARE + titles / _HARD:
                    yield example


def named(title: str, kind: int) -> Example:
    """A catalogue's title, to be swapped in for others."""
    return Example(TaggedText(title, Edit.title(0, 0, title).tags, False, 0), {title: kind})
