"""One contract, checked on the local disk, on S3, and on a Beam file system that has real folders."""

import errno
import gzip
import io
import os
import pickle
import subprocess
import sys
import uuid

import apache_beam as beam
import pytest
from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.filesystem import FileSystem as BeamSystem
from apache_beam.io.localfilesystem import LocalFileSystem
from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners.options import RunnerOptions
from pipelines.runners.processes import python_command
from pipelines.runners.session import Session
from tests.s3_fixture import s3_server  # noqa: F401
from transforms import filesystem
from transforms.filesystem import BeamFileSystem

# ruff: noqa: F811


def _on_disk(url):
    return url.removeprefix("folders:/")


class FolderSystem(LocalFileSystem):
    """`folders://tmp/a` is `/tmp/a`. Like Beam's HDFS, it lists one level, and folders as empty files."""

    @classmethod
    def scheme(cls):
        return "folders"

    def _path_open(self, path, *args, **kwargs):
        return super()._path_open(_on_disk(path), *args, **kwargs)

    def create(self, path, **kwargs):
        os.makedirs(os.path.dirname(_on_disk(path)), exist_ok=True)
        return self._path_open(path, "wb", **kwargs)

    def exists(self, path):
        return os.path.exists(_on_disk(path))

    def metadata(self, path):
        found = os.stat(_on_disk(path))
        return FileMetadata(path, 0 if os.path.isdir(_on_disk(path)) else found.st_size, found.st_mtime)

    def _list(self, folder):
        return [self.metadata(f"{folder}/{name}") for name in os.listdir(_on_disk(folder))]

    def rename(self, sources, targets):
        os.rename(_on_disk(sources[0]), _on_disk(targets[0]))

    def delete(self, paths):
        os.unlink(_on_disk(paths[0]))


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TITLECORE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(params=["local", "folders", pytest.param("s3", marks=pytest.mark.s3)])
def place(request, tmp_path):
    if request.param == "s3":
        url, beam_args = request.getfixturevalue("s3_server")
        return pickle.loads(pickle.dumps(BeamFileSystem(beam_args))), f"{url}/{uuid.uuid4().hex}"
    return BeamFileSystem(()), str(tmp_path) if request.param == "local" else f"folders:/{tmp_path}"


def put(files, path, content=b"x"):
    with files.create(path) as stream:
        stream.write(content)


def test_bytes_come_back_as_stored(place):
    files, root = place
    content = gzip.compress(os.urandom(9_000_000), 0)  # Large enough for a multipart upload.
    put(files, path := f"{root}/書 #1?.gz", content)
    with files.open(path) as stream:
        assert stream.read(2) == b"\x1f\x8b"
        assert stream.seek(-5, io.SEEK_END) == len(content) - 5
        assert stream.read(100) == content[-5:]
        stream.seek(0)
        assert stream.read() == content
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
    if not root.startswith("s3:"):
        os.utime(_on_disk(path), (1, 1))  # The disk's clock may not have ticked.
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
    assert files.walk(f"{root}/top.txt") == files.walk(f"{root}/none") == files.glob(f"{root}/no/*") == []
    assert files.info(f"{root}/a") is None


def test_brackets_in_a_name_are_literal(place):
    files, root = place
    put(files, path := f"{root}/[1998]/[1998]a.txt")
    assert files.walk(f"{root}/[1998]") == [files.info(path)]
    if "://" in root:
        assert files.glob(path) == [files.info(path)]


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


@pytest.mark.parametrize(("url", "extra"), [("s3://b/a", "aws"), ("gs://b/a", "gcp")])
def test_a_missing_extra_says_what_to_install(url, extra, monkeypatch):
    filesystem._connect.cache_clear()
    monkeypatch.setitem(sys.modules, "boto3", None)
    systems = [system for system in BeamSystem.get_all_subclasses() if system.scheme() != "gs"]
    monkeypatch.setattr(BeamSystem, "get_all_subclasses", lambda: systems)
    with pytest.raises(OSError, match=rf"pip install 'apache-beam\[{extra}\]'"):
        BeamFileSystem(()).info(url)


def test_local_paths_do_not_import_beam():
    program = (
        "import sys, transforms.filesystem as f; f.BeamFileSystem().info('a');"
        "sys.exit('apache_beam' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.s3
def test_a_wrong_key_is_a_permission_error(s3_server):
    files = BeamFileSystem(PipelineOptions([*s3_server.beam_args, "--s3_secret_access_key=wrong"]))
    path = f"{s3_server.url}/denied"
    for action in (files.info, files.walk, lambda path: put(files, path)):
        with pytest.raises(OSError) as caught:
            action(path)
        assert (caught.value.errno, caught.value.filename.rstrip("/")) == (errno.EACCES, path)


@pytest.mark.s3
def test_a_file_replaced_during_a_read_is_an_error(s3_server):
    files, path = BeamFileSystem(s3_server.beam_args), f"{s3_server.url}/{uuid.uuid4().hex}"
    put(files, path, b"old")
    with files.open(path) as stream:
        put(files, path, b"new")
        with pytest.raises(OSError, match="changed while it was being read"):
            stream.read()


@pytest.mark.s3
@pytest.mark.parametrize("workers", [1, 2])
def test_workers_take_the_options_of_the_running_pipeline(s3_server, workers):
    root = f"{s3_server.url}/{uuid.uuid4().hex}"
    with Session(RunnerOptions(workers=workers, beam_args=s3_server.beam_args)) as session:
        session.run(
            [0, 1], lambda items: items | beam.Map(lambda n: BeamFileSystem().write_json(f"{root}/{n}", n))
        )
        assert [session.files.read_json(file.path) for file in session.files.walk(root)] == [0, 1]


@pytest.mark.s3
def test_the_quick_import_of_beam_is_silent_and_leaves_s3_working(s3_server):
    check = (
        "assert 'boto3' not in sys.modules; from transforms.filesystem import BeamFileSystem;"
        f"BeamFileSystem({s3_server.beam_args}).walk('{s3_server.url}/none')"
    )
    done = subprocess.run(python_command("pipelines.runners.local.worker", call=check), capture_output=True)
    assert (done.stderr, done.returncode) == (b"", 0)
