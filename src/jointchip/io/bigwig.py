"""Writes bigWig (Kent et al. 2010, supplementary tables) from whole arrays.

pybigtools and pyBigWig handle one interval at a time, which takes several times as long as reading the BAM,
and pybigtools returns as usual after a failed write.
"""

import struct
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import deflate
import numpy as np

from jointchip.data.track import Runs, Track

Bounds = tuple[int, int, int, int]  # first chromosome and base, last chromosome and end
Block = tuple[Bounds, bytearray]

_MAGIC, _NAME_TREE_MAGIC, _INDEX_MAGIC = 0x888FFC26, 0x78CA8C91, 0x2468ACE0
_HEADER, _ZOOM_HEADER = struct.Struct("<IHHQQQHHQQIQ"), struct.Struct("<IIQQ")
_TOTALS, _SECTION, _NODE = struct.Struct("<Qdddd"), struct.Struct("<IIIIIBBH"), struct.Struct("<?xH")
_VERSION, _BEDGRAPH_SECTION = 4, 1
_RUN = np.dtype([("start", "<u4"), ("end", "<u4"), ("value", "<f4")])
_SUMMARY = np.dtype(
    [(name, "<u4") for name in ("chrom", "start", "end", "bases")]
    + [(name, "<f4") for name in ("least", "most", "sum", "squares")]
)
_BLOCK_ITEMS, _BRANCHES = 1024, 256  # as UCSC's tools have them
_ZOOMS = [4096 * 4**level for level in range(6)]  # bases a summary; closer views read the runs themselves
_EFFORT = 1  # of compression; more is much slower and saves little


def _summarise(parts: Mapping[str, np.ndarray], width: int) -> dict[str, np.ndarray]:
    """Joins the parts that start in the same window."""
    first = np.flatnonzero(np.diff(parts["start"] // width, prepend=-1))
    ways: dict[str, np.ufunc] = {
        "start": np.minimum,
        "end": np.maximum,
        "least": np.minimum,
        "most": np.maximum,
    }
    return {name: ways.get(name, np.add).reduceat(column, first) for name, column in parts.items()}


def _cut_at_windows(runs: Runs, width: int) -> dict[str, np.ndarray]:
    starts, ends, values = runs
    edges = np.arange(0, ends[-1], width)
    run = np.searchsorted(ends, edges, side="right")
    inside = starts[run] < edges
    run, edges = run[inside], edges[inside]
    starts, ends = np.insert(starts, run + 1, edges), np.insert(ends, run, edges)
    values, bases = np.insert(values, run, values[run]), ends - starts
    total = np.multiply(values, bases, dtype=float)
    extremes = {"least": values, "most": values}
    return {"start": starts, "end": ends, "bases": bases, **extremes, "sum": total, "squares": total * values}


def _blocks(chrom: int, records: np.ndarray) -> list[Block]:
    blocks = []
    for first in range(0, len(records), _BLOCK_ITEMS):
        part = records[first : first + _BLOCK_ITEMS]
        start, end = int(part["start"][0]), int(part["end"][-1])
        head = _SECTION.pack(chrom, start, end, 0, 0, _BEDGRAPH_SECTION, 0, len(part))
        content = (head if records.dtype == _RUN else b"") + part.data
        blocks.append(((chrom, start, chrom, end), deflate.zlib_compress(content, _EFFORT)))
    return blocks


def _encode(chrom: int, runs: Runs) -> tuple[list[list[Block]], dict[str, np.ndarray]]:
    """The blocks of the runs and of each zoom level, and the coarsest summaries."""
    levels = [_blocks(chrom, np.asarray(np.rec.fromarrays(list(runs), dtype=_RUN)))]
    parts = _cut_at_windows(runs, _ZOOMS[0])
    for width in _ZOOMS:
        parts = _summarise(parts, width)
        records = np.full(len(parts["start"]), chrom, _SUMMARY)
        for name, column in parts.items():
            records[name] = column
        levels.append(_blocks(chrom, records))
    return levels, parts


def _write_tree(
    file: BinaryIO, items: list[tuple[bytes, bytes]], join: Callable[[bytes, bytes], bytes]
) -> None:
    """A tree of (key, value), root first. `join` makes a node's key from its first and its last."""
    levels = [[key for key, _ in items]]
    while len(keys := levels[0]) > _BRANCHES:
        nodes = (keys[at : at + _BRANCHES] for at in range(0, len(keys), _BRANCHES))
        levels.insert(0, [join(node[0], node[-1]) for node in nodes])
    key_size, value_size = map(len, items[0])
    for keys in levels:
        is_leaf, firsts = keys is levels[-1], range(0, len(keys), _BRANCHES)
        if is_leaf:
            values = [value for _, value in items]
        else:
            below = file.tell() + len(firsts) * _NODE.size + len(keys) * (key_size + 8)
            child_size = _NODE.size + _BRANCHES * (key_size + (value_size if keys is levels[-2] else 8))
            values = [struct.pack("<Q", below + child * child_size) for child in range(len(keys))]
        entries = [key + value for key, value in zip(keys, values, strict=True)]
        for first in firsts:
            node = entries[first : first + _BRANCHES]
            file.write(_NODE.pack(is_leaf, len(node)) + b"".join(node))


def _write_names(file: BinaryIO, lengths: Mapping[str, int]) -> None:
    size = max(len(name.encode()) for name in lengths)
    items = [
        (name.encode().ljust(size, b"\0"), struct.pack("<II", chrom, length))
        for chrom, (name, length) in enumerate(lengths.items())
    ]
    file.write(struct.pack("<IIIIQQ", _NAME_TREE_MAGIC, min(_BRANCHES, len(items)), size, 8, len(items), 0))
    _write_tree(file, items, lambda first, _: first)


def _write_level(file: BinaryIO, count: bytes, blocks: list[Block]) -> tuple[int, int]:
    """Where the data and their index begin."""
    data_at, items = file.tell(), []
    file.write(count)
    for bounds, content in blocks:
        items.append((struct.pack("<4I", *bounds), struct.pack("<QQ", file.tell(), len(content))))
        file.write(content)
    index_at, whole = file.tell(), (*blocks[0][0][:2], *blocks[-1][0][2:])
    file.write(struct.pack("<IIQ4IQII", _INDEX_MAGIC, _BRANCHES, len(items), *whole, index_at, 1, 0))
    _write_tree(file, items, lambda first, last: first[:8] + last[8:])
    return data_at, index_at


def _summaries_in(blocks: list[Block]) -> int:
    """Only a chromosome's last block can be short."""
    last = {bounds[0]: content for bounds, content in blocks}.values()
    held = sum(len(deflate.zlib_decompress(content, _BLOCK_ITEMS * _SUMMARY.itemsize)) for content in last)
    return (len(blocks) - len(last)) * _BLOCK_ITEMS + held // _SUMMARY.itemsize


def write_bigwig(track: Track, path: str | Path, threads: int = 1) -> None:
    lengths = dict(sorted(track.lengths.items()))

    def encode(chrom: int, name: str) -> tuple[list[list[Block]], dict[str, np.ndarray]] | None:
        runs = track.runs_on(name)
        return _encode(chrom, runs) if runs and len(runs[0]) else None

    with ThreadPoolExecutor(threads) as pool:
        encoded = list(filter(None, pool.map(encode, range(len(lengths)), lengths)))
    # Readers refuse a bigWig without any value.
    encoded = encoded or [_encode(0, (np.array([0]), np.array([1]), np.zeros(1)))]
    runs, *zooms = ([block for levels, _ in encoded for block in levels[k]] for k in range(1 + len(_ZOOMS)))
    bases, least, most, total, squares = (
        np.concatenate([parts[name] for _, parts in encoded])
        for name in ("bases", "least", "most", "sum", "squares")
    )
    totals_at = _HEADER.size + len(_ZOOMS) * _ZOOM_HEADER.size
    with Path(path).open("wb") as file:
        file.seek(totals_at)
        file.write(_TOTALS.pack(int(bases.sum()), least.min(), most.max(), total.sum(), squares.sum()))
        names_at = file.tell()
        _write_names(file, lengths)
        places = _write_level(file, struct.pack("<Q", len(runs)), runs)
        zoom_headers = [
            _ZOOM_HEADER.pack(width, 0, *_write_level(file, struct.pack("<I", _summaries_in(blocks)), blocks))
            for width, blocks in zip(_ZOOMS, zooms, strict=True)
        ]
        file.write(struct.pack("<I", _MAGIC))
        file.seek(0)  # last, so that a file cut short is no bigWig
        largest = _BLOCK_ITEMS * _SUMMARY.itemsize
        file.write(
            _HEADER.pack(_MAGIC, _VERSION, len(_ZOOMS), names_at, *places, 0, 0, 0, totals_at, largest, 0)
        )
        file.writelines(zoom_headers)
