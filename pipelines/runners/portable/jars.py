"""The class path of Beam's Flink or Spark job server, at the same version as the Python SDK."""

import hashlib
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from apache_beam.version import __version__ as BEAM_VERSION

from pipelines.runners.processes import Child
from titlecore.errors import TitlecoreError, UsageError
from titlecore.storage import LOCAL, cache_folder

FLINK_VERSION = "1.20"
SPARK_VERSION = "3.5.10"
_SPARKS_JACKSON = "2.15.2"  # Beam brings a newer one, which Spark's Scala module refuses.
_FLINK_LOGGING = "org.slf4j:slf4j-simple:2.0.16"
_GOOGLE_CLOUD = "beam-sdks-java-extensions-google-cloud-platform-core"
# Large, and never loaded: Beam has its own copy of gRPC. A cluster is sent every jar with every pipeline.
_LEFT_OUT = ("io.grpc:*", "com.google.api.grpc:*", "org.conscrypt:*", "org.rocksdb:*")


def class_path(engine: str, given: str | None) -> list[str]:
    """`engine` is such as `flink-1.20` or `spark-3`.

    Takes the all-in-one job-server jar if it is `given`, in the local Maven repository or in our cache.
    Otherwise the user's `mvn` resolves the plain runner, which holds the same server, once.
    """
    if given:
        if not os.path.isfile(given):
            raise UsageError(f"{given}: no such job server jar")
        return [os.path.abspath(given)]
    artifact = f"beam-runners-{engine}-job-server"
    name = f"{artifact}-{BEAM_VERSION}.jar"
    cache = Path(cache_folder(), "jars").absolute()
    for folder in (Path.home() / ".m2/repository/org/apache/beam" / artifact / BEAM_VERSION, cache):
        if (folder / name).is_file():
            return [str(folder / name)]

    pom = _pom(engine)
    listing = cache / f"{engine}-{BEAM_VERSION}-{hashlib.sha256(pom.encode()).hexdigest()[:8]}.classpath"
    if not (listing.is_file() and all(map(os.path.isfile, _read(listing)))):
        _resolve(f"org.apache.beam:beam-runners-{engine}:{BEAM_VERSION}", pom, listing)
    jars = _read(listing)
    if engine.startswith("spark"):
        return [_unregistered(jar, cache) if _GOOGLE_CLOUD in Path(jar).name else jar for jar in jars]
    return jars


def _unregistered(jar: str, cache: Path) -> str:
    """A copy that registers no services.

    The job server names a class of this jar, but only Python reads `gs://`. Its Java file system needs a
    newer Guava than an executor has, and would fail each executor's first task.
    """
    copy = cache / f"unregistered-{Path(jar).name}"
    if not copy.is_file():
        with zipfile.ZipFile(jar) as whole, LOCAL.create(str(copy)) as out, zipfile.ZipFile(out, "w") as part:
            for entry in whole.infolist():
                if not entry.filename.startswith("META-INF/services/"):
                    part.writestr(entry, whole.read(entry))
    return str(copy)


def _read(listing: Path) -> list[str]:
    return listing.read_text().strip().split(os.pathsep)


def _resolve(runner: str, pom: str, listing: Path) -> None:
    problem = f"Beam's runner {runner} is not on this machine"
    maven = shutil.which("mvn")
    if not maven:
        raise TitlecoreError(f"{problem}. Install Maven to have it fetched, or pass --job-server-jar FILE")
    listing.parent.mkdir(parents=True, exist_ok=True)
    log = listing.with_suffix(".log")
    log.unlink(missing_ok=True)
    print(f"titlecore: fetching {runner} through Maven, once (log: {log})", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=listing.parent) as folder:
        Path(folder, "pom.xml").write_text(pom)
        found = Path(folder, "classpath")
        command = [maven, "-B", "dependency:build-classpath", f"-Dmdep.outputFile={found}"]
        fetch = Child(command, str(log), folder=folder)
        try:
            if fetch.status(wait=True) or not found.is_file():
                raise TitlecoreError(f"{problem}; pass --job-server-jar FILE. Maven {fetch.epitaph()}")
        finally:
            fetch.stop()
        os.replace(found, listing)


def _pom(engine: str) -> str:
    wanted = [f"org.apache.beam:beam-runners-{engine}:{BEAM_VERSION}"]
    if engine.startswith("flink"):
        wanted.append(_FLINK_LOGGING)
    else:
        # Beam leaves Spark to the user, yet names an old version of the last two.
        parts: tuple[str, ...] = ("core", "streaming", "common-utils", "sql-api")
        wanted[:0] = [f"org.apache.spark:spark-{part}_2.12:{SPARK_VERSION}" for part in parts]
        parts = ("core", "annotations", "databind")
        wanted += [f"com.fasterxml.jackson.core:jackson-{part}:{_SPARKS_JACKSON}" for part in parts]
    left_out = "".join(f"<exclusion>{_coordinates(each)}</exclusion>" for each in _LEFT_OUT)
    dependencies = "".join(
        f"<dependency>{_coordinates(each)}<exclusions>{left_out}</exclusions></dependency>" for each in wanted
    )
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{_coordinates('titlecore:job-server:1')}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )


def _coordinates(artifact: str) -> str:
    tags = zip(("groupId", "artifactId", "version"), artifact.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
