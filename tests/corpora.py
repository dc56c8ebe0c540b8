"""Inputs made from the demo sample, and readers of what jobs write."""

import json
import random
import sys
from pathlib import Path

from titlecore.model.store import Store
from titlecore.results.parts import read_part
from titlecore.storage import LOCAL

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "titlecore" / "demo"
COMMAND = [str(Path(sys.executable).with_name("titlecore"))]


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records), encoding="utf-8"
    )
    return path


def records(count, seed):
    """Distinct documents in three languages.

    Each seed has titles of its own, and mentions those of others.
    """
    chance = random.Random(seed)
    chinese, others = read_lines(SAMPLE / "summaries.jsonl"), read_lines(SAMPLE / "news.jsonl")
    made = []
    for number in range(count):
        base = chance.choice(chinese if number % 4 else others)
        text = f"{base['text']} {seed}{number}"
        if number % 4:
            text += (
                f"新書《第{chr(0x5C71 + seed)}號燈塔》出版，"
                f"第{chr(0x5C71 + chance.randrange(6))}號燈塔也再版。"
            )
        made.append({"id": f"{seed}-{number}", "title": base["title"], "text": text})
    return made


def rows(folder):
    return [row for path in sorted(Path(folder).glob("part-*")) for row in read_part(str(path), LOCAL)]


def results(folder):
    """The rows by id, without their source. It fails if an id stands twice."""
    found = rows(folder)
    by_id = {row["id"]: {key: value for key, value in row.items() if key != "source"} for row in found}
    assert len(by_id) == len(found)
    return by_id


def run_json(folder):
    return json.loads((Path(folder) / "run.json").read_text(encoding="utf-8"))


def counts(model, second_pass=True):
    store = Store(model)
    prints = store.state(store.version()).fingerprints
    assert prints
    return {name: value for name, value in prints.items() if second_pass or not name.startswith("second/")}


def tables(model):
    """The names of the scoring tables' files, which hold their checksums."""
    return {
        part: name for part, name in Store(model).version().parts.items() if part not in ("sources", "state")
    }


def small_waves(files):
    """The constants that make any job work in waves of so many files, and put every file away in a group."""
    return {
        "titlecore.corpus.groups.MANY_FILES": 0,
        "titlecore.corpus.groups.FEWEST_MEMBERS": 1,
        "titlecore.corpus.waves.FILES_IN_A_WAVE": files,
        "titlecore.corpus.waves.FILES_IN_A_STRETCH": 40,
        "titlecore.model.grouping.CONTENTS_IN_A_GROUP": files,
    }


def stamps(folder, pattern="part-*"):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).glob(pattern)}
