"""Finding Beam's Flink or Spark job server, a jar of the same version as the Python SDK."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from apache_beam.version import __version__ as BEAM_VERSION

from pipelines.runners.processes import Child
from titlecore.errors import TitlecoreError, UsageError
from titlecore.storage import cache_folder


def find_jar(artifact: str, given: str | None) -> str:
    """Tries `given`, the local Maven repository and our cache, then fetches through the user's `mvn`."""
    if given:
        if not os.path.isfile(given):
            raise UsageError(f"{given}: no such job server jar")
        return os.path.abspath(given)
    name = f"{artifact}-{BEAM_VERSION}.jar"
    installed = Path.home() / ".m2/repository/org/apache/beam" / artifact / BEAM_VERSION / name
    cached = Path(cache_folder(), "jars", name).absolute()
    for jar in (installed, cached):
        if jar.is_file():
            return str(jar)

    coordinates = f"org.apache.beam:{artifact}:{BEAM_VERSION}"
    problem = f"Beam's job server {coordinates} is not on this machine"
    maven = shutil.which("mvn")
    if not maven:
        raise TitlecoreError(f"{problem}. Install Maven to have it fetched, or pass --job-server-jar FILE")
    cached.parent.mkdir(parents=True, exist_ok=True)
    log = cached.with_suffix(".log")
    log.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(
        dir=cached.parent
    ) as folder:  # No pom.xml here, and no half a jar there.
        command = [maven, "-B", "dependency:copy", f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}"]
        fetch = Child(command, str(log), folder=folder)
        try:
            if fetch.status(wait=True) or not Path(folder, name).is_file():
                raise TitlecoreError(f"{problem}; pass --job-server-jar FILE. Maven {fetch.epitaph()}")
        finally:
            fetch.stop()
        os.replace(Path(folder, name), cached)
    return str(cached)
