"""One version of a model, mapped into memory and ready to score."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from titlecore.arrays import Arrays, joined
from titlecore.given import Path, as_document, as_options, in_language, refuse_table
from titlecore.headlining.options import HeadlineOptions
from titlecore.model import parts
from titlecore.model.store import Store, Version
from titlecore.records import Document, Headline, Title, batched
from titlecore.tagging.languages import FIRST, LANGUAGES
from titlecore.tagging.options import TagOptions
from titlecore.tagging.segmenters import segmenter_of
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter
from titlecore.works.catalogue import Catalogue
from titlecore.works.keywords import KEYWORDS, linking_and_others

if TYPE_CHECKING:
    from titlecore.headlining.headliner import Headliner
    from titlecore.tagging.taggers import Taggers

Text = str | Document | None

_PARTS = (*parts.TAGGING, "headlining", "headlining-learned")


class Scorers:
    """A version's arrays, and the taggers and headliners over them. Without a store: the starter model."""

    def __init__(self, store: Store | None = None, version: Version | None = None) -> None:
        self.version = version
        self._parts: dict[str, Arrays] = {}
        if store and version:
            self._parts = {part: store.arrays(version, part) for part in _PARTS}
            self._segmenters = parts.segmenters(store, version)
        else:
            self._segmenters = {FIRST: default_segmenter()}
        self.segmenter = self._segmenters[FIRST]
        self._taggers = functools.lru_cache(16)(self._tagger)
        self._linking_taggers = functools.lru_cache(2)(self._tagger)  # Each keeps a catalogue mapped.
        self.headliner = functools.lru_cache(16)(self._headliner)

    @classmethod
    def open(cls, store: Store | None, number: int | None = None) -> Scorers:
        """As `using`, for this process alone. What is mapped stays readable after its version is pruned."""
        with cls.using(store, number) as scorers:
            return scorers

    @classmethod
    @contextlib.contextmanager
    def using(cls, store: Store | None, number: int | None = None) -> Iterator[Scorers]:
        """The newest version, or that of `number`, with the checksums of what scoring reads checked.

        Workers can map the version while this lasts, since no update prunes it.
        """
        if store is None:
            yield cls()
            return
        with store.using(number) as version:
            needed = {version.parts.get(part) for part in _PARTS}
            store.verify({name: checksum for name, checksum in version.files.items() if name in needed})
            yield cls(store, version)

    def batch(self, documents: Sequence[Document]) -> Batch:
        return Batch(documents, *self._segmenters.values())

    def tagger(self, options: Any, catalogue: Catalogue | None = None) -> Taggers:
        return (self._taggers if catalogue is None else self._linking_taggers)(options, catalogue)

    def _tagger(self, options: TagOptions, catalogue: Catalogue | None) -> Taggers:
        from titlecore.starter import load_starter
        from titlecore.tagging.neural import adapter
        from titlecore.tagging.tagger import Tagger
        from titlecore.tagging.taggers import Taggers

        def stored(code: str) -> tuple[Arrays, Arrays]:
            return self._parts[parts.tables(code)], self._parts[parts.learned(code)]

        def make(code: str, options: TagOptions) -> Tagger:
            tables, learned = stored(code) if self.version else load_starter(code)[:2]
            learned = (
                learned | joined({adapter.STORED: self._parts.get(parts.ADAPTER, {})}) if learned else {}
            )
            return Tagger(tables, learned, segmenter_of(code, self._segmenters), options, catalogue)

        trained = dict.fromkeys(LANGUAGES, True)
        if self.version:
            trained = {code: bool(stored(code)[1]) for code in LANGUAGES if stored(code)[0]}
        return Taggers(trained, make, list(self._segmenters.values()), options)

    def _headliner(self, options: HeadlineOptions) -> Headliner:
        from titlecore.headlining.headliner import Headliner

        tables, learned = self._parts.get("headlining", {}), self._parts.get("headlining-learned", {})
        return Headliner(tables, learned, self.segmenter, options, self._tagged_spans)

    def _tagged_spans(self, batch: Batch) -> list[list[tuple[int, int]]]:
        """The titles in each Chinese text, which a headline must not cut. No document may have a title."""
        from titlecore.tagging.passages import Passages

        spans: list[list[tuple[int, int]]] = [[] for _ in batch.documents.ids]
        chinese = [i for i, language in enumerate(batch.languages) if language == "zh"]
        if chinese and (self.version is None or self._parts["tagging"]):
            bodies = Passages(batch.view, self.segmenter, np.array(chinese))
            starts, ends, *_ = self.tagger(TagOptions()).of_language(FIRST).titles(bodies)
            origins = bodies.text_starts[owners := bodies.owners(starts)]
            for owner, start, end in np.column_stack([owners, starts - origins, ends - origins]).tolist():
                spans[chinese[owner]].append((start, end))
        return spans


class Model:
    """Tags and headlines text in this process. `titlecore.load` makes one.

    Keyword options are the flags of `titlecore tag` and `titlecore headline`, with underscores. `always`
    and `never` take the titles themselves, and `catalogues` takes what `--catalogue` does. A text that is
    None or NaN counts as an empty one.

    A pickle holds only the folder and the version, so the process that loads it must be able to read those.
    """

    def __init__(self, folder: Path | None = None, *, version: int | None = None) -> None:
        self._store = None if folder is None else Store(folder)
        self._scorers = Scorers.open(self._store, version)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Model, version=self.version), (self._store and self._store.folder,)

    @property
    def version(self) -> int | None:
        """The number of the version that was loaded; None for the starter model."""
        return self._scorers.version.number if self._scorers.version else None

    def tag(
        self, text: Text, *, title: str | None = None, language: str | None = None, **options: Any
    ) -> list[Title]:
        """The titles of works in `text`, in order, after any in the document's own `title`.

        Without a `language`, the document's own decides, or else its script.
        """
        document = as_document(text)
        document = replace(document, title=title) if title else document
        return self.tag_many([document], language=language, **options)[0]

    def tag_many(
        self, texts: Iterable[Text], *, language: str | None = None, **options: Any
    ) -> list[list[Title]]:
        """As `tag` for each text, and many times faster."""
        linking, others = linking_and_others(options)
        tagger = self._scorers.tagger(as_options(TagOptions, others, also=KEYWORDS), linking.catalogue())
        found = (each for batch in self._batches(texts, language) for each in tagger.tag(batch))
        return [[] if isinstance(titles, str) else cast(list[Title], titles) for titles in found]

    def headline(self, text: Text, *, language: str | None = None, **options: Any) -> Headline:
        """A headline for `text`. Without a `language`, the document's own decides, or else its script."""
        return self.headline_many([text], language=language, **options)[0]

    def headline_many(
        self, texts: Iterable[Text], *, language: str | None = None, **options: Any
    ) -> list[Headline]:
        """As `headline` for each text, and many times faster."""
        headliner = self._scorers.headliner(as_options(HeadlineOptions, options, also=["language"]))
        return [
            cast(Headline, row)
            for batch in self._batches(texts, language)
            for row in headliner.headline(batch)
        ]

    def _batches(self, texts: Iterable[Text], language: str | None) -> Iterable[Batch]:
        if isinstance(texts, str):
            raise TypeError("expected several texts, not one string")
        refuse_table(texts)
        return map(self._scorers.batch, batched(in_language(text, language) for text in texts))
