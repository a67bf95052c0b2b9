"""What a library would count without any mark: depth × GC curve × copy number (docs/libraries.md)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jointchip.chromosomes import match
from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.reads.bins import Bins, bins_of
from jointchip.reads.copy_number import stepped_level, usual_level
from jointchip.reads.gc_bias import GcBias, learn_gc_bias
from jointchip.reads.molecules import without_copies

_LEAST_BITS, _MOST_BINS = 10, 1_000_000
_SHORTEST_GAIN = 30_000  # bases
_FIRST_GAIN = 250_000  # for a first pass, which finds the stretches of signal
_DOMAINS_IN_GAIN = 10  # a gain is this many times longer than most of the library's own stretches of signal
_FEW_RISES = 20  # rises of no length are added, so that a few amplicons alone do not pass for domains
_LONGEST_DOMAIN = 1_000_000  # a longer rise is a gain, whatever the mark or the control
_CONTROL_READS = 60  # in a stretch, for a control to show that it is gained


@dataclass(frozen=True)
class Background:
    bins: Bins
    rate: np.ndarray  # fragments in each bin at neutral GC; 0 where the library has no coverage
    bias: GcBias | None
    span: float  # of a fragment, on average: one that reaches into a region is counted there

    def expected(self, chroms: Iterable[str], starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
        """The count of `count_in_regions` without any mark; NaN where the library has no coverage at all."""
        names, which = np.unique(np.array(list(chroms), dtype=str), return_inverse=True)
        chrom = match(names.tolist(), self.bins.chroms)[which]
        reach = round((self.span - 1) / 2)
        count = self.centres(chrom, np.array(starts, np.int64) - reach, np.array(ends, np.int64) + reach)
        return np.where(count > 0, count, np.nan)

    def centres(self, chrom: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The fragments centred in each stretch; 0 without coverage. `chrom` indexes the library's, or is -1."""
        count = self.bins.sums(self.rate, np.maximum(chrom, 0), starts, ends) * (chrom >= 0)
        return count * self.bias.mean(self.bins.chroms, chrom, starts, ends) if self.bias else count


class _Binned(NamedTuple):
    counts: np.ndarray  # of molecules
    exposure: np.ndarray  # the bin's GC factor, times its share of a full bin; 0 without coverage
    covered: np.ndarray
    bias: GcBias | None


def _binned(molecules: Fragments, bins: Bins, gc: GcContent | None) -> _Binned:
    counts, width = bins.count(molecules), 1 << bins.bits
    covered = bins.covered(counts)
    chrom = np.repeat(np.arange(len(bins.chroms)), np.diff(bins.first))
    start = (np.arange(len(chrom)) - bins.first[chrom]) * width
    bases = np.minimum(bins.lengths[chrom] - start, width)
    exposure = (covered * bases / width).astype(np.float32)
    bias = learn_gc_bias(molecules, gc) if gc else None
    if bias:
        exposure *= bias.mean(bins.chroms, chrom, start, start + bases)
    return _Binned(counts, exposure, covered, bias)


def _shortest_gain(signal: np.ndarray, bits: int) -> int:
    """In bases. Among narrow peaks a plateau of 50 kb is an amplicon; among marked gene bodies it is a gene."""
    edges = np.flatnonzero(np.diff(signal, prepend=False, append=False))
    lengths = (edges[1::2] - edges[::2]) << bits
    usual = np.quantile(np.append(lengths, np.zeros(_FEW_RISES)), 0.75)
    return int(np.clip(_DOMAINS_IN_GAIN * usual, _SHORTEST_GAIN, _LONGEST_DOMAIN))


def _copy_number(controls: Sequence[Fragments], bins: Bins, gc: GcContent | None) -> tuple[np.ndarray, float]:
    """From the pooled controls, which are flat where they are too shallow to show a step; and their reads a base."""
    counts, due = np.zeros((2, bins.first[-1]), np.float32)
    for control in controls:
        own = _binned(without_copies(control), bins, gc)
        if own.counts.any():
            counts += own.counts
            due += own.exposure * np.float32(usual_level(own.counts, own.exposure))
    if not counts.any():
        return np.ones(len(counts), np.float32), 0
    level, _ = stepped_level(counts, due, bins.first, _SHORTEST_GAIN >> bins.bits)
    return level, float(np.mean(due, where=due > 0)) / (1 << bins.bits)


def measure_background(
    fragments: Fragments, controls: Sequence[Fragments] = (), gc: GcContent | None = None
) -> Background:
    bins = bins_of(fragments, _LEAST_BITS, _MOST_BINS)
    if not len(fragments.position):
        return Background(bins, np.zeros(bins.first[-1], np.float32), None, 1)
    molecules = without_copies(fragments)
    own = _binned(molecules, bins, gc)
    copies, control_depth = _copy_number(controls, bins, gc)
    depth = usual_level(own.counts, own.exposure * copies)
    due = own.exposure * copies * np.float32(depth)
    _, quiet = stepped_level(own.counts, due, bins.first, _FIRST_GAIN >> bins.bits)
    shortest = _shortest_gain(~quiet & own.covered, bins.bits)
    if control_depth * shortest > _CONTROL_READS:  # it would have shown any such gain
        shortest = _LONGEST_DOMAIN
    level, quiet = stepped_level(own.counts, due, bins.first, shortest >> bins.bits)
    if molecules is not fragments:  # the copies that were kept are counted too
        depth *= (bins.count(fragments) @ quiet + 1) / (own.counts @ quiet + 1)
    rate = own.covered * copies * level * np.float32(depth)
    return Background(bins, rate, own.bias, float(fragments.span.mean()))
