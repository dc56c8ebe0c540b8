"""The inputs of `count` and `train` by role: the corpus, catalogues and labelled files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pipelines.options import Count
from titlecore.corpus import splits
from titlecore.corpus.listing import without
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions, with_own_flags
from titlecore.storage import FileInfo, FileSystem, absolute
from titlecore.works import catalogue_files


def named(options: Count) -> dict[str, Sequence[str]]:
    return {
        "text": options.inputs,
        "catalogue": catalogue_files.paths(options.catalogue),
        "labelled": getattr(options, "labelled", ()),
    }


def read_options(options: Count) -> dict[str, ReadOptions]:
    """By role. The read flags are for the corpus: a catalogue seldom has its fields or its encoding."""
    catalogue = ReadOptions(title_field=options.catalogue_field, encoding=options.catalogue_encoding)
    field, labels = getattr(options, "labelled_field", None), options.reading.title_labels
    labelled = ReadOptions(text_field=field, title_labels=labels)
    return {"text": replace(options.reading, title_labels=()), "catalogue": catalogue, "labelled": labelled}


def apart(options: Count, listed: Mapping[str, Sequence[FileInfo]]) -> dict[str, Sequence[FileInfo]]:
    """A catalogue or dictionary that merely lies in the corpus's folder is no part of the corpus."""
    others = [absolute(options.dictionary or ""), *(file.path for file in listed["catalogue"])]
    return {**listed, "text": without(listed["text"], others, options.inputs) or listed["text"]}


def check(options: Count, slices: Sequence[Slice], files: FileSystem, *, with_folders: bool) -> None:
    """A run judges folders by their first few files, and so only once."""
    for role, reading in read_options(options).items():
        try:
            names = set(map(absolute, named(options)[role]))
            own = [each for each in slices if each.role == role and (with_folders or each.path in names)]
            splits.check_inputs(own, names, reading, files)
        except UsageError as error:
            raise UsageError(with_own_flags(str(error), role)) from None
