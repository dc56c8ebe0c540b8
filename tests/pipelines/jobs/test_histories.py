"""Random histories of an archive and its nightly job, against a plain list of what each file has held.

The histories are the same on every run. `TITLECORE_HISTORIES=N` plays N others for each job.
"""

import bz2
import gzip
import itertools
import json
import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchmarks.killer import KILLED, killer
from tests.corpora import counts, read_lines, run_json, small_waves
from titlecore.errors import TitlecoreError
from titlecore.model.store import Store
from titlecore.results.parts import read_part
from titlecore.storage import LOCAL

pytestmark = pytest.mark.slow

MORE = int(os.environ.get("TITLECORE_HISTORIES", 0))
TEXTS = st.lists(st.integers(0, 25), min_size=1, max_size=8)  # So few that there are many duplicates.
ANY = st.integers(0, 999)
DAMAGE = {
    "deleted": None,
    "zeroed": lambda data: bytes(len(data)),
    "cut": lambda data: data[: len(data) // 2],
    "touched": lambda data: data + b"\n",
    "flipped": lambda data: data.replace(b'"zh"', b'"zi"'),
}


@dataclass(eq=False)
class File:
    """`taken` has each list of records that a job may have taken last: several, after a kill."""

    name: str
    kind: str
    records: list
    packing: str = ""
    unfinished: tuple | None = None  # A record of which only half has been written.
    taken: list = field(default_factory=lambda: [[]])
    # What has happened to it since the last job. Moved and changed, it would be a new file. Gone with another
    # in its place, it would have changed.
    unseen: set = field(default_factory=set)

    def line(self, record):
        id, text = record
        return f"{id},{text}\n" if self.kind == "csv" else json.dumps({"id": id, "text": text}) + "\n"

    def path(self, project):
        return project / "in" / f"{self.name}.{self.kind}{self.packing}"

    def write(self, project):
        lines = ["id,text\n"] * (self.kind == "csv") + list(map(self.line, self.records))
        data = "".join(lines + [self.line(self.unfinished)[:20]] if self.unfinished else lines).encode()
        self.path(project).write_bytes(
            {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress}[self.packing](data)
        )


class Archive(RuleBasedStateMachine):
    """What happens to the inputs. A subclass has the job's `words`, and `check`s its outcome."""

    server, in_waves = None, False

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.project = self.root / "first"
        (self.project / "in").mkdir(parents=True)
        self.present, self.gone, self.numbers = [], [], itertools.count()

    def teardown(self):
        try:
            if self.present:
                self.night()
        finally:
            shutil.rmtree(self.root)

    def records(self, texts):
        return [(f"r{next(self.numbers)}", f"第{text}篇談《活着》") for text in texts]

    def one(self, choice, fits=lambda file: True):
        files = list(filter(fits, self.present))
        return files[choice % len(files)] if files else None

    def add(self, texts, kind="jsonl", name=None):
        self.present.append(File(name or f"f{next(self.numbers)}", kind, self.records(texts)))
        self.present[-1].write(self.project)

    @initialize(
        first=st.lists(TEXTS, min_size=1, max_size=3),
        crowd=st.booleans(),
        split=st.sampled_from([200, 99999]),
    )
    def start(self, first, crowd, split):
        self.server.constants = small_waves(25 if crowd else 2) if self.in_waves else {}
        self.flags = [
            "--workers=1",
            "-q",
            "--max-reject-share=1",
            f"--split-bytes={99999 if crowd else split}",
        ]
        for texts in first + [[n] for n in range(65)] * crowd:  # So many files share a part.
            self.add(texts)
        self.night()

    @rule(texts=TEXTS, kind=st.sampled_from(["jsonl", "csv"]))
    def arrive(self, texts, kind):
        self.add(texts, kind)

    @rule(choice=ANY, texts=TEXTS, is_caught_writing=st.booleans())
    def grow(self, choice, texts, is_caught_writing):
        file = self.one(choice)
        file.records = [*file.records, *filter(None, [file.unfinished]), *self.records(texts)]
        file.unfinished = file.records.pop() if is_caught_writing and file.kind == "jsonl" else None
        file.write(self.project)

    @rule(choice=ANY, kept=st.integers(0, 4), texts=st.one_of(st.just([]), TEXTS))
    def change(self, choice, kept, texts):
        if (file := self.one(choice, lambda file: "moved" not in file.unseen)) and (kept or texts):
            file.records, file.unfinished = file.records[:kept] + self.records(texts), None
            file.unseen.add("changed")
            file.write(self.project)

    @rule(choice=ANY, successor=st.one_of(st.none(), TEXTS))
    def move(self, choice, successor):
        if file := self.one(choice, lambda file: "changed" not in file.unseen):
            old, name = file.path(self.project), file.name
            file.name = f"f{next(self.numbers)}"
            file.unseen.add("moved")
            old.rename(file.path(self.project))
            if successor:
                self.add(successor, file.kind, name)
                file.unseen.add("succeeded")

    @rule(choice=ANY, packing=st.sampled_from(["", ".gz", ".bz2"]))
    def compress(self, choice, packing):
        file = self.one(choice)
        file.path(self.project).unlink()
        file.packing = packing
        file.write(self.project)

    @precondition(lambda self: len(self.present) > 1)
    @rule(choice=ANY)
    def vanish(self, choice):
        if file := self.one(choice, lambda file: "succeeded" not in file.unseen):
            file.path(self.project).unlink()
            self.present.remove(file)
            self.gone.append(file)

    @rule(is_moved=st.booleans())
    def copy_the_project(self, is_moved):
        new = self.root / f"disk{next(self.numbers)}" / "project"
        self.project = Path((shutil.move if is_moved else shutil.copytree)(self.project, new))

    @rule()
    def night(self):
        run = self.server.run([*self.words, *self.flags], self.project)
        assert "Traceback" not in run.said, run.said
        for file in self.present:
            file.taken, file.unseen = [file.records], set()
        self.check(run)

    @rule(change=st.integers(1, 45), is_late=st.booleans())
    def killed_night(self, change, is_late):
        change += 45 * (is_late and self.in_waves)
        run = self.server.run([*self.words, *self.flags], self.project, change=change)
        assert run.status in (KILLED, 0, 1) and "Traceback" not in run.said, run.said
        for file in self.present:
            file.taken = [*file.taken, file.records]

    def spoil(self, path, how):
        """Returns the bytes that it has now."""
        if not DAMAGE[how]:
            return path.unlink()
        path.write_bytes(data := DAMAGE[how](path.read_bytes()))
        return data


class Ingesting(Archive):
    dedup = False

    def __init__(self):
        super().__init__()
        self.words = ["ingest", "in", "-o", "o", "--output-format=jsonl"] + ["--dedup"] * self.dedup
        self.at_risk, self.spoilt, self.is_state_spoilt = set(), {}, False

    def risk(self, path):
        try:
            self.at_risk.update(row["id"] for row in read_part(str(path), LOCAL))
        except TitlecoreError:
            assert path.name in self.spoilt

    @rule(choice=ANY, how=st.sampled_from(list(DAMAGE)))
    def damage_a_part(self, choice, how):
        if parts := sorted((self.project / "o").glob("part-*"), key=lambda path: path.name[:10]):
            self.risk(part := parts[choice % len(parts)])
            for path in (self.project / "o/.titlecore").glob(f"duplicates-{part.stem[5:]}.*"):
                self.risk(path)
            self.spoilt[part.name] = self.spoil(part, how)

    @precondition(lambda self: not self.is_state_spoilt)
    @rule(choice=ANY, how=st.sampled_from(["deleted", "zeroed", "cut"]))
    def damage_the_state(self, choice, how):
        paths = sorted(path for path in (self.project / "o/.titlecore").iterdir() if path.is_file())
        path, self.is_state_spoilt = paths[choice % len(paths)], True
        if path.name.startswith("duplicates"):
            self.risk(path)
        self.spoilt[path.name] = self.spoil(path, how)

    def check(self, run):
        output, summary = self.project / "o", run_json(self.project / "o")
        self.is_state_spoilt = False
        assert run.status == 0 or (run.status == 1 and "cannot be made again" in run.said), run.said
        assert {path.name for path in output.glob("part-*")} == {each["part"] for each in summary["splits"]}
        readable = [each["part"] for each in summary["splits"] if each.get("damage") != "unreadable"]
        rows = [row for name in readable for row in read_part(str(output / name), LOCAL)]
        found = Counter((row["id"], row["text"]) for row in rows)
        assert max(found.values(), default=1) == 1

        present = {record for file in self.present for record in file.records}
        assert all(row["language"] == "zh" for row in rows if (row["id"], row["text"]) in present)
        for taken in itertools.product(*(file.taken for file in self.gone)):
            gone = {record for records in taken for record in records}
            needed = present | {record for record in gone if record[0] not in self.at_risk}
            if self.agrees(set(found), needed, present | gone):
                break
        else:
            pytest.fail(f"{sorted(found)} are not the rows of {self.present} and {self.gone}")
        if not self.at_risk:
            assert run.status == 0 and summary["counters"]["documents"] == len(rows)
        if not self.gone:
            assert run.status == 0 and not run.said.count("part-")
            rejects = [each for path in output.glob("rejects-*") for each in read_lines(path)]
            unfinished = sum(bool(file.unfinished) for file in self.present)
            assert len(rejects) == summary["counters"]["rejected"] == unfinished
            assert summary["counters"]["read"] == len(present) + unfinished

    def agrees(self, found, needed, allowed):
        return needed <= found <= allowed


class Deduplicating(Ingesting):
    dedup = True

    def agrees(self, found, needed, allowed):
        texts = {text for _, text in found}
        return found <= allowed and len(texts) == len(found) and {text for _, text in needed} <= texts


class Counting(Archive):
    words = ("count", "in", "--model", "m", "--keep-versions=2")

    @rule(choice=ANY, how=st.sampled_from(["deleted", "zeroed", "cut"]))
    def damage_the_counts(self, choice, how):
        store = Store(self.project / "m")
        names = sorted(set(store.grouped_state(store.version()).files) & set(store.data_files()))
        names = [name for name in names if not name.startswith("group-copy")]  # It must mend the other.
        self.spoil(self.project / "m/data" / names[choice % len(names)], how)

    def check(self, run):
        assert run.status == 0, run.said
        plain = self.root / f"plain{next(self.numbers)}"
        (plain / "in").mkdir(parents=True)
        records = [record for file in self.present for record in file.records]
        File("all", "jsonl", records).write(plain)
        constants, self.server.constants = self.server.constants, {}
        assert self.server.run([*self.words, "--workers=1"], plain).status == 0
        self.server.constants = constants
        assert Store(self.project / "m").version().documents == len(records)
        assert counts(self.project / "m", second_pass=False) == counts(plain / "m", second_pass=False)
        self.plain = plain

    @rule()
    def full_night(self):
        self.flags.append("--full")
        self.night()
        self.flags.pop()
        assert counts(self.project / "m") == counts(self.plain / "m")
        assert self.server.run(["inspect", "m"], self.project).status == 0


@pytest.mark.parametrize(
    ("machine", "in_waves", "histories"),
    [
        (Ingesting, False, 15),
        (Ingesting, True, 15),
        (Deduplicating, False, 15),
        (Counting, False, 4),
        (Counting, True, 2),
    ],
)
def test_every_record_stands_once_after_any_history(machine, in_waves, histories, monkeypatch):
    how = settings(
        max_examples=MORE or histories,
        stateful_step_count=30,
        derandomize=not MORE,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with killer() as server:
        monkeypatch.setattr(Archive, "server", server)
        monkeypatch.setattr(Archive, "in_waves", in_waves)
        run_state_machine_as_test(machine, settings=how)
