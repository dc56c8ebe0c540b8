"""The ways in which a remote runner's job can end, played by a runner that runs nothing."""

import pytest
from apache_beam.runners.runner import PipelineResult, PipelineRunner, PipelineState

from pipelines.runners.stock import StockEngine
from titlecore.errors import ModelError, TitlecoreError

REPORT = (
    "Dataflow pipeline failed. State: FAILED, Error:\nTraceback (most recent call last):\n"
    '  File "a.py", line 1, in f\n    open_model()\n'
    "titlecore.errors.ModelError: gs://b/m: damaged [while running 'Score-ptransform-7']\n"
)


@pytest.mark.parametrize(
    ("raised", "kind", "message"),
    [
        (Exception(REPORT), ModelError, "^gs://b/m: damaged$"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (None, TitlecoreError, "^the job ended in state CANCELLED$"),
    ],
)
def test_a_job_that_does_not_finish_is_cancelled_and_gives_its_cause(raised, kind, message):
    cancelled = []

    class Job(PipelineResult):
        def wait_until_finish(self, duration=None):
            if raised:
                raise raised

        def cancel(self):
            cancelled.append(True)
            raise OSError("this must not hide the cause")

    class Remote(PipelineRunner):
        def run_pipeline(self, pipeline, options):
            return Job(PipelineState.CANCELLED)

    with pytest.raises(kind, match=message):
        StockEngine(Remote(), []).run([1], [1], lambda items: items)
    assert cancelled == [True]
