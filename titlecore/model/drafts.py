"""From counts to a version that can be published. A stage runs each function for one element."""

import hashlib
import math
import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import orjson

from titlecore.counts.runs import Run, create_runs
from titlecore.counts.totals import Totals
from titlecore.errors import TitlecoreError, UsageError
from titlecore.memory import release_freed
from titlecore.model import grouping, parts
from titlecore.model.state import SAMPLES, State
from titlecore.model.store import Store, Version, now
from titlecore.model.stored_totals import ReducedTotals, ShardTotals, StoredTotals
from titlecore.model.tasks import DERIVING, FITTING, STEPS, TUNING, Given, Round
from titlecore.storage import join
from titlecore.tagging.languages import FIRST, LANGUAGES
from titlecore.tagging.neural import adapter
from titlecore.tagging.options import CountOptions, TuneOptions
from titlecore.tagging.routing import LanguageTotals
from titlecore.tagging.segmenters import installed

ROWS_A_SHARD = 8_000_000

Kept = list[tuple[str, Run]]  # What a step keeps of one shard, by statistic.
Made = tuple[str, str | None]  # A part and its data file. A part with nothing in it has none.


@dataclass(frozen=True)
class Draft:
    """The next version of a model, whose counts are stored and which nobody can see yet.

    `version` still has the number of the one that it builds on. `basis` stands for its counts and options.
    `from_starter` says whether its tagger is to build on the starter model, once it is to be fitted.
    """

    store: Store
    version: Version
    basis: str
    shards: int
    is_derived: bool = False
    from_starter: bool | None = None
    tuning: TuneOptions = TuneOptions()

    @property
    def is_trained(self) -> bool:
        trained, as_asked = self.version.trained, self.from_starter in (None, is_from_starter(self.version))
        return bool(trained and trained["basis"] == self.basis and as_asked)

    @property
    def tuned(self) -> dict[str, Any]:
        """What `version.trained` says of an adapter that was tuned as this draft asks."""
        return tuned(self.basis, bool(self.from_starter), self.tuning)

    def check_derived(self) -> None:
        if not self.is_derived:
            raise UsageError("a draft must pass through DeriveTables before it is fitted or published")


def tuned(basis: str, from_starter: bool, tuning: TuneOptions) -> dict[str, Any]:
    return {
        "basis": basis,
        "starter": from_starter,
        "minutes": tuning.neural_minutes,
        "encoder": tuning.encoder,
    }


def tuning_of(version: Version) -> dict[str, Any] | None:
    return (version.trained or {}).get("neural")


def is_from_starter(version: Version) -> bool:
    return bool(version.trained and version.trained.get("starter"))


def basis(store: Store, state: State, options: CountOptions) -> str:
    """Equal for two states that give the same tables. It is the hash of one JSON text, made in pieces."""
    contents = list(grouping.identities(state.sources))
    for group in state.groups:
        contents += store.group(group).text("identities").splitlines()
    contents.sort()
    hashed = hashlib.sha256(b"[%s,[" % orjson.dumps(state.fingerprints))
    for number, content in enumerate(contents):
        hashed.update(b"," + content if number else content)
    hashed.update(b"],%s]" % orjson.dumps(options))
    return hashed.hexdigest()


def is_trained(store: Store, version: Version, state: State, options: CountOptions) -> bool:
    """Whether the learned parts were fitted to these very counts."""
    return bool(version.trained and version.trained["basis"] == basis(store, state, options))


def start(store: Store, previous: Version, state: State, options: CountOptions) -> Draft:
    """Stores the state. The draft keeps the other parts of `previous` until they are made anew."""
    state = state.tidied()
    stored = _with_segmenters(previous.parts, store, state) | store.put_state(state)
    version = replace(
        previous, parts=stored, options=asdict(options), documents=state.documents, home=store.folder
    )
    rows = sum(shard.rows for shards in state.totals.values() for shard in shards)
    shards = max(1, math.ceil(rows / ROWS_A_SHARD), *map(len, state.totals.values()))
    return Draft(store, version, basis(store, state, options), shards)


def _with_segmenters(previous: dict[str, str], store: Store, state: State) -> dict[str, str]:
    """A version has the segmenter of each language that it has counts of, and keeps it while it has."""
    stored, totals = dict(previous), StoredTotals(store, state)
    for code in LANGUAGES.keys() - {FIRST}:
        name = parts.segmenter(code)
        if not LanguageTotals(totals, code).names():
            stored.pop(name, None)
        elif name not in stored:
            stored[name] = store.put_arrays(name, installed(code).arrays)
    return stored


def plan(draft: Draft, steps: Round) -> Iterator[tuple[str, int]]:
    """Each step with each shard that it reduces. Learned parts that are up to date are left as they are."""
    if steps == FITTING:
        draft.check_derived()
        if draft.is_trained:
            return
    if steps == TUNING and tuning_of(draft.version) == draft.tuned:
        return
    for step in steps:
        yield from ((step, shard) for shard in range(draft.shards if STEPS[step].reduce else 1))


def reduce(draft: Draft, step: str, shard: int) -> Kept:
    store, reducer = draft.store, STEPS[step].reduce
    if reducer is None:
        return []
    totals = ShardTotals(store, store.counts(draft.version), shard, draft.shards)
    with create_runs(join(store.scratch, f"{uuid.uuid4().hex}.npy"), store.files) as writer:
        return [(name, writer.write(rows)) for name, rows in reducer(_given(draft, step, totals))]


def make(draft: Draft, step: str, shards: Iterable[Kept]) -> Made:
    store, part, reduced = draft.store, STEPS[step].part, defaultdict(list)
    for kept in shards:
        for name, run in kept:
            reduced[name].append(run)
    if step in FITTING + TUNING:
        state = store.grouped_state(draft.version)
        store.verify({name: each for name, each in state.checksums.items() if name.startswith(SAMPLES)})
    else:
        state = store.counts(draft.version)
    release_freed()
    arrays = STEPS[step].make(_given(draft, step, ReducedTotals(store, state, reduced)))
    return part, store.put_arrays(part, arrays) if arrays else None


def _given(draft: Draft, step: str, totals: Totals) -> Given:
    store, version = draft.store, draft.version
    tables, segmenters = store.arrays(version, STEPS[step].builds_on), parts.segmenters(store, version)
    learned = store.arrays(version, parts.learned(FIRST)) if step in TUNING else {}
    options = CountOptions(**version.options)
    return Given(totals, tables, segmenters, options, bool(draft.from_starter), learned, draft.tuning)


def finish(draft: Draft, steps: Round, made: Iterable[Made]) -> Draft:
    """The draft after a round, with the parts that were made in it."""
    stored = {part: name for part, name in sorted({**draft.version.parts, **dict(made)}.items()) if name}
    version = replace(draft.version, parts=stored)
    if steps == FITTING and not draft.is_trained:
        trained = {"created": now(), "documents": version.documents, "basis": draft.basis}
        # An adapter would keep what the model has forgotten, or the starter's terms.
        others = {part: name for part, name in stored.items() if part != parts.ADAPTER}
        version = replace(version, parts=others, trained=trained | {"starter": bool(draft.from_starter)})
    if steps == TUNING:
        version = replace(version, trained={**(version.trained or {}), "neural": draft.tuned})
    return replace(draft, version=version, is_derived=draft.is_derived or steps == DERIVING[-1])


def run_round(draft: Draft, steps: Round) -> Draft:
    """A whole round in this process."""
    kept = defaultdict(list)
    for step, shard in plan(draft, steps):
        kept[step].append(reduce(draft, step, shard))
    return finish(draft, steps, [make(draft, step, shards) for step, shards in kept.items()])


def derive(draft: Draft) -> Draft:
    for steps in DERIVING:
        draft = run_round(draft, steps)
    return draft


def to_fit(draft: Draft, from_starter: bool, tuning: TuneOptions = Draft.tuning) -> Draft:
    return replace(draft, from_starter=from_starter, tuning=tuning)


def fit(draft: Draft, from_starter: bool, tuning: TuneOptions = Draft.tuning) -> Draft:
    draft = run_round(to_fit(draft, from_starter, tuning), FITTING)
    return run_round(draft, TUNING) if tuning.neural else draft


def checked_tuning(tuning: TuneOptions, from_starter: bool) -> TuneOptions:
    """So that a lack of the extra or the wrong encoder shows before the counting, and not after it."""
    if tuning.neural:
        adapter.check_installed()
        adapter.encoder_folder(tuning.encoder or adapter.DEFAULT_ENCODER)
    if tuning.encoder:
        from titlecore.tagging.neural.encoder import Encoder

        Encoder(tuning.encoder, adapter.shipped_adapter() if from_starter else None)
    is_folder = tuning.encoder and os.path.isdir(tuning.encoder)
    return replace(tuning, encoder=os.path.abspath(tuning.encoder or "")) if is_folder else tuning


def checked_keep(keep_versions: int) -> int:
    if keep_versions < 1:
        raise UsageError(f"keep_versions must be at least 1, not {keep_versions}")
    return keep_versions


def publish(draft: Draft, keep: int) -> Version:
    """Makes the draft the newest version, unless that is the same already. The caller keeps writers out.

    A second call therefore does no harm.
    """
    draft.check_derived()
    store, version, latest = draft.store, draft.version, draft.store.latest()
    is_same = latest and (latest.parts, latest.options) == (version.parts, version.options)
    if latest and is_same and draft.is_trained == replace(draft, version=latest).is_trained:
        return latest
    if latest and (latest.model, latest.number) != (version.model, version.number):
        raise TitlecoreError(
            f"another job published version {latest.number} of {store.folder} while this one was counting. "
            "Nothing of this job is in the model; run it again"
        )
    return store.publish(replace(version, command="train" if draft.is_trained else "count"), keep)
