"""Counting and training on a PCollection of documents from any source."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows, SlidingWindows

from titlecore.errors import UsageError
from titlecore.given import Path, as_document, is_keyed
from titlecore.model import batches, first_pass, second_pass, tasks
from titlecore.model.batches import Order, Paths, Spool
from titlecore.model.drafts import Draft
from titlecore.model.store import Store
from titlecore.model.update import Update
from titlecore.tagging.options import tuning_and_others
from transforms.counting import CountSplits
from transforms.filesystem import BeamFileSystem
from transforms.training import DeriveTables, FitModel, MakeParts, PublishModel


class DraftModel(beam.PTransform):
    """`Document`s, dicts, rows or strings → one draft of the model's next version, with them counted in.

    `source` names this batch in the model, as a path names a file: counting it again replaces it, and
    `titlecore count --forget` withdraws it. Other keywords are flags of `titlecore train`, such as `prior`.
    """

    def __init__(
        self,
        model: Path,
        *,
        source: str,
        catalogues: Paths = (),
        labelled: Paths = (),
        text_field: str = "text",
        **options: Any,
    ) -> None:
        super().__init__()
        self._model, self._text_field = model, text_field
        self._order = {"source": source, "catalogues": catalogues, "labelled": labelled, **options}

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[Draft]:
        if not documents.is_bounded:
            raise UsageError("a model is counted from a bounded PCollection; write the stream to files first")
        if isinstance(documents.windowing.windowfn, SlidingWindows):
            raise UsageError("sliding windows would count each document several times; count before them")
        store = Store(self._model, BeamFileSystem(documents.pipeline.options))
        order = Order(store, **self._order)
        store.claim()
        begun = (
            documents
            | "AllAtOnce" >> beam.WindowInto(GlobalWindows())
            | "Spool" >> beam.ParDo(_Spool(store, self._text_field))
            | "Gather" >> beam.combiners.ToList()
            | "Begin" >> beam.Map(order.begin).with_input_types(Any)
            | "Settle" >> beam.Reshuffle()  # A new model's id is drawn at random, and must be drawn once.
        )
        counted = begun | "FirstPass" >> _Pass(store, first_pass.plan, batches.counted)
        candidates = counted | "Counts" >> beam.Map(Update.draft) | MakeParts(tasks.CANDIDATES)
        search = counted | "Aim" >> beam.Map(second_pass.aim, beam.pvalue.AsSingleton(candidates))
        searched = search | "SecondPass" >> _Pass(store, second_pass.plan, second_pass.finish)
        return searched | "Draft" >> beam.Map(Update.draft)


class _Spool(beam.DoFn):
    """Writes a file for each bundle. That of a bundle that failed is never named in an output."""

    def __init__(self, store: Store, text_field: str) -> None:
        self._store, self._text_field = store, text_field

    def start_bundle(self) -> None:
        self._spool: Spool | None = None

    def process(self, element: Any) -> None:
        self._spool = self._spool or Spool(self._store)
        self._spool.add(as_document(element[1] if is_keyed(element) else element, self._text_field))

    def finish_bundle(self) -> Iterator[Any]:
        if self._spool:
            yield GlobalWindows.windowed_value(self._spool.close())


@beam.ptransform_fn
def _Pass(update: beam.PCollection[Any], store: Store, plan: Any, finish: Any) -> beam.PCollection[Any]:
    """One element → what `finish` makes of it, once the tasks that `plan` finds for it are done."""
    planned = update | "Plan" >> beam.FlatMap(lambda each: plan(each).tasks)
    outputs = planned | "Spread" >> beam.Reshuffle() | CountSplits(store)
    return update | "Finish" >> beam.Map(finish, beam.pvalue.AsList(outputs)) | "Settle" >> beam.Reshuffle()


class CountDocuments(beam.PTransform):
    """Documents → the number of the version in which they are counted, as by `titlecore count`.

    It is `DraftModel`, whose arguments it takes, then `DeriveTables` and `PublishModel`.
    """

    def __init__(self, model: Path, *, source: str, keep_versions: int = 5, **options: Any) -> None:
        super().__init__()
        self._draft = DraftModel(model, source=source, **options)
        self._publish = PublishModel(keep_versions=keep_versions)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[int]:
        return documents | self._draft | DeriveTables() | self._publish


class TrainModel(CountDocuments):
    """As `CountDocuments`, with `FitModel` before publishing, as in `titlecore train`."""

    def __init__(self, model: Path, *, source: str, starter: bool = True, **options: Any) -> None:
        tuning, others = tuning_and_others(options)
        super().__init__(model, source=source, **others)
        self._fit = FitModel(starter=starter, **tuning)

    def expand(self, documents: beam.PCollection[Any]) -> beam.PCollection[int]:
        return documents | self._draft | DeriveTables() | self._fit | self._publish
