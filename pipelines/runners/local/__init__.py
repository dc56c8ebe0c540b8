"""`--runner direct`: worker processes on this machine, which Beam's own engine feeds through pipes.

Only this package uses Beam's private API, and only `new_engine` leads into it.
"""

import sys

import apache_beam as beam

from pipelines.runners.options import RunnerOptions
from pipelines.runners.stock import StockEngine

TESTED_BEAMS = ("2.75", "2.76", "2.77", "2.78")


def new_engine(options: RunnerOptions) -> StockEngine:
    """Under a Beam that we have not tested, the pipes must first pass a trial, or Beam's own engine runs."""
    try:
        from pipelines.runners.local.engine import DirectEngine, try_out

        if not beam.__version__.startswith(TESTED_BEAMS):
            try_out(options)
        return DirectEngine(options)
    except Exception as error:
        cause = f"our workers fail with Beam {beam.__version__} ({error}); they work with {TESTED_BEAMS[-1]}"
        print(f"titlecore: running in one process, since {cause}", file=sys.stderr)
        return StockEngine("FnApiRunner", options.beam_args)
