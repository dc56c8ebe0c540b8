"""One contract, checked on the local disk and on a real server for each scheme."""

import errno
import gzip
import hashlib
import io
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
from unittest.mock import AsyncMock, Mock

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners.options import RunnerOptions
from pipelines.runners.session import Session
from tests.stores import OBJECT_STORES, Relay
from titlecore.corpus.listing import list_inputs
from transforms import filesystem
from transforms.filesystem import BeamFileSystem

REMOTE = [pytest.param(scheme, marks=pytest.mark.stores) for scheme in (*OBJECT_STORES, "hdfs")]
on_servers = pytest.mark.parametrize("place", REMOTE, indirect=True)
on_object_stores = pytest.mark.parametrize("place", REMOTE[:-1], indirect=True)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TITLECORE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(params=["local", *REMOTE])
def place(request, tmp_path):
    if request.param == "local":
        return BeamFileSystem(()), str(tmp_path)
    server = request.getfixturevalue(f"{request.param}_server")
    return pickle.loads(pickle.dumps(BeamFileSystem(server.beam_args))), server.new_folder()


@pytest.fixture(params=REMOTE[:-1])
def relayed(request, monkeypatch):
    server = request.getfixturevalue(f"{request.param}_server")
    with Relay(server.port) as relay:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{relay.port}")
        yield BeamFileSystem(server.options(relay.port)), server.new_folder(), relay


def put(files, path, content=b"x"):
    with files.create(path) as stream:
        stream.write(content)


def test_bytes_come_back_as_stored(place):
    files, root = place
    content = gzip.compress(os.urandom(9_000_000), 0)  # Large enough to be sent to GCS in parts.
    put(files, path := f"{root}/書 #1?.gz", content)
    with files.open(path) as stream:
        assert stream.read(2) == b"\x1f\x8b"
        assert stream.seek(-5, io.SEEK_END) == len(content) - 5
        assert stream.read(100) == content[-5:]
        stream.seek(0)
        assert stream.read() == content
    assert files.checksum(path) == hashlib.sha256(content).hexdigest()
    for offset, length in [(0, 1), (77, 3000), (5, 0), (len(content) - 2, 9), (len(content) + 1, 4)]:
        assert files.read_range(path, offset, length) == content[offset : offset + length]


def test_an_empty_file_is_a_file(place):
    files, root = place
    put(files, path := f"{root}/empty", b"")
    assert files.walk(root) == [files.info(path)]
    assert files.read_range(path, 0, 10) == b""
    with files.open(path) as stream:
        assert stream.read() == b""


def test_a_write_can_seek_and_is_whole_or_absent(place):
    files, root = place
    with files.create(path := f"{root}/a") as stream:
        stream.write(b"old")
        stream.seek(0)
        stream.write(b"O")
        stream.close()
    with pytest.raises(KeyError), files.create(path) as stream:
        stream.write(b"new")
        raise KeyError
    assert files.read_range(path, 0, 9) == b"Old"
    assert [file.path for file in files.walk(root)] == [path]


def test_the_stamp_and_the_local_copy_follow_the_content(place):
    files, root = place
    put(files, path := f"{root}/table.npy", b"one")
    before, copy = files.info(path), files.local_copy(path)
    inode = os.stat(copy).st_ino
    assert os.stat(files.local_copy(path)).st_ino == inode
    put(files, path, b"two")
    if "://" not in root:
        os.utime(path, (1, 1))  # The disk's clock may not have ticked.
    assert files.info(path).stamp != before.stamp
    with open(files.local_copy(path), "rb") as stream:
        assert stream.read() == b"two"


def test_listing(place):
    files, root = place
    names = ["a/.hidden.txt", "a/1.txt", "a/b/2.txt", "a/b/3.csv", "ab/4.txt", "top.txt"]
    for name in names:
        put(files, f"{root}/{name}")

    def relative(found):
        return [file.path.removeprefix(f"{root}/") for file in found]

    assert relative(files.walk(root)) == names
    assert relative(files.walk(f"{root}/a/")) == relative(files.glob(f"{root}/a")) == names[:4]
    assert relative(files.glob(f"{root}/a/*.txt")) == ["a/1.txt"]
    assert relative(files.glob(f"{root}/**/*.txt")) == ["a/1.txt", "a/b/2.txt", "ab/4.txt", "top.txt"]
    assert relative(files.glob(f"{root}/a?")) == ["ab/4.txt"]
    assert relative(files.glob(f"{root}/[a]/")) == relative(files.glob(f"{root}/a/**")) == names[:4]
    assert relative(files.glob(f"{root}/*/.h*")) == ["a/.hidden.txt"]
    assert files.walk(f"{root}/top.txt") == files.walk(f"{root}/none") == files.glob(f"{root}/no/*") == []
    assert files.info(f"{root}/a") is None


def test_brackets_in_a_name_are_literal(place):
    files, root = place
    put(files, path := f"{root}/[1998]/[1998]a.txt")
    assert files.walk(f"{root}/[1998]") == [files.info(path)]
    if "://" in root:
        assert files.glob(path) == [files.info(path)]


def test_signs_that_mean_something_in_a_url_are_part_of_the_name(place):
    files, root = place
    names = sorted(["a", "a#1", "a#2", "a?", "a?b=c", "a%20b", "a b", "a+b", "a;b", "d#1/a"])
    for name in names:
        files.write_json(f"{root}/{name}", name)
    assert [(file.path, files.read_json(file.path)) for file in files.walk(root)] == [
        (f"{root}/{name}", name) for name in names
    ]


def test_a_listing_sees_what_another_client_has_done(place):
    files, root = place
    put(files, old := f"{root}/old")
    assert files.children(root) == [old]
    child = multiprocessing.get_context("fork").Process(target=files.move, args=(old, f"{root}/new"))
    child.start()  # It inherits this process's client, which it must neither use nor close.
    child.join(60)
    child.kill()
    assert (child.exitcode, files.children(root), files.info(old)) == (0, [f"{root}/new"], None)


def test_a_stamp_does_not_depend_on_the_time_zone(place, monkeypatch):
    files, root = place
    put(files, path := f"{root}/a")
    seen = set()
    for zone in ("UTC0", "CST-8"):
        with monkeypatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            seen |= {files.info(path), *files.walk(root)}
        time.tzset()
    assert len(seen) == 1


@pytest.mark.stores
def test_a_stamp_on_s3_is_the_bare_etag_as_in_stored_models_and_outputs(s3_server):
    files, path = BeamFileSystem(s3_server.beam_args), s3_server.new_folder()
    put(files, path, b"news")
    assert files.info(path).signature == f"4:{hashlib.md5(b'news').hexdigest()}"


@on_object_stores
@pytest.mark.parametrize("marker", ["news", "news/"])
def test_an_empty_object_does_not_hide_the_folder_of_its_name(place, marker):
    files, root = place
    put(files, f"{root}/{marker}", b"")
    put(files, path := f"{root}/news/2026/a.txt")
    for name in (f"{root}/news", f"{root}/news/", f"{root}/n*", f"{root}/news/*/*.txt", root):
        assert list_inputs([name], files) == [files.info(path)]


def test_reading_downloads_little_more_than_is_read(relayed):
    files, root, relay = relayed
    put(files, path := f"{root}/large", content := os.urandom(size := 24 << 20))
    relay.downloaded = 0
    assert files.read_range(path, 5000, 100) == content[5000:5100]
    assert 100 < relay.downloaded < 5000
    with files.open(path) as stream:
        assert b"".join(iter(lambda: stream.read(1 << 16), b"")) == content
    assert size < relay.downloaded < 1.01 * size


def test_a_response_that_is_cut_is_fetched_again(relayed):
    files, root, relay = relayed
    put(files, path := f"{root}/a", content := b"news " * 200 + Relay.BREAK * 200)
    relay.cuts = 1
    assert (files.read_range(path, 0, len(content)), relay.cuts) == (content, 0)
    relay.cuts = 1
    with files.open(path) as stream:
        assert (stream.read(), relay.cuts) == (content, 0)


@on_servers
@pytest.mark.parametrize("change", [BeamFileSystem.delete, put])
def test_a_file_that_goes_or_shrinks_during_a_read_is_named(place, change):
    files, root = place
    put(files, path := f"{root}/a", b"longer")
    with files.open(path) as stream:
        change(files, path)
        with pytest.raises(OSError) as caught:
            stream.read()
    assert caught.value.filename == path


def test_a_missing_file_is_named(place):
    files, root = place
    put(files, path := f"{root}/gone")
    files.delete(path)
    files.delete(path)
    assert files.info(path) is None
    for read in (files.open, lambda path: files.read_range(path, 0, 1)):
        with pytest.raises(FileNotFoundError) as caught:
            read(path)
        assert caught.value.filename == path


def test_an_unknown_scheme_lists_the_known():
    with pytest.raises(OSError, match=r"no file system reads ftp://.*s3://.*'ftp://host/a'"):
        BeamFileSystem(()).info("ftp://host/a")


@pytest.mark.parametrize(("url", "module"), [("s3", "s3fs"), ("gs", "gcsfs.core"), ("azfs", "adlfs")])
def test_a_missing_package_says_what_to_install(url, module, monkeypatch):
    monkeypatch.setattr(filesystem, "_connect", filesystem._connect.__wrapped__)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(OSError, match=f"pip install {module.partition('.')[0]}"):
        BeamFileSystem(()).info(f"{url}://a/b/c")


@pytest.mark.stores
def test_gcs_impersonates_the_last_account_of_a_chain(monkeypatch):
    monkeypatch.setattr("google.auth.default", lambda scopes: ("own", None))
    monkeypatch.setattr("google.auth.impersonated_credentials.Credentials", lambda *arguments: arguments)
    flags = ["--impersonate_service_account=a,b,c", "--gcp_oauth_scope=read"]
    monkeypatch.setattr("gcsfs.core.GCSFileSystem", dict)
    with BeamFileSystem(flags)._client("gs://b/a") as (arguments, _):
        source, target, scopes, delegates = arguments["token"]
    assert (source, target, delegates, scopes[-1]) == ("own", "c", ["a", "b"], "read")


@pytest.mark.stores
def test_azure_takes_the_account_from_the_url_and_the_identity_from_the_options(monkeypatch):
    monkeypatch.delenv("AZURE_STORAGE_CONNECTION_STRING", raising=False)
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", Mock())
    monkeypatch.setattr(
        "azure.identity.aio.DefaultAzureCredential", credential := Mock(return_value=AsyncMock())
    )
    flags = ["--blob_service_endpoint=https://127.0.0.1:1/news", "--azure_managed_identity_client_id=me"]
    with BeamFileSystem(flags)._client("azfs://news/corpora/a") as (client, name):  # This sends nothing.
        assert (client.account_name, client.account_url, name) == (
            "news",
            "https://127.0.0.1:1/news",
            "corpora/a",
        )
    credential.assert_called_once_with(managed_identity_client_id="me")


def test_hdfs_names_the_option_that_it_lacks():
    with pytest.raises(OSError, match="needs the option --hdfs_port: 'hdfs://a/b'"):
        BeamFileSystem(["--hdfs_host=127.0.0.1"]).info("hdfs://a/b")


@pytest.mark.stores
def test_a_full_hdfs_url_starts_with_a_server(hdfs_server):
    put(BeamFileSystem(hdfs_server.beam_args), path := f"{hdfs_server.new_folder()}/a")
    full = path.replace("://", "://server/")
    files = BeamFileSystem([*hdfs_server.beam_args, "--hdfs_full_urls"])
    assert files.children(os.path.dirname(full)) == [full]


@pytest.mark.stores
def test_an_hdfs_folder_that_may_not_be_read_is_an_error(hdfs_server):
    files, root = BeamFileSystem(hdfs_server.beam_args), hdfs_server.new_folder()
    put(files, f"{root}/private/a")
    with files._client(f"{root}/private") as (client, name):
        client.chmod(name, "700")
    with pytest.raises(PermissionError, match="private"):
        BeamFileSystem([*hdfs_server.beam_args, "--hdfs_user=guest"]).walk(root)


def test_local_paths_import_neither_beam_nor_a_client():
    program = (
        "import sys, transforms.filesystem as f; f.BeamFileSystem().info('a');"
        "sys.exit(any(name in sys.modules for name in ('apache_beam', 'fsspec', 'wcmatch')))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.stores
def test_a_wrong_key_is_a_permission_error(s3_server):
    files = BeamFileSystem(PipelineOptions([*s3_server.beam_args, "--s3_secret_access_key=wrong"]))
    path = f"{s3_server.url}/denied"
    for action in (files.info, files.walk, lambda path: put(files, path)):
        with pytest.raises(OSError) as caught:
            action(path)
        assert (caught.value.errno, caught.value.filename.rstrip("/")) == (errno.EACCES, path)


@pytest.mark.stores
def test_a_file_replaced_during_a_read_is_an_error(s3_server):
    files, path = BeamFileSystem(s3_server.beam_args), s3_server.new_folder()
    put(files, path, b"old")
    with files.open(path) as stream:
        put(files, path, b"new")
        with pytest.raises(OSError, match="no longer exists"):
            stream.read()


@pytest.mark.stores
@pytest.mark.parametrize("workers", [1, 2])
def test_workers_get_the_options_with_the_file_system(s3_server, workers):
    root = s3_server.new_folder()
    with Session(RunnerOptions(workers=workers, beam_args=s3_server.beam_args)) as session:
        write = beam.Map(lambda n, files: files.write_json(f"{root}/{n}", n), session.files)
        session.run([0, 1], lambda items: items | write)
        assert [session.files.read_json(file.path) for file in session.files.walk(root)] == [0, 1]


@pytest.mark.stores
def test_the_quick_import_of_beam_is_silent_and_leaves_s3_working(s3_server):
    check = (
        "import sys; from pipelines.runners.startup import import_beam; import_beam();"
        "assert 'botocore' not in sys.modules; from transforms.filesystem import BeamFileSystem;"
        f"BeamFileSystem({s3_server.beam_args}).walk('{s3_server.url}/none')"
    )
    done = subprocess.run([sys.executable, "-c", check], capture_output=True)
    assert (done.stderr, done.returncode) == (b"", 0)
