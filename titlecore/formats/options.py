"""How to read inputs. This module is imported for `--help`, so it loads nothing heavy."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from titlecore.errors import UsageError

# Each format's module in this package, whose `read(infile)` yields each `Document`, or several `Documents`.
FORMATS = {
    "arrow": "arrow",
    "avro": "avro",
    "bio": "bio",
    "csv": "delimited",
    "feed": "feeds",
    "html": "webpage",
    "json": "json_values",
    "jsonl": "json_lines",
    "list": "title_list",
    "marc": "marc",
    "marcmaker": "marc_maker",
    "marcxml": "marcxml",
    "markdown": "plain_text",
    "mediawiki": "mediawiki",
    "parquet": "parquet",
    "sgml": "sgml",
    "text": "plain_text",
    "tsv": "delimited",
    "warc": "warc",
    "xlsx": "xlsx",
    "xml": "xml_records",
}
# The readers' messages name the corpus's flags. The other roles have these in their place.
_FLAGS = {
    "catalogue": {"--title-field": "--catalogue-field", "--encoding": "--catalogue-encoding"},
    "labelled": {"--text-field": "--labelled-field"},
}


def _option(metavar: str, help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides. Whatever is left as None is decided for each file from its content."""

    format: str | None = _option("NAME", f"read every input as this format: {', '.join(FORMATS)}")
    encoding: str | None = _option("NAME", "the inputs' character encoding, such as gb18030 or big5")
    id_field: str | None = _option("FIELD", "the field or column that holds the id")
    title_field: str | None = _option("FIELD", "the field or column that holds the title")
    text_field: str | None = _option(
        "FIELD", "the field that holds the text: a name, a dotted path, or a column's number from 1"
    )
    language_field: str | None = _option("FIELD", "the field or column that holds the language")
    language: str | None = _option("CODE", "the language of documents that state none (default: by script)")
    title_labels: tuple[str, ...] = field(
        default=(),
        metadata={
            "help": "the labels that mark titles in labelled files (default: those that name works)",
            "metavar": "A,B",
            "commas": True,
        },
    )
    max_record_bytes: int = _option("BYTES", "reject larger records (default: 16 MiB)", 16 << 20)

    def __post_init__(self) -> None:
        object.__setattr__(self, "title_labels", label_list(self.title_labels))
        if self.format is not None and self.format not in FORMATS:
            raise UsageError(f"unknown format {self.format!r}; the formats are {', '.join(FORMATS)}")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)  # Refuses codecs such as base64, which are no character sets.
                codecs.getincrementaldecoder(self.encoding)("replace").decode(b"a")
            except (LookupError, ValueError):
                raise UsageError(
                    f"unknown encoding {self.encoding!r}; usual ones are utf-8, utf-16, gb18030 and big5"
                ) from None
        if self.max_record_bytes < 1:
            raise UsageError(f"--max-record-bytes must be at least 1, not {self.max_record_bytes}")


@dataclass(frozen=True, kw_only=True)
class CatalogueOptions(ReadOptions):
    """`kind` is that of every record in the file."""

    kind: str | None = None


def label_list(labels: str | Iterable[str] | None) -> tuple[str, ...]:
    """In one order, from a list or from names with commas between them."""
    lists = [labels] if isinstance(labels, str) else labels or ()
    return tuple(sorted({name.strip() for each in lists for name in str(each).split(",")} - {""}))


def stored_options(stored: dict[str, Any]) -> ReadOptions:
    """From the fields that were set."""
    return CatalogueOptions(**stored) if "kind" in stored else ReadOptions(**stored)


def with_own_flags(message: str, role: str) -> str:
    """A reader's message, naming the flags of the file's role."""
    for flag, instead in _FLAGS.get(role, {}).items():
        message = message.replace(flag, instead)
    return message
