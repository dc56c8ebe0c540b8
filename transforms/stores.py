"""The fsspec client for each scheme, set up from Beam's options."""

import contextlib
import errno
import os
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

from titlecore.storage import UNFINISHED_PREFIX


class _LiteralNames:
    """adlfs and WebHDFS parse a name as a URL, so they would take the file `a#1` for the file `a`."""

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return cls.root_marker + path.lstrip("/")  # type: ignore[attr-defined]


def _s3(options: dict[str, Any], _: str) -> Any:
    from s3fs import S3FileSystem

    return S3FileSystem(
        key=options["s3_access_key_id"],
        secret=options["s3_secret_access_key"],
        token=options["s3_session_token"],
        endpoint_url=options["s3_endpoint_url"],
        use_ssl=not options["s3_disable_ssl"],
        client_kwargs={name: options[f"s3_{name}"] for name in ("region_name", "api_version", "verify")},
        max_concurrency=2,  # Each part of an upload that is under way holds 50 MB.
        use_listings_cache=False,
    )


def _gcs(options: dict[str, Any], _: str) -> Any:
    from gcsfs.core import GCSFileSystem
    from google.auth import default, impersonated_credentials

    token: Any = "anon" if options["no_auth"] else None
    if accounts := options["impersonate_service_account"]:
        *delegates, target = accounts.split(",")
        scopes = options["gcp_oauth_scopes"]
        token = impersonated_credentials.Credentials(default(scopes)[0], target, scopes, delegates)
    return GCSFileSystem(token=token, use_listings_cache=False)


def _azure(options: dict[str, Any], account: str) -> Any:
    from adlfs import AzureBlobFileSystem

    class Azure(_LiteralNames, AzureBlobFileSystem):
        pass

    return Azure(
        account_name=account,
        connection_string=options["azure_connection_string"],
        account_host=(options["blob_service_endpoint"] or "").removeprefix("https://"),
        managed_identity_client_id=options["azure_managed_identity_client_id"],
        anon=False,
        use_listings_cache=False,
    )


def _hdfs(options: dict[str, Any], _: str) -> Any:
    from fsspec import AbstractFileSystem
    from fsspec.implementations.webhdfs import WebHDFS

    class Hdfs(_LiteralNames, WebHDFS):
        root_marker = "/"
        _open = AbstractFileSystem._open  # WebHDFS's own reader takes a data node's error for content.

        def cat_file(self, path: str, start: int, end: int) -> bytes:
            return self._call("OPEN", path=path, offset=start, length=end - start).content

        def find(self, path: str, prefix: str, detail: bool) -> Any:
            """As in an object store. fsspec's own walk passes over a folder that it may not read."""
            start = f"/{path.lstrip('/')}/{prefix}"
            found: dict[str, Any] = {}
            with contextlib.suppress(FileNotFoundError):
                for entry in self.ls(os.path.dirname(start), detail=True):
                    if (name := entry["name"]).startswith(start):
                        found |= {name: entry} if entry["type"] == "file" else self.find(name, "", detail)
            return found

        def put_file(self, source: str, path: str) -> None:
            unfinished = f"/{os.path.dirname(path)}/{UNFINISHED_PREFIX}{uuid.uuid4().hex}"
            data_node = self._call("CREATE", "put", unfinished, redirect=False).headers["Location"]
            with open(source, "rb") as content:
                self.session.put(data_node, content).raise_for_status()
            self._call("RENAME", "put", unfinished, destination=f"/{path}", renameoptions="OVERWRITE")

    if unset := [name for name in ("hdfs_host", "hdfs_port", "hdfs_user") if not options[name]]:
        raise OSError(errno.EINVAL, f"hdfs:// needs the option --{unset[0]}")
    return Hdfs(options["hdfs_host"], options["hdfs_port"], user=options["hdfs_user"])


class Store(NamedTuple):
    """`stamp` is the field of a file's description that changes with its content."""

    connect: Callable[[dict[str, Any], str], Any]
    stamp: str
    packages: str


STORES = {
    "s3": Store(_s3, "ETag", "s3fs"),
    "gs": Store(_gcs, "generation", "gcsfs"),
    "azfs": Store(_azure, "etag", "adlfs"),
    "hdfs": Store(_hdfs, "modificationTime", "fsspec requests"),
}
