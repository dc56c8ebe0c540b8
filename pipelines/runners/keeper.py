"""Runs a command until this process's standard input closes, as it does however the launcher ends.

Run as a script, at the head of a process group of its own. The exit status is the command's, or 128 plus
the signal that ended it.
"""

import os
import signal
import subprocess
import sys
import threading

GRACE_SECONDS = 2


def main() -> None:
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    released = threading.Event()

    def wait_for_release() -> None:
        os.read(0, 1)
        released.set()
        os.killpg(0, signal.SIGTERM)
        threading.Event().wait(GRACE_SECONDS)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait_for_release, daemon=True).start()
    status = child.wait()
    if released.is_set():
        os.killpg(0, signal.SIGKILL)  # Whatever the command left behind.
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main()
