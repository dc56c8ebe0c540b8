"""Runs the real command, and reads what it leaves, on this machine or in an object store."""

import io
import json
import subprocess
import sys
from pathlib import Path

import fastavro

from titlecore.storage import LOCAL

ROOT = Path(__file__).parents[2]


def titlecore(*arguments):
    """With `--runner dataflow`, nothing is submitted: see dataflow.py."""
    program = "tests.engines.dataflow" if "dataflow" in arguments else "pipelines"
    command = [sys.executable, "-m", program, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr
    return done


def fingerprints(model, *more):
    return json.loads(titlecore("inspect", model, "--json", *more).stdout)["fingerprints"]


def parts(folder, files=LOCAL):
    return [file for file in files.walk(str(folder)) if file.path.startswith(f"{folder}/part-")]


def rows(folder, files=LOCAL):
    """In a fixed order. `source` is cut to the file's name."""
    found = []
    for part in parts(folder, files):
        with files.open(part.path) as stream:
            data = io.BytesIO(stream.read())
        found += fastavro.reader(data) if part.path.endswith(".avro") else map(json.loads, data)
    found = [{**row, "source": row["source"].rpartition("/")[2]} for row in found]
    return sorted(found, key=lambda row: (row["source"], row["id"]))


def counters(folder, files=LOCAL):
    return files.read_json(f"{folder}/run.json")["counters"]
