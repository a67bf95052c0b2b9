"""A sequencing library as a Poisson process: background, plus a learnt shape of 5' ends at each site."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from jointchip.data.fragments import Fragments
from jointchip.data.gc import GcContent
from jointchip.reads.fragment_length import USUAL_LENGTH, estimate_fragment_length
from jointchip.reads.gc_bias import first_bins, learn_gc_bias
from jointchip.reads.molecules import without_copies
from jointchip.sites.coupled import kernels
from jointchip.sites.coupled.background import coverage, smooth_level
from jointchip.sites.coupled.evidence import AMOUNTS, Evidence, grid_taps
from jointchip.sites.coupled.genome import MARGIN, PIECE, Genome
from jointchip.sites.coupled.strands import Peaks, no_shift, one_strand

Strands = tuple[np.ndarray, np.ndarray]  # sorted fragment centres, from the start of a piece's margin

_RATIOS = 2 ** np.arange(-2, 24, 0.25)  # tabulated values of a site's amount over the background rate
_REACH = 4.5  # of a shape, in its standard deviations
_NARROWEST, _WIDEST = 4, 300  # standard deviations of a shape
_LEAST_SHIFT = 0.25  # of those; peaks with less are hot spots unless a control says not, and set no shape
_PRIOR_SITES = 5  # the present shape counts as this many sites when a new one is learnt
_SITE_READS = 30  # a site with more counts as if it had this many, so that no pile sets the shape
FAR_ABOVE = 4  # times the usual background; piles and organelles beyond it say nothing of the rest
_PRIOR_READS = 10  # that hold the level in place where boxes are few
_SURVEYED = 200_000
_PILE_REACH = 256  # bases each way, at least, in which a pile of reads may explain a peak
SHAPE_SHOWS = 5  # log likelihood ratio; a weaker peak has too few reads for their places and strands to tell


class Weighed(NamedTuple):
    evidence: Evidence
    amount: np.ndarray  # each site's fragments
    raised: np.ndarray  # the factor by which stronger neighbours raise its background
    piles: np.ndarray  # log Bayes factors against a site: of a peak on one strand, and of one without a shift


class Reads:
    """Any library's fragments along the genome, and their background."""

    def __init__(self, fragments: Fragments, genome: Genome, bits: int, gc: GcContent | None = None) -> None:
        self.fragments, self.genome, self.bits = without_copies(fragments), genome, bits
        self._with_copies = fragments, genome.parts(fragments.chroms, fragments.offsets)
        self.parts = genome.parts(fragments.chroms, self.fragments.offsets)
        self.paired = bool(fragments.paired[:: 1 + len(fragments.paired) // _SURVEYED].mean() > 0.5)
        self.counts = np.zeros((genome.size >> bits) + 1, np.float32)
        kernels.count_bins(self.fragments.position, self.parts, bits, self.counts)
        self.covered = coverage(self.counts)
        self.level = self.counts  # without the GC bias; until `set_background`
        self.fragment_length = self._first_length()
        self._gc_bias = gc and learn_gc_bias(self.fragments, gc, self.fragment_length)
        self._gc_bins = gc and first_bins(gc, genome.names)
        self.bias = self._bias((2 * np.arange(len(self.counts)) + 1) << (bits - 1), 1 << (bits - 1))

    def _first_length(self) -> int:
        """A control has no peaks whose strands would tell."""
        return estimate_fragment_length(self.fragments) if self.paired else USUAL_LENGTH

    def _bias(self, position: np.ndarray, reach: int) -> np.ndarray:
        """The mean factor that GC content gives the background within `reach` of each position."""
        if not (self._gc_bias and self._gc_bins):
            return np.ones(len(position), np.float32)
        chrom, (first, bins) = self.genome.holding(position), self._gc_bins
        own = position - self.genome.starts[chrom]
        return self._gc_bias.mean_within(first[chrom], bins[chrom], own - reach, own + reach)

    def set_background(self, guide: np.ndarray | None = None) -> None:
        self.level = smooth_level(self.counts, self.covered, self.bias, guide)

    def boxes(self, strands: Strands, origin: int, sites: np.ndarray, reach: int) -> np.ndarray:
        """The fragments within `reach` of each site, and the number that the background gives."""
        return np.array(
            [count_near(strands, sites, reach), self.rate(origin + sites, reach) * (2 * reach + 1)]
        )

    def bins(self, position: np.ndarray) -> np.ndarray:
        return np.clip(position >> self.bits, 0, len(self.level) - 1)

    def rate(self, position: np.ndarray, reach: int) -> np.ndarray:
        """Background fragments a base, within `reach` of each position; 0 where the library has no coverage."""
        bins = self.bins(position)
        return (
            self.level[bins].astype(float)
            * self.covered[bins]
            * self._bias(position, reach)
            / (1 << self.bits)
        )

    def strands(self, origin: int, shift: int, copies: bool = False) -> Strands:
        """One piece and its margins. Pairs have no strand, and are all in the first."""
        fragments, parts = self._with_copies if copies else (self.fragments, self.parts)
        ends, position = np.array([origin, origin + PIECE + 2 * MARGIN]), fragments.position
        first, last = self.genome.holding(ends)
        parts = parts[first : last + 1] - [0, 0, origin]
        for side, row in enumerate((parts[0], parts[-1])):
            row[side] = kernels.first_from(position, row[0], row[1], ends[side] - origin - row[2])
        sizes = parts[:, 1] - parts[:, 0]
        if self.paired:
            rows = np.repeat(parts[:, 1] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
            inwards = np.where(fragments.reverse[rows], -shift, shift)
            middle = position[rows] + np.where(fragments.paired[rows], fragments.span[rows] // 2, inwards)
            return np.sort(middle + np.repeat(parts[:, 2], sizes)), np.empty(0, np.int64)
        forward, back = np.empty((2, sizes.sum() + 1), np.int64)
        forwards = kernels.split_strands(position, fragments.reverse, parts, shift, forward, back)
        return forward[:forwards], back[: sizes.sum() - forwards]


def _spans(at: np.ndarray, sites: np.ndarray, reach: int) -> np.ndarray:
    spans = np.empty((2, len(sites)), np.int64)
    kernels.find_spans(at, sites, reach, spans)
    return spans


def _strand_spans(strands: Strands, sites: np.ndarray, reach: int) -> np.ndarray:
    """Into the two strands laid end to end."""
    return np.array([_spans(strands[0], sites, reach), _spans(strands[1], sites, reach) + len(strands[0])])


def count_near(strands: Strands, sites: np.ndarray, reach: int) -> np.ndarray:
    return np.sum([np.diff(_spans(at, sites, reach), axis=0)[0] for at in strands], 0)


class Library(Reads):
    """A ChIP library. `shape` is the density of forward centres about a site; reverse ones mirror it."""

    def __init__(self, fragments: Fragments, genome: Genome, bits: int, gc: GcContent | None = None) -> None:
        super().__init__(fragments, genome, bits, gc)
        self._assume(self.fragment_length)

    def _first_length(self) -> int:
        return estimate_fragment_length(self.fragments)

    def _assume(self, fragment_length: int) -> None:
        self.fragment_length, self.shift = fragment_length, fragment_length // 2
        # If a site may lie anywhere in a fragment, its centre is about a quarter of its length away.
        self.width = float(np.clip(self.fragment_length / 4, _NARROWEST, _WIDEST))
        offset = np.arange(-int(_REACH * self.width), int(_REACH * self.width) + 1)
        self.shape = np.exp(-((offset / self.width) ** 2) / 2)
        self.shape /= self.shape.sum()

    def set_background(self, guide: np.ndarray | None = None) -> None:
        super().set_background(guide)
        self.controlled = guide is not None
        spaced = np.arange(0, self.genome.size, 1 + self.genome.size // _SURVEYED)
        rates = self.rate(spaced, 0)
        self.usual_rate = float(np.median(rates[rates > 0])) if rates.any() else 1 / self.genome.size
        self.unit = float(np.sqrt(1 + 4 * self.width * self.usual_rate))

    def rescale(self, count: np.ndarray, due: np.ndarray, weight: np.ndarray) -> float:
        """Takes the reads of weak sites out of the level, given boxes and the chance that each holds no site."""
        count = np.minimum(count, FAR_ABOVE * (due + 1))
        scale = float((weight @ count + _PRIOR_READS) / (weight @ due + _PRIOR_READS))
        self.level *= scale
        self.usual_rate *= scale
        return scale

    @property
    def extent(self) -> int:
        """Bases each way that hold nearly all of a site's fragment centres."""
        return round(2.5 * self.width)

    def information(self, amount: float) -> float:
        """The log likelihood ratio to expect at a site of this amount."""
        extra = amount * self.unit * self.shape
        return float(np.sum((extra + self.usual_rate) * np.log1p(extra / self.usual_rate) - extra))

    def score_moments(self) -> np.ndarray:
        """The mean and variance of the search's score at a site of each amount."""
        gain = np.log1p(self._sought * self.shape / self.usual_rate)
        rate = self.usual_rate + np.outer(AMOUNTS * self.unit, self.shape)
        return np.array([rate @ gain - self._sought, rate @ gain**2])

    def prepare(self, amount: float, bits: int) -> None:
        """Tabulates the search for sites of this amount."""
        self._sought, self._grid_bits = amount * self.unit, bits
        table = np.log1p(_RATIOS[:, None] * self.shape).astype(np.float32)
        self._tables = np.ascontiguousarray(table[:, ::-1]), table
        self._taps = [grid_taps(table, bits) for table in self._tables]

    @staticmethod
    def _rows(ratio: np.ndarray) -> np.ndarray:
        steps = np.log2(np.maximum(ratio / _RATIOS[0], 1)) * 4
        return np.minimum(steps + 0.5, len(_RATIOS) - 1).astype(np.int64)

    def load(self, origin: int) -> Strands:
        return self.strands(origin, self.shift)

    def scan(self, strands: Strands, origin: int, score: np.ndarray) -> None:
        by_bin = score.reshape(-1, 1 << (self.bits - self._grid_bits))
        bins = self.bins(origin + (np.arange(len(by_bin)) << self.bits))
        rows = self._rows(self._sought * (1 << self.bits) / (self.level[bins] * self.bias[bins]))
        by_bin -= np.float32(self._sought) * self.covered[bins, None]
        for at, taps in zip(strands, self._taps, strict=True):
            row = rows.take(at >> self.bits, mode="clip")
            kernels.spread(at, np.ones(len(at), np.float32), row, taps, self._grid_bits, score)

    def _height(self, strands: Strands, origin: int, sites: np.ndarray) -> np.ndarray:
        """The amount of the shape that rises above a flat level. Copies count: they measure strong sites."""
        share = len(self.fragments.position) / len(self._with_copies[0].position)
        contrast = self.shape - self.shape.mean()
        table = (contrast / (contrast @ contrast) * share / self.unit).astype(np.float32)
        height, row = np.zeros((len(sites), 1), np.float32), np.zeros_like(sites)
        every = self.strands(origin, self.shift, copies=True) if share < 1 else strands
        for at, weights in zip(every, (table[::-1].copy(), table), strict=True):
            kernels.add_profiles(at, np.ones(len(at), np.float32), weights[None], sites, row, height)
        return height[:, 0]

    def weigh(
        self, strands: Strands, origin: int, sites: np.ndarray, order: np.ndarray, rate: np.ndarray, box: int
    ) -> Weighed:
        """Over a background of `rate`, each site on what those earlier in `order` leave unexplained."""
        at, spans = np.concatenate(strands), _strand_spans(strands, sites, len(self.shape) // 2)
        ratios, fitted = np.zeros((len(sites), len(AMOUNTS))), np.zeros((3, len(sites)))
        shapes, order = np.array([self.shape, self.shape[::-1]]), order[rate[order] > 0]
        kernels.weigh_reads(
            at,
            spans,
            shapes,
            sites,
            order,
            rate,
            AMOUNTS * self.unit,
            ratios,
            box,
            fitted,
        )
        height = np.where(rate > 0, self._height(strands, origin, sites), np.nan)
        evidence = Evidence.from_logs(ratios, np.full(len(sites), -np.inf), height)
        piles = np.zeros((2, len(sites)))
        if not self.paired:
            rows = np.flatnonzero(evidence.highest > SHAPE_SHOWS)
            peaks = Peaks(sites[rows], fitted[0, rows], (rate + fitted[2])[rows], evidence.highest[rows])
            crowded = peaks._replace(rate=(rate * np.exp(fitted[1]))[rows])
            lone = one_strand(at, spans.take(rows, axis=2), shapes, crowded)
            half = max(self.extent + abs(self.shift), _PILE_REACH)
            spans = _strand_spans(strands, peaks.position, half + abs(self.shift))
            piles[:, rows] = lone, no_shift(at, spans, shapes, self.shift, half, peaks, lone)
        return Weighed(evidence, fitted[0], np.exp(fitted[1]), piles)

    def profiles(self, strands: Strands, sites: np.ndarray, ratio: np.ndarray, out: np.ndarray) -> None:
        """Adds the log likelihood of each base near sites whose amount over the background rate is `ratio`."""
        for at, table in zip(strands, self._tables, strict=True):
            kernels.add_profiles(at, np.ones(len(at), np.float32), table, sites, self._rows(ratio), out)

    def _pile(self, sites: np.ndarray, room: np.ndarray, reach: int) -> np.ndarray:
        """Reads in excess of the background, by their offset from sites that lie in one piece."""
        origin, rate = sites[0] // PIECE * PIECE - MARGIN, self.rate(sites, reach)
        strands, sites, room = self.load(origin), sites - origin, np.minimum(room, reach)
        weights = _SITE_READS / np.maximum(count_near(strands, sites, reach), _SITE_READS)
        offsets = np.arange(-reach, reach + 1)
        due = (weights * rate) @ ((offsets >= -room[0, :, None]) & (offsets <= room[1, :, None]))
        pile = -(due + due[::-1]) / 2
        for sign, at in zip((1, -1), strands, strict=True):
            low, high = at.searchsorted([sites - room[0], sites + room[1] + 1])
            site = np.repeat(np.arange(len(sites)), high - low)
            offset = at[(high - np.cumsum(high - low))[site] + np.arange(len(site))] - sites[site]
            pile += np.bincount(reach + sign * offset, weights[site], len(pile))
        return pile

    def learn_shape(self, sites: np.ndarray, room: np.ndarray) -> None:
        """From the reads around clear sites, as far as the `room` that their neighbours leave."""
        reach, piece = int(1.5 * _REACH * self.width), sites // PIECE
        pile = np.sum(
            [self._pile(sites[piece == p], room[:, piece == p], reach) for p in np.unique(piece)], 0
        )
        if self.paired:
            pile = (pile + pile[::-1]) / 2
        offset, own = np.arange(-reach, reach + 1), np.arange(len(self.shape)) - len(self.shape) // 2
        # Noise in the pile has no shape to give, so a library without signal keeps the present one.
        noise = np.sqrt(len(sites) * self.usual_rate * len(pile))
        pile = np.maximum(gaussian_filter1d(pile, self.width / 5), 0)
        pile += (_PRIOR_SITES * _SITE_READS + 3 * noise) * np.interp(offset, own, self.shape, 0, 0)
        low, middle, high = np.interp([0.16, 0.5, 0.84], np.cumsum(pile) / pile.sum(), offset + 0.5)
        self.width, move = float(np.clip((high - low) / 2, _NARROWEST, _WIDEST)), round(middle)
        if not self.paired:
            self.shift -= move
            self.fragment_length = max(2 * self.shift + 1, 1)
        own = np.arange(-int(_REACH * self.width), int(_REACH * self.width) + 1)
        self.shape = np.interp(own + move, offset, pile, 0, 0)
        self.shape /= self.shape.sum()
        if not (self.paired or self.controlled) and self.shift < _LEAST_SHIFT * self.width:
            self._assume(USUAL_LENGTH)

    def summary(self) -> dict[str, float]:
        return {
            "fragments": len(self.fragments.position),
            "fragment_length": self.fragment_length,
            "peak_sd": self.width,
            "background_per_kb": 1000 * self.usual_rate,
        }
