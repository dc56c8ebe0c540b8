import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners import beam_options, options
from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from titlecore.errors import UsageError

CONFIGS = Path(__file__).parents[3] / "configs"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"runner": "samza"}, "choose from direct, flink, spark, prism, dataflow"),
        ({"runner": "dataflow"}, "^out: workers in containers"),
        ({"runner": "prism", "beam_args": ["--prism_locaton=a"]}, "did you mean --prism_location"),
        ({"beam_args": ["--dry_run=true"]}, "--dry_run is not supported"),
        ({"workers": 0}, "at least 1"),
        ({"job_server_jar": "a.jar"}, "needs --runner flink"),
        ({"beam_args": ["--s3_endpoint_ur=x"]}, "did you mean --s3_endpoint_url"),
        ({"beam_args": ["--parallelism=many"]}, "invalid int value"),
        ({"beam_args": ["--runner=FlinkRunner"]}, "use --runner before"),
        ({"beam_args": ["--direct_num_workers=3"]}, "use --workers before"),
        ({"beam_args": ["--streaming"]}, "batch jobs"),
        ({"beam_args": ["--job_endpoint=127.0.0.1:1"]}, "need --runner flink"),
        ({"runner": "flink", "beam_args": ["--flink_master=127.0.0.1:1"]}, "where its Python workers run"),
        ({"runner": "flink", "beam_args": ["--flink_submit_uber_jar"]}, "is not supported"),
        ({"runner": "spark", "beam_args": ["--environment_type=docker"]}, "unknown --environment_type"),
        ({"runner": "spark", "beam_args": ["--environment_type=EXTERNAL"]}, "external_service_address"),
        ({"runner": "spark", "beam_args": ["--environment_type=DOCKER"]}, "^out: workers in containers"),
        (
            {"runner": "spark", "job_server_jar": "no.jar", "beam_args": ["--job_server_java_launcher=sh"]},
            "no.jar",
        ),
    ],
)
def test_a_wrong_call_is_refused_before_anything_starts(given, message):
    with (
        pytest.raises(UsageError, match=message),
        Session(RunnerOptions(**given), paths=["s3://b/in", "out"]),
    ):
        pass


@pytest.mark.parametrize("missing", ["--project", "--region", "--temp_location", "--extra_package"])
def test_dataflow_names_the_option_that_it_lacks(missing):
    given = {"--project": "p", "--region": "r", "--temp_location": "gs://b/t", "--extra_package": "t.whl"}
    beam_args = [f"{name}={value}" for name, value in given.items() if name != missing]
    with pytest.raises(UsageError, match=missing):
        beam_options.check(RunnerOptions(runner="dataflow", beam_args=beam_args), ["gs://b/in"])


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 8)])
def test_the_default_width_respects_a_containers_quota(quota, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(options, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    assert (RunnerOptions().slots, RunnerOptions(workers=5).slots) == (cores, 5)


def test_a_session_without_a_run_does_not_import_beam():
    program = (
        "import sys; from pipelines.runners.session import RunnerOptions, Session\n"
        "with Session(RunnerOptions()): sys.exit('apache_beam' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("name", ["flink", "flink-cluster", "spark", "spark-cluster"])
def test_the_profiles_are_valid_options(name):
    profile = RunnerOptions(**tomllib.loads((CONFIGS / f"{name}.toml").read_text()))
    beam_options.check(profile)
    assert profile.runner == name.partition("-")[0]
    environment = PipelineOptions(list(profile.beam_args)).get_all_options()["environment_type"]
    assert environment == ("EXTERNAL" if "cluster" in name else None)
