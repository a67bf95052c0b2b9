"""Reads and probes in windows of one size, a batch of chromosomes at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from jointchip.chromosomes import match
from jointchip.data.fragments import Fragments
from jointchip.data.probes import Probes
from jointchip.reads.fragment_length import centres, estimate_fragment_length

_BATCH = 2_000_000  # windows; small contigs share a batch, so that each costs next to nothing


@dataclass(frozen=True)
class Windows:
    """Whole chromosomes, laid end to end. The last window of each may be short."""

    size: int
    chroms: list[str]
    lengths: np.ndarray
    index: int  # of the first chromosome, in the genome

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each chromosome's windows begin, and their total."""
        return np.concatenate([[0], np.cumsum(-(-self.lengths // self.size))])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def starts(self, kept: np.ndarray) -> np.ndarray:
        """Which windows begin a run of `kept` ones. No run crosses into another chromosome."""
        follows = np.concatenate([[False], kept])
        follows[self.offsets] = False
        return kept & ~follows[:-1]

    def spans(self, first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The chromosome index, start and end of runs from window `first` to window `last`."""
        chrom = np.searchsorted(self.offsets, first, side="right") - 1
        end = np.minimum((last + 1 - self.offsets[chrom]) * self.size, self.lengths[chrom])
        return chrom, (first - self.offsets[chrom]) * self.size, end

    def holding(self, chrom: int, position: np.ndarray) -> np.ndarray:
        return self.offsets[chrom] + np.minimum(position, self.lengths[chrom] - 1) // self.size


def batches(chromosomes: dict[str, int], size: int) -> list[Windows]:
    """The genome in order, in batches that depend on nothing else."""
    names, lengths = list(chromosomes), np.array(list(chromosomes.values()), dtype=np.int64)
    group = (np.cumsum(lengths) - lengths) // (size * _BATCH)
    edges = [*np.unique(group, return_index=True)[1].tolist(), len(names)]
    return [Windows(size, names[a:b], lengths[a:b], a) for a, b in pairwise(edges)]


def _shared(windows: Windows, own_index: np.ndarray, offsets: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each chromosome on which a source has data: its index in the batch, and in the source."""
    for chrom, own in enumerate(own_index[windows.index : windows.index + len(windows.chroms)].tolist()):
        if own >= 0 and offsets[own + 1] > offsets[own]:
            yield chrom, own


class PooledReads:
    """Libraries whose fragments are summed, each in the window of its centre."""

    def __init__(self, libraries: Iterable[Fragments], chromosomes: dict[str, int]) -> None:
        self.libraries = [library for library in libraries if len(library.position)]
        self.fragment_lengths = [estimate_fragment_length(library) for library in self.libraries]
        self.total = sum(len(library.position) for library in self.libraries)
        self._own_index = [match(chromosomes, library.chroms) for library in self.libraries]

    def counts(self, windows: Windows) -> np.ndarray:
        held = [np.empty(0, np.int64)]
        for library, length, index in zip(
            self.libraries, self.fragment_lengths, self._own_index, strict=True
        ):
            for chrom, own in _shared(windows, index, library.offsets):
                held.append(windows.holding(chrom, centres(library, own, length)))
        return np.bincount(np.concatenate(held), minlength=len(windows)).astype(np.float32)


class PooledProbes:
    """Arrays that are averaged, each less its median. A probe counts once, in the window of its centre."""

    def __init__(self, arrays: Iterable[Probes], chromosomes: dict[str, int]) -> None:
        self.arrays = [array for array in arrays if len(array.value)]
        self._medians = [np.median(array.value) for array in self.arrays]
        self._own_index = [match(chromosomes, array.chroms) for array in self.arrays]

    def ratios(self, windows: Windows) -> np.ndarray:
        """The mean log2 ratio in each window; NaN where it has no probe."""
        total, probes = np.zeros((2, len(windows)), np.float32)
        for array, median, index in zip(self.arrays, self._medians, self._own_index, strict=True):
            for chrom, own in _shared(windows, index, array.offsets):
                part = array.on(own)
                held = windows.holding(chrom, array.start[part] + (array.end[part] - array.start[part]) // 2)
                np.add.at(total, held, array.value[part] - median)
                np.add.at(probes, held, np.float32(1))
        return np.divide(total, probes, out=np.full_like(total, np.nan), where=probes > 0)


def near(windows: Windows, marked: np.ndarray, reach: float) -> np.ndarray:
    """Which windows lie within `reach` bases of a marked one on the same chromosome."""
    at, steps = np.flatnonzero(marked), int(np.ceil(reach / windows.size))
    chrom = np.searchsorted(windows.offsets, at, side="right")
    start = np.maximum(at - steps, windows.offsets[chrom - 1])
    stop = np.minimum(at + steps + 1, windows.offsets[chrom])
    start[1:] = np.maximum(start[1:], stop[:-1])
    edges = np.concatenate([[0], np.column_stack([start, stop]).ravel(), [len(windows)]])
    return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
