"""Walk the records of a BAM stream, check them, and filter them by flag and MAPQ (SAM specification, 4.2)."""

from collections.abc import Iterator

import numpy as np

from jointchip.compiled import kernel
from jointchip.data.keys import (
    FORWARD,
    KIND_SHIFT,
    LONGEST_SPAN,
    PAIR,
    POSITION_SHIFT,
    REVERSE,
    SPAN_SHIFT,
    allocate,
    chromosome_starts,
    merge_last,
)
from jointchip.io.bgzf import DamageError
from jointchip.progress import progress

# What becomes of a record. The first that applies is counted.
FATES = (
    "dropped_unmapped",
    "dropped_secondary",
    "dropped_supplementary",
    "dropped_qc_failed",
    "second_mates",
    "dropped_low_mapq",
    "dropped_off_chromosome",
)
UNMAPPED, SECONDARY, SUPPLEMENTARY, QC_FAILED, SECOND_MATE, LOW_MAPQ, OFF_CHROMOSOME, KEPT = range(8)

FLAG_PAIRED, FLAG_PROPER, FLAG_UNMAPPED, FLAG_MATE_UNMAPPED, FLAG_REVERSE = 0x1, 0x2, 0x4, 0x8, 0x10
FLAG_FIRST, FLAG_LAST, FLAG_SECONDARY, FLAG_QC_FAILED, FLAG_SUPPLEMENTARY = 0x40, 0x80, 0x100, 0x200, 0x800
# One bit for each CIGAR operation, in the order MIDNSHP=X from the lowest.
CONSUMES_REFERENCE, CONSUMES_READ, LAST_OPERATION = 0b110001101, 0b110010011, 8
FIXED_BYTES = 36  # of a record, with its size field
LARGEST_RECORD = 64 << 20  # a read of ten million bases fits
FIRST_ROOM = 1 << 25  # keys of a usual library; the part that is never written takes no memory
TEXT, ARRAY = -1, -2
TAG_BYTES = np.zeros(256, dtype=np.int64)  # by the letter of a tag's type; 0 for no type
TAG_BYTES[list(b"AcCsSiIfdZHB")] = 1, 1, 1, 2, 2, 4, 4, 4, 8, TEXT, TEXT, ARRAY


def read_keys(
    batches: Iterator[bytes], lengths: np.ndarray, min_mapq: int
) -> tuple[np.ndarray, dict[str, int]]:
    """The fragments after the header as sorted keys (`data.keys`), and a tally of the records."""
    starts = chromosome_starts(lengths)
    tally = np.zeros(KEPT + 1, dtype=np.int64)
    keys, carry, in_order = allocate(FIRST_ROOM, np.int64), b"", True
    for batch in batches:
        data = b"".join([carry, batch]) if carry else batch  # unlike +, this copies without the GIL
        if (needed := tally[KEPT] + len(data) // FIXED_BYTES) > len(keys):
            filled, keys = keys[: tally[KEPT]], allocate(2 * needed, np.int64)
            keys[: len(filled)] = filled
            del filled
        before = tally[KEPT]
        used = _walk(np.frombuffer(data, dtype=np.uint8), starts, min_mapq, keys, tally)
        if used < 0:
            raise DamageError(f"record {tally.sum() + 1:,} is malformed or over {LARGEST_RECORD >> 20} MB")
        in_order = in_order and merge_last(keys[: tally[KEPT]], before)
        carry = data[used:]
        progress("%.1f million records read", tally.sum() / 1e6)
    if carry:
        raise DamageError(f"record {tally.sum() + 1:,} is cut short")
    if not in_order:
        keys[: tally[KEPT]].sort()
    return keys[: tally[KEPT]], {
        "records": int(tally.sum()),
        **dict(zip(FATES, tally[:KEPT].tolist(), strict=True)),
    }


@kernel
def _uint8(data: np.ndarray, at: int) -> np.int64:
    return np.int64(data[np.uint64(at)])  # an unsigned index spares the test for a negative one


@kernel
def _uint16(data: np.ndarray, at: int) -> np.int64:
    return _uint8(data, at) | _uint8(data, at + 1) << 8


@kernel
def _int32(data: np.ndarray, at: int) -> np.int64:
    return np.int64(np.int32(_uint16(data, at) | _uint16(data, at + 2) << 16))


@kernel
def _tags_fit(data: np.ndarray, at: int, stop: int) -> bool:
    """Whether tags fill the rest of a record exactly. If not, a wrong size might hide the next record."""
    while at + 4 <= stop:
        size = TAG_BYTES[_uint8(data, at + 2)]
        at += 3
        if size > 0:
            at += size
        elif size == TEXT:
            while at < stop and _uint8(data, at) != 0:
                at += 1
            at += 1
        elif size == ARRAY and at + 5 <= stop:
            size, items = TAG_BYTES[_uint8(data, at)], _int32(data, at + 1)
            if size <= 0 or items < 0:
                return False
            at += 5 + size * items
        else:
            return False
    return at == stop


@kernel
def _fate_by_flag(flag: int) -> int:
    if flag & FLAG_UNMAPPED:
        return UNMAPPED
    if flag & FLAG_SECONDARY:
        return SECONDARY
    if flag & FLAG_SUPPLEMENTARY:
        return SUPPLEMENTARY
    if flag & FLAG_QC_FAILED:
        return QC_FAILED
    if (
        flag & (FLAG_PAIRED | FLAG_MATE_UNMAPPED) == FLAG_PAIRED
        and flag & (FLAG_FIRST | FLAG_LAST) != FLAG_FIRST
    ):
        return SECOND_MATE
    return KEPT


@kernel
def _walk(data: np.ndarray, starts: np.ndarray, min_mapq: int, keys: np.ndarray, tally: np.ndarray) -> int:
    """Add whole records to `keys` and `tally`. Returns the bytes used, or -1 at a malformed record."""
    at = 0
    chroms = len(starts) - 1
    while at + FIXED_BYTES <= len(data):
        stop = at + 4 + _int32(data, at)
        if not FIXED_BYTES <= stop - at <= LARGEST_RECORD:
            return -1
        if stop > len(data):
            break
        chrom, left, mapq = _int32(data, at + 4), _int32(data, at + 8), _uint8(data, at + 13)
        operations, flag, bases = _uint16(data, at + 16), _uint16(data, at + 18), _int32(data, at + 20)
        mate_chrom, mate_left, template = _int32(data, at + 24), _int32(data, at + 28), _int32(data, at + 32)
        cigar = at + FIXED_BYTES + _uint8(data, at + 12)
        tags = cigar + 4 * operations + (bases + 1) // 2 + bases
        if bases < 0 or tags > stop or cigar == at + FIXED_BYTES or _uint8(data, cigar - 1) != 0:
            return -1
        if min(chrom, mate_chrom, left, mate_left) < -1 or max(chrom, mate_chrom) >= chroms:
            return -1
        if tags < stop and not _tags_fit(data, tags, stop):
            return -1

        # A CIGAR too long for its field leaves a stand-in of the same spans, so the CG tag is not needed.
        span = read_bases = 0
        for index in range(operations):
            word = _int32(data, cigar + 4 * index) & 0xFFFFFFFF
            operation, size = word & 15, word >> 4
            if operation > LAST_OPERATION:
                return -1
            span += size * (CONSUMES_REFERENCE >> operation & 1)
            read_bases += size * (CONSUMES_READ >> operation & 1)
        fate = UNMAPPED if chrom < 0 or left < 0 else _fate_by_flag(flag)
        if fate != UNMAPPED and bases > 0 and operations > 0 and read_bases != bases:
            return -1

        if fate == KEPT and mapq < min_mapq:
            fate = LOW_MAPQ
        if fate == KEPT:
            kind = REVERSE if flag & FLAG_REVERSE else FORWARD
            proper = flag & (FLAG_PAIRED | FLAG_PROPER | FLAG_MATE_UNMAPPED) == FLAG_PAIRED | FLAG_PROPER
            if proper and mate_chrom == chrom and mate_left >= 0 and template != 0:
                kind, left, span = PAIR, min(left, mate_left), abs(template)
            span = min(max(span, 1), starts[chrom + 1] - starts[chrom] - left)
            if span > 0:
                position = starts[chrom] + left + (span - 1) * (kind == REVERSE)
                key = position << POSITION_SHIFT | kind << KIND_SHIFT | min(span, LONGEST_SPAN) << SPAN_SHIFT
                keys[tally[KEPT]] = key | ((kind == PAIR) & (flag & FLAG_REVERSE != 0))
            else:
                fate = OFF_CHROMOSOME
        tally[fate] += 1
        at = stop
    return at
