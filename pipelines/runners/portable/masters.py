"""What Beam's job server does badly or not at all with a cluster's master."""

import contextlib
import json
import socket
import urllib.parse
import urllib.request

from titlecore.errors import TitlecoreError, UsageError

_SECONDS = 5
_ENDED = ("FINISHED", "CANCELED", "FAILED")


def check_reachable(runner: str, master: str) -> None:
    """The engines would try for a minute, and then not name the address."""
    scheme, _, addresses = master.rpartition("://")
    if runner == "spark" and scheme != "spark":
        return  # Not a standalone master.
    cause = ""
    for address in addresses.split(","):
        try:
            parts = urllib.parse.urlsplit(f"//{address}")
            place = (parts.hostname, parts.port or (8081 if runner == "flink" else 7077))
        except ValueError:
            raise UsageError(f"the {runner} master {master!r} is not HOST:PORT") from None
        try:
            socket.create_connection(place, _SECONDS).close()
            return
        except OSError as error:
            cause = error.strerror or str(error)
    raise TitlecoreError(f"no {runner} cluster answers at {master}: {cause}")


def cancel_flink_job(master: str, name: str) -> bool:
    """Beam's own cancel only stops waiting, and the job carries on writing. False if Flink was not told."""
    root = master if "://" in master else f"http://{master}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # As Flink's client connects.
    with contextlib.suppress(OSError, ValueError, KeyError):
        with direct.open(f"{root}/jobs/overview", timeout=_SECONDS) as answer:
            jobs = json.load(answer)["jobs"]
        for job in jobs:
            if job["name"] == name and job["state"] not in _ENDED:
                cancel = urllib.request.Request(f"{root}/jobs/{job['jid']}?mode=cancel", method="PATCH")
                direct.open(cancel, timeout=_SECONDS).close()
        return True
    return False
