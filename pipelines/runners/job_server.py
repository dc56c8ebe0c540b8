"""`python -P -m pipelines.runners.job_server flink` serves a pipeline of your own, or many jobs."""

import argparse
import contextlib
import signal
import time

from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners.options import RunnerOptions
from pipelines.runners.portable.job_server import SERVERS, JobServer, engine_flags
from titlecore.errors import TitlecoreError


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Serve Beam's Job API on 127.0.0.1, and print its log.",
        epilog="Beam's options, such as --flink_master, may follow.",
    )
    parser.add_argument("runner", choices=SERVERS)
    parser.add_argument("--port", type=int, default=8099, help="(default: %(default)s)")
    parser.add_argument("--workers", type=int, help="Spark's slots (default: all cores)")
    given, beam_args = parser.parse_known_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = RunnerOptions(runner=given.runner, workers=given.workers)
        flags = [*engine_flags(options), f"--job_port={given.port}", *beam_args]
        with contextlib.closing(JobServer(options, PipelineOptions(flags))) as server:
            print(f"serving jobs on {server.start(None)}", flush=True)
            while True:
                server.check()
                time.sleep(0.5)
    except TitlecoreError as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
