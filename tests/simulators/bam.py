"""Write simulated reads as a coordinate-sorted BAM file, fast enough for tens of millions of them."""

import struct
from pathlib import Path
from typing import BinaryIO

import deflate
import numpy as np
from numpy.typing import ArrayLike

from jointchip.io import bgzf

BLOCK_CONTENT = 0xFF00
MAPQ = 60
COMPRESSION_LEVEL = 4  # nearly the size of the usual level 6, in less time
RECORDS_AT_ONCE = 200_000  # bounds memory
NAME_DIGITS = 10
LEFT_MATE, RIGHT_MATE = 0x23, 0x13  # properly paired, facing each other
# Phred scores to draw from: most are high, with a tail of poor ones.
QUALITIES = np.clip(40 - np.floor(-3.2 * np.log((np.arange(256) + 0.5) / 256)), 2, 40).astype(np.uint8)
BASE_PAIRS = np.array([16 * a + b for a in (1, 2, 4, 8) for b in (1, 2, 4, 8)], dtype=np.uint8)


def write_bam(
    path: str | Path,
    chromosomes: dict[str, int],
    chrom_index: ArrayLike,
    start: ArrayLike,
    reverse: ArrayLike,
    *,
    read_length: int = 36,
    template_length: ArrayLike | None = None,
    sequences: bool = False,
    seed: int = 0,
) -> None:
    """One read at each leftmost base `start` or, given `template_length`, one proper pair.

    For a pair, `reverse` is the first mate's strand. `sequences` adds random bases and qualities.
    """
    chrom_index, start, reverse = np.broadcast_arrays(chrom_index, start, reverse)
    columns = _columns(chrom_index, start, reverse, read_length, template_length)
    order = np.argsort((columns["chrom"].astype(np.int64) << 32) | columns["start"], kind="stable")
    bases = read_length if sequences else 0
    layout = _layout(bases)
    random = np.random.default_rng(seed)
    with Path(path).open("wb") as file:
        _write_blocks(file, memoryview(_header(chromosomes)), BLOCK_CONTENT)
        for first in range(0, len(order), RECORDS_AT_ONCE):
            rows = order[first : first + RECORDS_AT_ONCE]
            records = np.zeros(len(rows), layout)
            records["size"], records["name_size"] = layout.itemsize - 4, NAME_DIGITS + 1
            records["mapq"], records["operations"], records["bases"] = MAPQ, 1, bases
            records["mate_chrom"] = records["mate_start"] = -1
            for field, values in columns.items():
                if field != "name":
                    records[field] = values[rows]
            records["name"] = columns["name"][rows, None] // 10 ** np.arange(NAME_DIGITS)[::-1] % 10 + ord(
                "0"
            )
            records["cigar"] = read_length << 4
            records["bin"] = _index_bin(records["start"], records["start"] + read_length - 1)
            for field, choices in (("sequence", BASE_PAIRS), ("quality", QUALITIES)):
                records[field] = choices[random.integers(len(choices), size=records[field].shape, dtype="u1")]
            whole_records = BLOCK_CONTENT // layout.itemsize * layout.itemsize
            _write_blocks(file, records.view(np.uint8).data, whole_records or BLOCK_CONTENT)
        file.write(bgzf.END_OF_FILE)


def _columns(
    chrom: np.ndarray,
    start: np.ndarray,
    reverse: np.ndarray,
    read_length: int,
    template_length: ArrayLike | None,
) -> dict[str, np.ndarray]:
    """The fields that differ between records."""
    chrom, start = chrom.astype(np.int32), start.astype(np.int32)
    name = np.arange(len(start), dtype=np.int32)
    if template_length is None:
        return {"chrom": chrom, "start": start, "name": name, "flag": reverse.astype(np.uint16) * 0x10}
    length = np.broadcast_to(template_length, start.shape).astype(np.int32)
    right = start + np.maximum(length - read_length, 0)
    left_number = np.where(reverse, 0x80, 0x40)
    return {
        "chrom": np.tile(chrom, 2),
        "start": np.concatenate([start, right]),
        "name": np.tile(name, 2),
        "flag": np.concatenate([LEFT_MATE | left_number, RIGHT_MATE | (left_number ^ 0xC0)]),
        "mate_chrom": np.tile(chrom, 2),
        "mate_start": np.concatenate([right, start]),
        "template": np.concatenate([length, -length]),
    }


def _layout(bases: int) -> np.dtype:
    return np.dtype(
        [
            ("size", "<i4"),
            ("chrom", "<i4"),
            ("start", "<i4"),
            ("name_size", "u1"),
            ("mapq", "u1"),
            ("bin", "<u2"),
            ("operations", "<u2"),
            ("flag", "<u2"),
            ("bases", "<i4"),
            ("mate_chrom", "<i4"),
            ("mate_start", "<i4"),
            ("template", "<i4"),
            ("name", "u1", (NAME_DIGITS,)),
            ("name_end", "u1"),
            ("cigar", "<u4"),
            ("sequence", "u1", ((bases + 1) // 2,)),
            ("quality", "u1", (bases,)),
        ]
    )


def _header(chromosomes: dict[str, int]) -> bytes:
    lines = [f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in chromosomes.items()]
    text = "".join(["@HD\tVN:1.6\tSO:coordinate\n", *lines]).encode()
    parts = [b"BAM\1", struct.pack("<I", len(text)), text, struct.pack("<I", len(chromosomes))]
    for name, length in chromosomes.items():
        ended = name.encode() + b"\0"
        parts += [struct.pack("<I", len(ended)), ended, struct.pack("<I", length)]
    return b"".join(parts)


def _index_bin(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The smallest bin of a BAI index that holds both bases."""
    bins = np.zeros_like(first)
    for level in range(1, 6):
        shift = 29 - 3 * level
        bins = np.where(first >> shift == last >> shift, (8**level - 1) // 7 + (first >> shift), bins)
    return bins


def compress(content: bytes | memoryview, level: int) -> bytes:
    """One block."""
    body = deflate.deflate_compress(content, level)
    last_byte = struct.pack("<H", len(bgzf.BLOCK_START) + len(body) + 9)
    return b"".join([bgzf.BLOCK_START, last_byte, body, bgzf.TAIL.pack(deflate.crc32(content), len(content))])


def _write_blocks(file: BinaryIO, content: memoryview, step: int) -> None:
    for first in range(0, len(content), step):
        file.write(compress(content[first : first + step], COMPRESSION_LEVEL))
