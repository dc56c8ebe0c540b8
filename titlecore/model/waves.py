"""An update of a model with very many files, as many small updates with one set of candidates.

A wave's update has only that wave's sources and no totals, so its passes give the differences that it makes.
These are added to the model's totals once the pass has been through all the waves.
"""

import itertools
import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from titlecore.corpus import groups
from titlecore.corpus.identity import moved_along
from titlecore.corpus.listing import covers
from titlecore.corpus.survey import Surveyor
from titlecore.corpus.waves import Scene, Unit, Wave, Waves
from titlecore.counts.summing import Shard
from titlecore.model import grouping, passes
from titlecore.model.changes import Changes, Request, check_forgotten
from titlecore.model.passes import Output, Plan
from titlecore.model.signatures import Signatures
from titlecore.model.state import State, in_order
from titlecore.model.store import sources_text
from titlecore.model.update import Update, with_changes
from titlecore.storage import join


def are_needed(update: Update) -> bool:
    sizes = (len(update.request.listed["text"]), len(update.old.sources))
    return not update.settings.limit and (max(sizes) > groups.MANY_FILES or bool(update.old.groups))


class ModelWaves:
    """Each of `waves` in turn is begun, counted and held. After that, each in turn is searched and entered.

    `whole` is the update of the model itself, and has only its totals until the end. `documents` counts by
    role those of the waves that are held, and of the units that are in none.

    A unit is a group or the loose sources of one content, but for the first, which has all that are no text
    files. Catalogues and labelled files are therefore counted in the first wave.
    """

    def __init__(self, prepared: Update, surveyor: Surveyor) -> None:
        store, old, request = prepared.store, prepared.old, prepared.request
        self.whole = replace(
            prepared,
            settings=replace(prepared.settings, is_crowded=True),
            state=State(totals={} if prepared.faults else old.totals),
        )
        texts = grouping.by_content(filter(grouping.is_a_text_file, old.sources))
        others = list(itertools.filterfalse(grouping.is_a_text_file, old.sources))
        self._units = [State(others), *(State(groups=[each]) for each in old.groups), *map(State, texts)]
        home = store.home(prepared.previous)
        units = [Unit.first([each.path for each in others], home)]
        units += (self._unit(each, home) for each in self._units[1:])
        if request.forget:
            _open_forgotten(units, request, store.folder)
        texts_named = request.named["text"]
        scene = Scene(
            request.listed["text"], texts_named, store.folder, store.files, self._has_left, surveyor
        )
        self.waves = Waves(units, scene)
        self._entered = [each for number, each in enumerate(self._units) if number not in self.waves.busy]
        self.documents, self.counts_change = _united(self._entered).documents_by_role, False
        self._checksums, self._differences = old.checksums, defaultdict[str, list[Shard]](list)
        self._units_by_wave: list[list[int]] = []

    def _unit(self, held: State, home: str | None) -> Unit:
        store, request = self.whole.store, self.whole.request
        if held.groups:
            [group] = held.groups
            index, reading = store.group(group).index, group.reading
            unit = Unit(index, lambda: store.group(group).paths, home, len(index))
        else:
            unit, reading = Unit.of(grouping.members(held.sources), home), held.sources[0].reading
        unit.is_due = request.full or bool(self.whole.faults)
        unit.is_due_if_listed = reading != request.reading["text"]
        return unit

    def _has_left(self, path: str, _: bool) -> bool:
        request = self.whole.request
        if request.append or self.whole.store.files.info(path):
            return False
        return any(covers(name, path) for name in request.named["text"])

    def begin(self, wave: Wave) -> Update:
        whole, store = self.whole, self.whole.store
        listed = {role: [] if self._units_by_wave else found for role, found in whole.request.listed.items()}
        request = replace(whole.request, listed=listed | {"text": wave.listed}, wave=wave)
        self._units_by_wave.append(wave.units)
        sources = store.opened(_united(self._units[number] for number in wave.units)).sources
        update = replace(whole, request=request, old=State(sources, {}, self._checksums))
        return with_changes(update, Signatures(store))

    def hold(self, update: Update) -> None:
        """Keeps on disk what the second pass needs of the last wave that was begun."""
        self.counts_change |= update.counts_change
        self.documents.update(update.state.documents_by_role)
        self._take_counts(update.state)
        needed = (update.old.sources, update.changes.additions, update.state.sources)
        with update.store.files.create(self._path(len(self._units_by_wave) - 1), sync=False) as stream:
            stream.write(zlib.compress(pickle.dumps(needed), 1))

    def held(self, number: int) -> Update:
        with self.whole.store.files.open(self._path(number)) as stream:
            old, additions, sources = pickle.loads(zlib.decompress(stream.read()))
        before, now = (State(each, {}, self._checksums) for each in (old, sources))
        return replace(self.whole, old=before, changes=Changes(additions=additions), state=now)

    def _path(self, number: int) -> str:
        return join(self.whole.store.scratch, f"wave-{number}")

    def _take_counts(self, state: State) -> None:
        self._checksums = state.checksums
        for name, shards in state.totals.items():
            self._differences[name] += shards

    def add_up(self, layer: str, count: Callable[[Plan], list[Output]]) -> None:
        """Ends a pass, by adding the waves' differences to the totals."""
        if not self._differences:
            return
        totals = self.whole.state.totals
        more = {name: [*totals.get(name, ()), *shards] for name, shards in self._differences.items()}
        summed = State(totals=totals | more)
        outputs = count(replace(self.whole, faults={}).plan(layer, summed, [], []))
        self.whole = replace(self.whole, state=State(totals=passes.gather(outputs, summed, layer)[1]))
        self._differences.clear()

    def enter(self, number: int, update: Update) -> None:
        """Puts the wave's sources away. If they are as they were, so are their groups."""
        old, sources = update.old.sources, in_order(update.state.sources)
        self._take_counts(update.state)
        self.whole = replace(self.whole, previous=update.previous)
        if len(old) == len(sources) and sources_text(old) == sources_text(sources):
            self._entered += (self._units[unit] for unit in self._units_by_wave[number])
        else:
            self._entered.append(grouping.put_away(sources, update.store))
            self.whole = replace(self.whole, is_rewritten=True)

    def finish(self) -> Update:
        state = _united(self._entered)
        if self.whole.is_rewritten:
            state = _united([State(groups=state.groups), grouping.put_away(state.sources, self.whole.store)])
        return replace(
            self.whole, state=replace(state, totals=self.whole.state.totals, checksums=self._checksums)
        )


def _united(states: Iterable[State]) -> State:
    united = State()
    for each in states:
        united.sources.extend(each.sources)
        united.groups.extend(each.groups)
    return united


def _open_forgotten(units: list[Unit], request: Request, home: str) -> None:
    examples: dict[str, str] = {}
    for unit in units:
        paths = unit.paths()
        for path in (*paths, *moved_along(paths, (unit.home, home)).values()):
            if names := request.names_that_forget(path):
                unit.is_due = True
                examples |= dict.fromkeys(names, path)
    check_forgotten(request, examples.values())
