"""What the receipts of one file's reading add up to."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from titlecore.corpus.content import PARTIAL, Content, add_digests, changed_meanwhile, holds
from titlecore.corpus.split_reader import UNPACKED, Receipt
from titlecore.errors import TitlecoreError
from titlecore.storage import FileSystem


def content_read(planned: Content, receipts: Sequence[Receipt]) -> Content:
    """`planned`, with what only the workers could find out."""
    content = replace(planned, format=next((each.format for each in receipts if each.format), None))
    digests = [each.digest for each in receipts if each.digest]
    if len(digests) < len(receipts):
        return replace(content, digest=PARTIAL + uuid.uuid4().hex)
    last = max(receipts, key=lambda each: each.slice.end, default=None)
    if last and last.unpacked is not None:
        found = replace(content, size=last.unpacked, digest=str(last.digest))
        _check_fit(found, receipts)
        return content if content.digest else found
    return content if content.digest else replace(content, digest=add_digests(digests))


def _check_fit(content: Content, receipts: Sequence[Receipt]) -> None:
    """Where a compressed file's slice ends is up to the decompressor, whose versions could differ."""
    shares = [each.counters[UNPACKED] for each in receipts if UNPACKED in each.counters]
    if shares and sum(shares) != content.size and not content.is_partial:
        raise TitlecoreError(
            f"the slices that were read of {receipts[0].slice.path} do not fit together. Give every "
            "worker the same versions of its packages, and run the job again into a new folder"
        )


def is_from_the_start(receipts: Sequence[Receipt]) -> bool:
    """Whether they leave out nothing that was read earlier, and so take its place."""
    return any(each.slice.start == 0 and each.slice.before is None for each in receipts)


def check_only_grown(content: Content, receipts: Sequence[Receipt], files: FileSystem) -> None:
    """Each worker has seen its own slice stay the same. They must all have seen the same file."""
    grown = next((each.slice.file for each in receipts if each.grew), None)
    if grown and not content.is_partial and not holds(grown, content, files):
        raise changed_meanwhile(grown.path)
