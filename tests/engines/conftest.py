import collections
import contextlib
import gzip
import itertools
import json
import os
import random
import shutil

import pytest

from pipelines.runners.portable.jars import FLINK_VERSION, class_path
from titlecore.errors import TitlecoreError

WORKS = ["山海歸途", "夜航的燈", "白鷺洲紀事", "第七個冬天", "紙上的河流", "北方來信", "霧中列車", "海角書店"]
PEOPLE = ["導演", "作家", "歌手", "記者", "評審", "觀眾"]
SENTENCES = [
    "{person}昨天談到新作《{work}》，預計{n}月推出。",
    "電影「{work}」上映{n}天，{person}說：「非常感謝大家。」",
    "{person}認為{work}是今年最好的小說，已經讀了{n}遍。",
    "市政府推動「便民服務」第{n}期，{person}到場採訪。",
]
GOODS = ["copper", "wheat", "coffee", "timber", "cotton", "sugar"]
_TOOLS = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "titlecore-ci/bin")
PRISM = shutil.which("prism") or shutil.which("prism", path=_TOOLS)


def _require(engine):
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    if engine == "dataflow":
        pytest.importorskip("google.cloud.dataflow", reason="needs apache-beam[gcp]; see `make test-beams`")
        return engine
    if engine == "prism":
        return engine if PRISM else stop("there is no `prism` on the PATH; .ci/run shows how to build it")
    if not shutil.which("java"):
        stop("the engines need Java 17")
    try:
        class_path({"flink": f"flink-{FLINK_VERSION}", "spark": "spark-3"}[engine], None)
    except TitlecoreError as error:
        stop(str(error))
    return engine


@pytest.fixture(scope="session", params=["flink", "spark", "prism"])
def engine(request):
    return _require(request.param)


@pytest.fixture(scope="session", params=["flink", "spark", "prism", "dataflow"])
def runner(request):
    return _require(request.param)


@pytest.fixture(scope="session")
def dataflow():
    return _require("dataflow")


@pytest.fixture(scope="session")
def beam_args(tmp_path_factory):
    """What a runner needs after `--`."""
    wheel = tmp_path_factory.mktemp("dist") / "titlecore-1-py3-none-any.whl"
    wheel.touch()
    cloud = ["--project=example", "--region=asia-east1", "--temp_location=gs://example/temp"]
    needed = {"prism": [f"--prism_location={PRISM}"], "dataflow": [*cloud, f"--extra_package={wheel}"]}
    return collections.defaultdict(list, needed)


@pytest.fixture(scope="session")
def flink():
    return _require("flink")


@pytest.fixture(scope="session")
def spark():
    return _require("spark")


def _own_documents():
    chance = random.Random(1)
    for number in range(400):
        work, person = chance.choice(WORKS), chance.choice(PEOPLE)
        text = "".join(chance.sample(SENTENCES, 2)).format(work=work, person=person, n=chance.randint(1, 9))
        yield {"id": f"zh-{number}", "title": f"{person}談《{work}》", "text": text}
    for number in range(100):
        good, move = chance.choice(GOODS), chance.choice(["rise", "fall", "recover"])
        text = f"Traders expect {good} prices to {move} by {number % 40} percent as exports change this year."
        yield {"id": f"en-{number}", "title": f"{good} prices {move}", "text": text}


@pytest.fixture(scope="session")
def corpus(request, tmp_path_factory):
    """A folder with `text/` and `catalogue.txt`. The text has copies, and real samples if there are any."""
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "text").mkdir()
    (folder / "catalogue.txt").write_text("\n".join(WORKS))
    documents = list(_own_documents())
    copies = [{**each, "id": f"copy-{each['id']}"} for each in documents[::10]]
    for name, rows in (("own", documents), ("repeats", copies)):
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
        (folder / "text" / f"{name}.jsonl").write_text("".join(lines))
    with contextlib.suppress(pytest.skip.Exception):
        data = request.getfixturevalue("shared_data")
        for name, count in (("zh/text/tw-web-summaries", 600), ("headlines/te-news-train", 40)):
            with gzip.open(data / f"{name}.jsonl.gz") as lines:
                sample = b"".join(itertools.islice(lines, count))
            (folder / "text" / f"{name.rpartition('/')[2]}.jsonl").write_bytes(sample)
    return folder
