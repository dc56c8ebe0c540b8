"""Real servers on loopback for each scheme, with dummy credentials. `.ci/install-stores` fetches them."""

import base64
import contextlib
import json
import os
import select
import socket
import socketserver
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from pipelines.runners.processes import Child
from transforms.filesystem import BeamFileSystem

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "titlecore-ci"
KEY, SECRET, BUCKET = "tester", base64.b64encode(b"dummy secret").decode(), "corpora"
OBJECT_STORES = ("s3", "gs", "azfs")


class Server(NamedTuple):
    """All tests share the bucket `url`. `options` gives the Beam options that reach it through a port."""

    url: str
    port: int
    options: Callable[[int], tuple[str, ...]]

    @property
    def beam_args(self):
        return self.options(self.port)

    def new_folder(self):
        return f"{self.url}/{uuid.uuid4().hex}"


@pytest.fixture(scope="session", autouse=True)
def no_metadata_servers():
    """Without these, a cloud's library that lacks credentials asks the network for them."""
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def _installed(name):
    if not (TOOLS / name).exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{TOOLS / name} is missing: run .ci/install-stores")
    return str(TOOLS / name)


def _serving(server, command, folder, environment=None, *, make_bucket=False):
    """Yields the server once a file can be written to it."""
    child = Child(command, str(folder / "log"), folder=str(folder), environment=environment)
    files, deadline = BeamFileSystem(server.beam_args), time.monotonic() + 90
    try:
        while True:
            try:
                socket.create_connection(("127.0.0.1", server.port)).close()
                if make_bucket:
                    with contextlib.suppress(OSError), files._client(server.url) as (client, bucket):
                        client.mkdir(bucket)
                files.write_json(server.new_folder(), "ready")
                break
            except OSError:
                assert child.status() is None, f"{command[0]} {child.epitaph()}"
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.3)
        yield server
    finally:
        child.stop()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    weed, folder = _installed("seaweedfs/bin/weed"), tmp_path_factory.mktemp("seaweedfs")
    identity = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    command = [
        *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
        *("-s3", f"-s3.config={folder / 's3.json'}", "-s3.port.iceberg=0", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=64", "-volume.minFreeSpace=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]

    def options(port):
        return (
            f"--s3_endpoint_url=http://127.0.0.1:{port}",
            f"--s3_access_key_id={KEY}",
            f"--s3_secret_access_key={SECRET}",
            "--s3_region_name=us-east-1",
        )

    server = Server(f"s3://{BUCKET}", ports["s3.port"], options)
    yield from _serving(server, command, folder, make_bucket=True)


@pytest.fixture(scope="session")
def gs_server(tmp_path_factory):
    """Beam has no option for this address, so it goes in the variable that Google's libraries read."""
    program, folder = _installed("bin/fake-gcs-server"), tmp_path_factory.mktemp("gcs")
    [port] = _free_ports(1)
    (folder / "data" / BUCKET).mkdir(parents=True)
    address = f"http://127.0.0.1:{port}"
    command = [
        *(program, "-scheme=http", "-host=127.0.0.1", f"-port={port}", f"-external-url={address}"),
        *("-backend=memory", f"-data={folder / 'data'}", "-log-level=error"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STORAGE_EMULATOR_HOST", address)
        yield from _serving(Server(f"gs://{BUCKET}", port, lambda port: ("--no_auth",)), command, folder)


@pytest.fixture(scope="session")
def azfs_server(tmp_path_factory):
    program, folder = _installed("azurite/node_modules/.bin/azurite-blob"), tmp_path_factory.mktemp("azurite")
    [port] = _free_ports(1)
    command = [
        *(program, "--blobHost=127.0.0.1", f"--blobPort={port}", "--inMemoryPersistence"),
        *("--disableTelemetry", "--skipApiVersionCheck", "--silent"),
    ]

    def options(port):
        settings = f"AccountName={KEY};AccountKey={SECRET};BlobEndpoint=http://127.0.0.1:{port}/{KEY}"
        return (f"--azure_connection_string={settings}",)

    server, accounts = Server(f"azfs://{KEY}/{BUCKET}", port, options), f"{KEY}:{SECRET}"
    yield from _serving(server, command, folder, {"AZURITE_ACCOUNTS": accounts}, make_bucket=True)


@pytest.fixture(scope="session")
def hdfs_server(tmp_path_factory):
    jars, folder = _installed("hadoop"), tmp_path_factory.mktemp("hadoop")
    port, rpc_port = _free_ports(2)
    source = Path(__file__).parent / "hdfs" / "Cluster.java"
    command = [
        *("java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", f"{jars}/*"),
        *map(str, (source, folder / "data", port, rpc_port)),
    ]

    def options(port):
        return ("--hdfs_host=127.0.0.1", f"--hdfs_port={port}", f"--hdfs_user={KEY}")

    yield from _serving(Server(f"hdfs://{BUCKET}", port, options), command, folder, {"HADOOP_USER_NAME": KEY})


class Relay(socketserver.ThreadingTCPServer):
    """Stands before a server and counts the bytes that it sends.

    The next `cuts` responses that hold `BREAK` end just before it, with the connection closed.
    """

    BREAK = b"<break>"
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self._target, self.port = ("127.0.0.1", port), self.server_address[1]
        self.downloaded, self.cuts = 0, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        with socket.create_connection(self._target) as server, contextlib.suppress(ConnectionError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is client:
                    server.sendall(data)
                elif self.cuts and self.BREAK in data:
                    self.cuts -= 1
                    client.sendall(data.partition(self.BREAK)[0])
                    return
                else:
                    self.downloaded += len(data)
                    client.sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
