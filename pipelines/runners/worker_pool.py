"""`python -P -m pipelines.runners.worker_pool` serves a cluster's node with Python workers."""

import argparse
import contextlib
import signal
import time

from pipelines.runners.portable.worker_pool import WorkerPoolServer
from titlecore.errors import TitlecoreError


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve Python workers to this host's Flink or Spark node.")
    parser.add_argument("--port", type=int, default=50000, help="on 127.0.0.1 (default: %(default)s)")
    try:
        pool = WorkerPoolServer(None, parser.parse_args().port, lean=False)
    except TitlecoreError as error:
        parser.exit(1, f"{error}\n")
    print(f"serving workers on {pool.address}", flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.closing(pool), contextlib.suppress(KeyboardInterrupt):
        while True:
            pool.reap()
            time.sleep(1)


if __name__ == "__main__":
    main()
