"""The stages from a draft's counts to a published version. The input of each holds one draft."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from titlecore.given import as_options
from titlecore.model import drafts, tasks
from titlecore.model.drafts import Draft
from titlecore.tagging.options import TuneOptions


@beam.ptransform_fn
def MakeParts(draft: beam.PCollection[Draft], steps: tasks.Round) -> beam.PCollection[Draft]:
    """Runs one round of steps. Each shard is reduced by itself, and then each part is made on one worker."""
    made = (
        draft
        | "Plan" >> beam.FlatMap(_plan, steps)
        | "Spread" >> beam.Reshuffle()
        | "Reduce" >> beam.MapTuple(_reduce).with_output_types(tuple[str, Any])
        | "ByStep" >> beam.GroupByKey()
        | "Make" >> beam.MapTuple(_make)
    )
    return draft | "Finish" >> beam.Map(drafts.finish, steps, beam.pvalue.AsList(made))


def _plan(draft: Draft, steps: tasks.Round) -> Iterator[Any]:
    return ((draft, step, shard) for step, shard in drafts.plan(draft, steps))


def _reduce(draft: Draft, step: str, shard: int) -> Any:
    return step, (draft, drafts.reduce(draft, step, shard))


def _make(step: str, reduced: Iterable[Any]) -> Any:
    [draft, *_], kept = zip(*reduced, strict=True)
    return drafts.make(draft, step, kept)


class DeriveTables(beam.PTransform):
    """A draft → the draft with its scoring tables, which the workers derive shard by shard."""

    def expand(self, draft: beam.PCollection[Draft]) -> beam.PCollection[Draft]:
        for steps in tasks.DERIVING:
            draft |= "+".join(steps) >> MakeParts(steps)
        return draft


class FitModel(beam.PTransform):
    """A draft with its tables → the draft with the learned methods fitted, each on one worker.

    The tagger builds on the starter model, unless `starter` is false. The other keywords are `neural`,
    `neural_minutes` and `encoder`, as in `titlecore train`.
    """

    def __init__(self, *, starter: bool = True, **tuning: Any) -> None:
        super().__init__()
        self._starter, self._tuning = (
            starter,
            drafts.checked_tuning(as_options(TuneOptions, tuning, also=["starter"]), starter),
        )

    def expand(self, draft: beam.PCollection[Draft]) -> beam.PCollection[Draft]:
        fitted = (
            draft | "Begin" >> beam.Map(drafts.to_fit, self._starter, self._tuning) | MakeParts(tasks.FITTING)
        )
        return fitted | "Tune" >> MakeParts(tasks.TUNING) if self._tuning.neural else fitted


class PublishModel(beam.PTransform):
    """A draft with its tables → the number of the version that it becomes.

    A draft that is the same as the model's newest version gives that one's number.
    """

    def __init__(self, *, keep_versions: int = 5) -> None:
        super().__init__()
        self._keep = drafts.checked_keep(keep_versions)

    def expand(self, draft: beam.PCollection[Draft]) -> beam.PCollection[int]:
        # Publishing deletes the scratch files, so a retry must not start from any earlier step.
        return draft | "Settle" >> beam.Reshuffle() | "Publish" >> beam.Map(_publish, self._keep)


def _publish(draft: Draft, keep: int) -> int:
    with draft.store.updating():
        return drafts.publish(draft, keep).number
