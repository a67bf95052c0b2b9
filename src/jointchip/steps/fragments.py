"""One library's filtered fragments, from a single pass over its alignments (docs/counting.md)."""

import logging

from jointchip.data.fragments import Fragments
from jointchip.io.alignments import read_alignments, read_header
from jointchip.reads.blacklist import lay_out
from jointchip.reads.filtering import filter_fragments
from jointchip.study.settings import ReadSettings

log = logging.getLogger(__name__)


def fragments(
    alignments: str, settings: ReadSettings, blacklist: str | None = None, threads: int = 1
) -> Fragments:
    excluded = None
    if blacklist:  # only then does the job load the reader of tables
        from jointchip.io.intervals import read_blacklist

        excluded = read_blacklist(blacklist)
        lay_out(excluded, read_header(alignments), alignments)  # refuses a misfit before the long read
    kept = filter_fragments(
        read_alignments(alignments, settings.min_mapq, threads), excluded, settings.duplicates, threads
    )
    log.info("%s", kept.stats)
    return kept
