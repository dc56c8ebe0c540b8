"""Random histories, in which a job in waves must do just what the same job does on all its files at once.

They have the events for which `test_histories.py` has no plain answer: copies, links, files that take
another's name, and nights that name only some of the inputs. `TITLECORE_HISTORIES=N` plays N of each.
"""

import gzip
import itertools
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from tests.corpora import counts, rows, run_json
from titlecore.model.store import Store

pytestmark = pytest.mark.slow

MORE = int(os.environ.get("TITLECORE_HISTORIES", 0))


class Events:
    """A file keeps its ids, or its lack of them, and is empty now and then."""

    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), itertools.count()
        for folder in ("in/a", "in/b", "away"):
            Path(folder).mkdir(parents=True)
        for _ in range(8):
            self.arrive(None)

    def name(self):
        return Path("in", self.chance.choice("ab"), f"{self.chance.randrange(9)}.jsonl")

    def lines(self, has_ids):
        numbers = itertools.islice(self.numbers, self.chance.choice([0, 1, 1, 1, 2, 2, 3]))
        records = ({"text": f"第{n}篇談《活着》"} | ({"id": n} if has_ids else {}) for n in numbers)
        return "".join(json.dumps(each) + "\n" for each in records).encode()

    def arrive(self, _):
        (path := self.name()).unlink(missing_ok=True)
        path.write_bytes(self.lines(self.chance.random() < 0.7))

    def grow(self, path):
        if path.suffix != ".gz":
            path.write_bytes((data := path.read_bytes()) + self.lines(b'"id"' in data))

    def copy(self, path):
        data, new = path.read_bytes(), self.name().with_suffix("".join(path.suffixes))
        new.unlink(missing_ok=True)
        new.write_bytes(data)

    def move(self, path):
        path.replace(self.name().with_suffix("".join(path.suffixes)))

    def compress(self, path):
        if path.suffix != ".gz":
            Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
            path.unlink()

    def link(self, path):
        path.symlink_to(path.rename(f"away/{next(self.numbers)}").absolute())

    def touch(self, path):
        os.utime(path, (next(self.numbers),) * 2)

    def vanish(self, path):
        if len(list(Path("in").glob("*/*"))) > 3:
            path.unlink()

    def day(self):
        """Returns the inputs that the night is to name."""
        events = [self.arrive, self.grow, self.copy, self.move, self.compress, self.link, self.touch]
        for event in self.chance.choices([*events, self.vanish], k=self.chance.randrange(5)):
            event(self.chance.choice(sorted(Path("in").glob("*/*"))))
        if self.chance.random() < 0.1:
            new = Path.cwd().with_name(f"copy-{next(self.numbers)}")
            os.chdir(shutil.copytree(".", new, symlinks=True))
        folders = [str(each) for each in sorted(Path("in").iterdir()) if any(each.iterdir())]
        return self.chance.choice([folders, folders, folders[:1], folders[::-1]])


def ingested(cli, inputs, folder):
    cli("ingest", *inputs, "-o", folder, "--output-format=jsonl")
    run = run_json(folder)
    return sorted(map(json.dumps, rows(folder))), run["counters"], run["new"], len(run["files"])


def counted(cli, inputs, folder):
    Path("words.txt").write_text("活着", encoding="utf-8")
    cli("count", *inputs, "--model", folder, "--dictionary=words.txt", "--keep-versions=1")
    sources = Store(folder).state(Store(folder).version()).sources
    return counts(folder), {(each.digest, each.documents) for each in sources}


@pytest.mark.parametrize(
    ("job", "seed"),
    [(job, seed) for job, seeds in ((ingested, 8), (counted, 1)) for seed in range(MORE or seeds)],
)
def test_waves_change_nothing(project, cli, set_waves, monkeypatch, job, seed):
    events = Events(seed)
    for _ in range(8):
        inputs = events.day()
        monkeypatch.setattr("titlecore.corpus.groups.MANY_FILES", 1000)
        expected = job(cli, inputs, "plain")
        set_waves(1 + seed % 4)
        assert job(cli, inputs, "waves") == expected
