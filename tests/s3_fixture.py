"""A real S3-compatible server, SeaweedFS, on loopback."""

import contextlib
import json
import os
import shutil
import socket
import time
from typing import NamedTuple

import pytest

from pipelines.runners.processes import Child

KEY, SECRET, BUCKET = "test-key", "test-secret", "corpora"


class S3Server(NamedTuple):
    url: str
    beam_args: tuple[str, ...]


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def _make_bucket(endpoint, server):
    import boto3
    import botocore.config

    client = boto3.client(
        "s3",
        endpoint_url=endpoint,
        aws_access_key_id=KEY,
        aws_secret_access_key=SECRET,
        region_name="us-east-1",
        config=botocore.config.Config(retries={"total_max_attempts": 1}),
    )
    deadline = time.monotonic() + 120
    while True:
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=BUCKET)
            client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
            client.delete_object(Bucket=BUCKET, Key="ready")
            return
        except Exception:
            assert server.status() is None, f"SeaweedFS {server.epitaph()}"
            if time.monotonic() > deadline:
                raise
            time.sleep(0.3)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """Yields (the URL of an empty bucket, the Beam options that reach it). All tests share the bucket."""
    weed = os.environ.get("TITLECORE_WEED") or shutil.which("weed")
    if not weed:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("SeaweedFS is missing: put `weed` on the PATH, or name it in TITLECORE_WEED")
    folder = tmp_path_factory.mktemp("seaweed")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    command = [
        *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
        *("-s3", f"-s3.config={folder / 's3.json'}", "-s3.port.iceberg=0", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=64", "-volume.minFreeSpace=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    server = Child(command, str(folder / "weed.log"), folder=str(folder))
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            _make_bucket(endpoint, server)
            yield S3Server(
                f"s3://{BUCKET}",
                (
                    f"--s3_endpoint_url={endpoint}",
                    f"--s3_access_key_id={KEY}",
                    f"--s3_secret_access_key={SECRET}",
                    "--s3_region_name=us-east-1",
                ),
            )
    finally:
        server.stop()
