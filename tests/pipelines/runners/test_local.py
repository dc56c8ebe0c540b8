import logging
import os
import signal
import threading
from collections import Counter

import apache_beam as beam
import psutil
import pytest
from apache_beam.coders import VarIntCoder
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain

import transforms
from pipelines.runners.local.engine import pack_lanes
from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from tests.pipelines.runners import launcher, stages
from titlecore.errors import ModelError, TitlecoreError, UsageError
from titlecore.storage import LOCAL

both_ways = pytest.mark.parametrize("mode", ["fork", "spawn"])


@pytest.fixture(scope="module")
def session():
    with Session(RunnerOptions(workers=2)) as session:
        yield session


def with_process(items):
    return items | beam.Map(lambda item: (item, os.getpid()))


def test_lanes_hold_every_item_once_and_are_even():
    weights = [90, 1, 50, 40, 0, 0, 3, 2]
    lanes = pack_lanes(weights, 2)
    assert sorted(sum(lanes, [])) == list(range(8))
    assert [sum(weights[position] for position in lane) for lane in lanes] == [93, 93]
    assert [len(lane) for lane in pack_lanes([0] * 6, 3)] == [2, 2, 2]


def test_workers_share_the_weight_and_serve_later_runs(session):
    first, second = (dict(session.run("wxyz", with_process, weights=[1, 1, 3, 1])) for _ in range(2))
    assert first["w"] == first["x"] == first["z"] != first["y"]
    assert set(first.values()) == set(second.values())
    assert os.getpid() not in first.values()


@pytest.mark.parametrize("shuffle", [beam.Reshuffle(), beam.GroupByKey()], ids=["reshuffle", "group"])
def test_a_shuffle_spreads_one_items_elements_over_the_started_workers(session, shuffle):
    def build(items):
        return with_process(items | beam.FlatMap(lambda n: [(key, key) for key in range(n)]) | shuffle)

    session.start(2)
    assert list(Counter(process for _, process in session.run([10], build)).values()) == [5, 5]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_pipeline_of_many_stages_gives_each_element_once(workers, session, tmp_path):
    with Session(RunnerOptions(workers=1)) as alone:
        stages.check(session if workers == 2 else alone, tmp_path)


@pytest.mark.parametrize(("workers", "items"), [(1, "ab"), (2, "a"), (2, "")])
def test_one_worker_or_one_item_needs_no_process(workers, items):
    before = psutil.Process().children()
    with Session(RunnerOptions(workers=workers)) as session:
        session.start(len(items))
        assert dict(session.run(items, with_process)) == dict.fromkeys(items, os.getpid())
        assert psutil.Process().children() == before


def test_shuffles_side_inputs_state_timers_and_teardown_cross_the_pipe(session, tmp_path):
    folder = str(tmp_path)

    class Total(beam.DoFn):
        BAG = userstate.BagStateSpec("bag", VarIntCoder())
        END = userstate.TimerSpec("end", TimeDomain.WATERMARK)

        def process(self, pair, bag=beam.DoFn.StateParam(BAG), end=beam.DoFn.TimerParam(END)):  # noqa: B008
            bag.add(pair[1])
            end.set(0)

        @userstate.on_timer(END)
        def finish(self, key=beam.DoFn.KeyParam, bag=beam.DoFn.StateParam(BAG)):  # noqa: B008
            yield key, sum(bag.read())
            bag.clear()

        def teardown(self):
            LOCAL.write_json(f"{folder}/torn down", True)

    def build(items):
        pairs = items | beam.FlatMap(lambda n: [(k, n) for k in range(3)] * 5000).with_output_types(
            tuple[int, int]
        )
        combined = beam.pvalue.AsDict(pairs | beam.CombinePerKey(sum))
        totals = pairs | beam.Distinct() | beam.ParDo(Total())
        return totals | beam.MapTuple(lambda k, n, sums=None: (k, n, sums[k]), combined)

    assert sorted(session.run([1, 2, 3, 4], build)) == [(k, 10, 50_000) for k in range(3)]
    assert (tmp_path / "torn down").exists()


FAILURES = [
    (UsageError("a.csv: no such\ncolumn"), UsageError, "a.csv: no such\ncolumn"),
    (ModelError("m: damaged"), ModelError, "m: damaged"),
    (
        OSError(28, "No space left on device", "/out/part"),
        TitlecoreError,
        "/out/part: No space left on device",
    ),
    (MemoryError(), TitlecoreError, "a worker ran out of memory; try fewer --workers"),
]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("raised", "kind", "message"), FAILURES)
def test_a_failure_keeps_its_cause_and_is_not_retried(
    workers, raised, kind, message, tmp_path, capfd, caplog
):
    attempts = str(tmp_path / "attempts")

    def work(item):
        if item == 0 and workers == 2:
            threading.Event().wait()  # The failure must not wait for this worker.
        with open(attempts, "a") as stream:
            stream.write("x")
        raise raised

    with Session(RunnerOptions(workers=workers)) as session, pytest.raises(TitlecoreError) as caught:
        session.run([0, 1], lambda items: items | beam.Map(work))
    assert (type(caught.value), str(caught.value)) == (kind, message)
    assert (tmp_path / "attempts").read_text() == "x"
    assert capfd.readouterr().err == caplog.text == ""


@pytest.mark.slow
def test_a_bug_leaves_its_traceback_in_a_file_and_the_session_usable(logs):
    with Session(RunnerOptions(workers=2)) as session:
        with pytest.raises(TitlecoreError) as caught:
            session.run([0, 1], lambda items: items | beam.Map(lambda n: 1 / n))
        (log,) = logs.iterdir()
        assert session.run("a", lambda items: items) == ["a"]
    assert str(caught.value) == f"the job failed: ZeroDivisionError: division by zero (details: {log})"
    assert "1 / n" in log.read_text()


def test_ctrl_c_inside_a_dofn_of_this_process_stays_an_interrupt():
    with Session(RunnerOptions(workers=1)) as session, pytest.raises(KeyboardInterrupt):
        session.run([signal.SIGINT], lambda items: items | beam.Map(lambda each: signal.raise_signal(each)))


@pytest.mark.slow
def test_the_death_of_an_idle_worker_does_not_wait_for_the_busy_one(logs):
    def work(item):
        if item == "busy":
            threading.Event().wait()
        threading.Timer(1, os._exit, [7]).start()

    with Session(RunnerOptions(workers=2)) as session:  # noqa: SIM117
        with pytest.raises(TitlecoreError, match="exited with status 7"):
            session.run(["busy", "idle"], lambda items: items | beam.Map(work))


def test_only_beams_log_is_silenced(caplog):
    with Session(RunnerOptions()):
        logging.getLogger("apache_beam.runners").error("noise")
        logging.getLogger("mine").error("news")
    assert caplog.messages == ["news"]


@pytest.fixture
def running(mode, tmp_path):
    """A launcher with two busy workers, in a folder whose own packages would break them."""
    for package in ("pipelines", "transforms", "titlecore"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise ImportError('the wrong package')")
    with launcher.start(tmp_path, mode) as process:
        try:
            yield process, launcher.busy_workers(process, tmp_path, 2)
        finally:
            process.kill()


@pytest.mark.slow
@both_ways
def test_a_run_is_silent_unshadowed_and_opens_no_port(running, mode, tmp_path):
    process, workers = running
    assert launcher.listening(process) == set()
    assert {worker.cmdline() == process.args for worker in workers} == {mode == "fork"}
    assert {path.read_text() for path in tmp_path.glob("*.note")} == {f"{transforms.__file__} 1"}
    (tmp_path / "finish").touch()
    assert (process.communicate(timeout=120)[1], process.returncode) == ("", 0)
    assert all(map(launcher.is_gone, workers))


@pytest.mark.slow
@both_ways
def test_a_killed_worker_ends_the_job(running):
    process, workers = running
    workers[1].kill()
    message = process.communicate(timeout=120)[1]
    assert message == f"worker process {workers[1].pid} was killed (SIGKILL), perhaps for lack of memory\n"
    assert process.returncode == 1
    assert all(map(launcher.is_gone, workers))


@pytest.mark.slow
@both_ways
@pytest.mark.parametrize(("how", "status"), [("ctrl-c", 130), ("kill", -signal.SIGKILL)])
def test_workers_end_with_the_launcher(running, how, status):
    process, workers = running
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=120)[1], process.returncode) == ("", status)
    launcher.until(lambda: all(map(launcher.is_gone, workers)))
