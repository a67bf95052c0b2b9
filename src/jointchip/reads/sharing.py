"""Find libraries that hold the same molecules: lanes under two names, copies and subsets (docs/counting.md).

Independent libraries coincide in proportion to their coverage, so hardly at all where reads are sparse.
A molecule that was sequenced in both is shared wherever it lies.
"""

import logging
import zlib
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jointchip.chromosomes import canonical
from jointchip.data.fragments import Fragments
from jointchip.reads import linear
from jointchip.reads.duplicates import EXO_REACH, REACH

log = logging.getLogger(__name__)

SAMPLED = 40_000  # fragments of a library, about
FEWEST_BLOCKS = 8
# A molecule is one integer: the rank of its block of the genome, its shape, and its place in the block.
BLOCK_BITS, SHAPE_BITS, RANK_BITS = 13, 17, 32
SHAPE_SHIFT = BLOCK_BITS + 1  # a spare bit, so that a search around a place stays among its shape
RANK_SHIFT = SHAPE_SHIFT + SHAPE_BITS
LONE_SHARE, FEWEST_LONE = 0.1, 300  # of the molecules: those furthest from others are compared
HOT_SPOTS = 10  # times the local coverage: how far one end's sequence preference may raise coincidences
PAIR_MARGIN = 2  # for error in the measured preference
LEAST_SHARE = 0.05  # beyond chance; less is stray contamination
TOLERATED = 1 / 6  # of a library's molecules, found again in others: two lanes with 17% duplicates
CONTAINED = 0.1  # a subset lacks under this share of the molecules that another library would lack
LEAST_SURPRISE = 20  # −log of the chance of so many coincidences; allows for 100,000 pairs of libraries


class Sharing(NamedTuple):
    first: str
    second: str
    seen: float  # the share of the smaller library's lone molecules that the other has too
    expected: float  # the same by chance, from the other's coverage around them


class Molecules(NamedTuple):
    codes: np.ndarray  # sorted and distinct
    lone: np.ndarray  # those of them that are furthest from others


class Sample(NamedTuple):
    """A library on the blocks of the lowest ranks, which are the same for all libraries."""

    ends: Molecules  # 5' ends; two for a pair
    pairs: Molecules | None  # where both ends tell the molecule
    limit: int  # it covers all codes below this
    size: int  # the library's fragments
    novelty: float  # at least this share of further reads would fall on new places
    checksum: int | None  # of its stacks' places and heights, if it has stacks


def shared_molecules(libraries: Mapping[str, Fragments]) -> list[Sharing]:
    """The pairs of libraries that share far more molecules than chance explains. Each is loaded once.

    Pairs that would count only a few molecules twice are left out, with a warning.
    """
    samples = {name: _sample(libraries[name]) for name in libraries}
    found = []
    for first, second in combinations(samples, 2):
        if shares := _compare(*sorted((samples[first], samples[second]), key=lambda sample: sample.size)):
            found.append(Sharing(first, second, *shares))
    recounted = dict.fromkeys(samples, 0.0)
    for pair in found:
        for name in pair.first, pair.second:
            recounted[name] += (pair.seen - pair.expected) / (1 - pair.expected) if pair.seen < 1 else 1
    serious = [pair for pair in found if max(recounted[pair.first], recounted[pair.second]) >= TOLERATED]
    for first, second, seen, expected in sorted(set(found) - set(serious)):
        log.warning(
            "'%s' and '%s' share %.0f%% of their molecules, where chance explains %.2g%%. "
            "If they are runs of one library, give them one name.",
            *(first, second, 100 * seen, 100 * expected),
        )
    return serious


def _compare(small: Sample, large: Sample) -> tuple[float, float] | None:
    """The shares seen and expected, if chance does not explain them."""
    own, other = (small.pairs, large.pairs) if small.pairs and large.pairs else (small.ends, large.ends)
    lone = own.lone[: np.searchsorted(own.lone, large.limit)]
    if len(lone) < FEWEST_LONE:  # the other is so much deeper that its sample covers few of them
        lone = own.codes[: np.searchsorted(own.codes, large.limit)]
    if len(lone) == 0 or len(other.codes) == 0:
        return None
    shared = other.codes.take(np.searchsorted(other.codes, lone), mode="clip") == lone
    if (seen := float(shared.mean())) < LEAST_SHARE:
        return None
    expected = _by_coverage(other.codes, lone)
    preference = HOT_SPOTS if other is large.ends else _pair_preference(other.codes, lone[~shared])
    chance = 1 - (1 - expected) ** preference
    is_excess = seen - chance > LEAST_SHARE * (1 - chance) and _exceeds(seen, chance, len(lone))
    # In a crowded genome hot spots could explain any share, except that nothing at all is missing.
    missing = min(1 - expected, large.novelty)
    is_subset = 1 - seen < CONTAINED * missing and _exceeds(seen, 1 - missing, len(lone))
    is_copy = small.checksum is not None and small.checksum == large.checksum
    return (seen, expected) if is_excess or is_subset or is_copy else None


def _by_coverage(codes: np.ndarray, molecules: np.ndarray) -> float:
    """A molecule's matches when it is moved aside. ChIP-exo's coverage changes within a few bases."""
    in_place = _within(codes, molecules, 0)
    rates = [
        (_within(codes, molecules, reach) - in_place).mean() / (2 * reach) for reach in (EXO_REACH, REACH)
    ]
    return float(max(*rates, 1 / (2 * REACH * len(molecules))))  # no match is no proof of no chance


def _pair_preference(pairs: np.ndarray, unshared: np.ndarray) -> float:
    """Distinct molecules that share one end measure the hot spots, which act on both ends of a pair."""
    if len(unshared) == 0:
        return HOT_SPOTS
    preference = PAIR_MARGIN
    for end in (_places, _right_places):
        ends, own = np.sort(end(pairs)), end(unshared)
        preference *= _within(ends, own, 0).mean() / _by_coverage(ends, own)
    return max(HOT_SPOTS, float(preference))


def _right_places(pairs: np.ndarray) -> np.ndarray:
    return _places(pairs) + (pairs >> SHAPE_SHIFT & (1 << SHAPE_BITS) - 1)


def _places(codes: np.ndarray) -> np.ndarray:
    """The codes without their shapes."""
    return codes & ~((1 << SHAPE_BITS) - 1 << SHAPE_SHIFT)


def _within(codes: np.ndarray, around: np.ndarray, reach: int) -> np.ndarray:
    return np.searchsorted(codes, around + reach, side="right") - np.searchsorted(codes, around - reach)


def _exceeds(seen: float, chance: float, trials: int) -> bool:
    """Whether a share is surely above a binomial chance, by Chernoff's bound."""
    if seen <= chance:
        return False
    outcomes = (seen, chance), (1 - seen, 1 - chance)
    return bool(trials * sum(p * np.log(p / q) for p, q in outcomes if p > 0) > LEAST_SURPRISE)


def _sample(fragments: Fragments) -> Sample:
    rows, ranks, limit = _sampled_rows(fragments)
    place = fragments.position[rows] & (1 << BLOCK_BITS) - 1
    span, paired = fragments.span[rows].astype(np.int64), fragments.paired[rows]
    shape = np.where(paired, span + 1, fragments.reverse[rows])  # 0 and 1 are the strands of single reads
    blocks = ranks << RANK_SHIFT
    whole, heights = np.unique(blocks | shape << SHAPE_SHIFT | place, return_counts=True)

    right = place + span - 1
    right_ends = (blocks | 1 << SHAPE_SHIFT | right)[paired & (right < 1 << BLOCK_BITS)]
    ends = np.append(blocks | (shape * ~paired) << SHAPE_SHIFT | place, right_ends)
    by_pairs = 2 * paired.sum() > len(rows) and linear.FINDING not in str(fragments.stats.get("duplicates"))

    # Good and Turing: the share of reads that stand alone. Each dropped copy may have stood on one of them.
    size = len(fragments.position)
    dropped = int(fragments.stats.get("dropped_duplicate", 0)) / max(size, 1)
    novelty = (np.count_nonzero(heights == 1) / max(len(rows), 1) - dropped) / (1 + dropped)
    return Sample(
        _molecules(np.unique(ends, return_counts=True)[0]),
        _molecules(whole) if by_pairs else None,
        limit << RANK_SHIFT,
        size,
        novelty,
        zlib.crc32(np.append(whole, heights).data) if len(whole) < len(rows) else None,
    )


def _molecules(codes: np.ndarray) -> Molecules:
    places = _places(codes)
    order = np.argsort(places)
    # A block's edge counts as a neighbour, since nothing is known of what lies beyond it.
    sorted_places = places[order]
    inside = sorted_places & (1 << BLOCK_BITS) - 1
    gaps = np.diff(sorted_places, prepend=-(1 << BLOCK_BITS), append=np.iinfo(np.int64).max)
    room = np.minimum.reduce([gaps[:-1], gaps[1:], inside + 1, (1 << BLOCK_BITS) - inside])
    count = max(FEWEST_LONE, int(LONE_SHARE * len(codes)))
    return Molecules(codes, np.sort(codes[order[np.argsort(-room, kind="stable")[:count]]]))


def _sampled_rows(fragments: Fragments) -> tuple[np.ndarray, np.ndarray, int]:
    """The fragments on the sampled blocks, the ranks of their blocks, and the first rank that is left out."""
    chroms = np.flatnonzero(np.diff(fragments.offsets))
    counts = (fragments.lengths[chroms] >> BLOCK_BITS) + 1
    chrom, block = np.repeat(chroms, counts), _ranges(np.zeros_like(counts), counts)
    names = np.array([zlib.crc32(canonical(fragments.chroms[index]).encode()) for index in chroms], np.int64)
    # Steps of the golden ratio spread any number of the lowest ranks evenly over a chromosome.
    ranks = (np.repeat(names, counts) + block * 0x9E3779B9) & (1 << RANK_BITS) - 1
    limit = 1 << RANK_BITS
    if len(fragments.position) > SAMPLED and len(ranks) > FEWEST_BLOCKS:
        fewest = int(np.partition(ranks, FEWEST_BLOCKS)[FEWEST_BLOCKS])
        limit = max(fewest, limit * SAMPLED // len(fragments.position))
    chrom, block, ranks = (column[ranks < limit] for column in (chrom, block, ranks))
    bounds = np.empty((2, len(block)), np.int64)
    for index, first, count in zip(*np.unique(chrom, return_index=True, return_counts=True), strict=True):
        on, own = fragments.on(index), slice(first, first + count)
        # The last base before each block and in it, in the type of the positions, which are then not copied.
        lasts = ((block[own] + np.array([[0], [1]]) << BLOCK_BITS) - 1).astype(fragments.position.dtype)
        bounds[:, own] = on.start + np.searchsorted(fragments.position[on], lasts, side="right")
    counts = bounds[1] - bounds[0]
    return _ranges(bounds[0], counts), np.repeat(ranks, counts), limit - 1


def _ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
