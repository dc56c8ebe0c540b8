"""Which of a labelled file's labels mark titles: those that name works, or those that the user lists."""

import contextlib
import functools
import importlib
import re
from dataclasses import replace

from titlecore.formats.faults import Fault
from titlecore.formats.field_names import plain
from titlecore.formats.input_file import InputFile, ReadLog, printable
from titlecore.formats.kind_names import kind_named
from titlecore.formats.options import FORMATS
from titlecore.formats.streams import Stream

NEUTRAL = "neutral"
_NEUTRAL = {"neutral", "unsure", "ignore"}
# Works of no one kind.
_WORKS = re.compile(
    "(title|(creative|visual)?work|video|drama|show|serie|program(me)?|publication)s?|works?ofart|woa|cw"
    "|art(other|writtenart|broadcastprogram)|影[视視]|文[艺藝]|[视視][频頻]|.{0,4}作品|タイトル|[标標][题題]|[片剧劇篇曲题題]|[戏戲][剧劇]"
)
# As in BOOK.NAM, movie_title, 歌曲名称 and art-film.
_AFFIXES = re.compile(
    r"^(?:art|work|title|cw)\.?(?=.)|(?<=.)\.?(?:name?|title|(?:作品)?名[称稱字]?|作品|[标標][题題])$"
)
# Whole words, since titles of works end in 者, 家, 师 or -er as often as jobs do.
_JOB = re.compile(
    "(?:[经經总總助]理|[总總][裁监監统統]|[董监監理干幹]事|主[任席管编編持]|秘[书書]|[书書][记記]|[记記]者|教授|[顾顧][问問]"
    "|[事书書部局处處科厂廠院校市省县縣区區镇鎮会會行所社组組司厅廳][长長]"
    "|(?:工程|[会會设設][计計]|[经經][济濟]|分析|[律教讲講医醫])[师師]|(?:研究|[委党黨议議职職演成官])[员員]"
    "|(?:[执執]行|[财財][务務]|法)官|[院博硕碩]士|作家|[导導]演|歌手|[发發]言人|[负負][责責]人|首相|大使|教[练練]"
    "|(?i:manager|director|officer|president|minister|secretary|professor|engineer|chair(?:man)?|chief|c[eft]o))$"
)
_MAX_COUNTED = 200


@functools.lru_cache(maxsize=4096)
def label_kind(label: str) -> str | None:
    """The kind of work that a label names; "" for works of any kind, and None for anything else."""
    names = [plain(label), _AFFIXES.sub("", plain(label))]
    return next(filter(None, map(kind_named, names)), "" if any(map(_WORKS.fullmatch, names)) else None)


class LabelNames:
    """Judges the labels of one file, and counts them in its log."""

    def __init__(self, infile: InputFile) -> None:
        self._infile = infile
        self._listed = set(map(plain, infile.options.title_labels))

    def meaning(self, label: str) -> str | None:
        """`NEUTRAL`, a title's kind ("" if unknown), or None for no title. A span with no label is one."""
        name = plain(label)
        if not name:
            return ""
        if name in _NEUTRAL and name not in self._listed:
            return NEUTRAL
        if self._listed:
            found = (label_kind(label) or "") if name in self._listed else None
        elif name == "title" and self._titles_are_jobs:
            found, label = None, f"{label} (job titles)"
        else:
            found = label_kind(label)
        self.count(label, is_taken=found is not None)
        return found

    def count(self, label: str, *, is_taken: bool) -> None:
        counts, prefix = self._infile.log.labels, "label taken: " if is_taken else "label left: "
        name = prefix + printable(label[:60])
        counts[name if name in counts or len(counts) < _MAX_COUNTED else f"{prefix}others"] += 1

    @functools.cached_property
    def _titles_are_jobs(self) -> bool:
        """Sets of résumés and news have TITLE for a post, beside their labels for people and places.

        Only the file's head is looked at, since every piece of the file has that.
        """
        infile, log = self._infile, ReadLog()
        options = replace(infile.options, title_labels=("title",))
        stream = Stream(iter([infile.stream.head]))
        head = replace(infile, stream=stream, options=options, log=log, role="text", start=0, end=None)
        jobs = []
        with contextlib.suppress(Fault):
            for each in importlib.import_module(f"titlecore.formats.{FORMATS[infile.format]}").read(head):
                with contextlib.suppress(TypeError, ValueError):  # `titles` may be some other field.
                    jobs += [
                        bool(_JOB.search(each.text[start:end])) and each.text[end : end + 1] != "》"
                        for start, end in (each.meta or {}).get("titles", ())
                    ]
        return 2 * sum(jobs) > len(jobs) and any(
            label_kind(name.partition(": ")[2]) is None for name in log.labels
        )
