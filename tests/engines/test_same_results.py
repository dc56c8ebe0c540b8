"""Every job on the embedded engines, with only `--runner` changed, against the direct runner."""

import functools

import pytest

from tests.engines.commands import counters, fingerprints, parts, rows, titlecore

pytestmark = pytest.mark.engines
SPLITS = ("--workers", 2, "--split-bytes", 60_000)


@pytest.fixture(scope="session")
def run(corpus, tmp_path_factory):
    """Runs a job once, and returns its output. Each runner scores with the model that it trained."""
    folder = tmp_path_factory.mktemp("runs")

    @functools.cache
    def once(runner, job, *flags):
        output = folder / "".join((runner, job, *flags))
        if job in ("count", "train"):
            flags += ("--model", output, "--catalogue", corpus / "catalogue.txt")
        else:
            flags += ("-o", output) + (() if job == "ingest" else ("--model", once(runner, "train")))
        titlecore(job, corpus / "text", *flags, *SPLITS, "--runner", runner)
        return output

    return once


@pytest.mark.parametrize("job", ["count", "train"])
def test_the_counts_are_the_same(engine, job, run):
    expected = fingerprints(run("direct", job))
    assert {"tag/marked", "second/tag/usage", "headline/en/words"} <= expected.keys()
    assert fingerprints(run(engine, job)) == expected
    assert counters(run(engine, job)) == counters(run("direct", job))


@pytest.mark.parametrize(("job", "field"), [("tag", "titles"), ("headline", "headline")])
def test_the_rows_are_the_same(engine, job, field, run):
    expected = rows(run("direct", job))
    assert sum(bool(row[field]) for row in expected) >= 400
    assert len(parts(run(engine, job))) > 2
    assert rows(run(engine, job)) == expected
    assert counters(run(engine, job)) == counters(run("direct", job))


def test_ingest_keeps_the_same_documents(engine, run):
    expected = rows(run("direct", "ingest", "--dedup"))
    assert 0 < len(expected) <= len(rows(run("direct", "ingest"))) - 50
    assert rows(run(engine, "ingest", "--dedup")) == expected
    assert counters(run(engine, "ingest", "--dedup")) == counters(run("direct", "ingest", "--dedup"))
