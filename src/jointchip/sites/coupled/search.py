"""Find candidate sites in the summed likelihoods of some sources, and weigh each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jointchip.sites.coupled import kernels
from jointchip.sites.coupled.detection import Detection
from jointchip.sites.coupled.evidence import Evidence
from jointchip.sites.coupled.genome import MARGIN, PIECE, Genome
from jointchip.sites.coupled.library import FAR_ABOVE, SHAPE_SHOWS, Library, Reads
from jointchip.sites.coupled.prior import MIMICS, Candidates, Prior
from jointchip.sites.coupled.tiling import Tiling
from jointchip.sites.coupled.unevenness import PLATEAU, Unevenness

_SOUGHT = 8  # the search is tuned to sites that give this log likelihood ratio, and so can just be called
_LEAST_SCORE = 1.0  # of a candidate
_PLACED_SCORE = 2.5  # weaker candidates keep their grid point, which is as sure as their data
_USEFUL = 0.15  # share of the information that a source needs to set the resolution
_MOST_POINTS = 1 << 28  # of the grid
_RADIUS = 1.5  # peak widths within which two candidates are one
_SHARPEN = 0.45  # just under a half, which would leave only the curvature of the score
_BOX = 2.2  # peak widths each way in which ChIP and control are compared
_SURVEYED_BOXES = 150_000


class Known(NamedTuple):
    """The candidates of an earlier search."""

    position: np.ndarray
    log_odds: np.ndarray

    def none_near(self, places: np.ndarray, reach: int) -> np.ndarray:
        """The chance that no site lies within `reach` of each place."""
        order = np.argsort(self.position, kind="stable")
        sums = np.append(0, np.cumsum(np.logaddexp(0, self.log_odds[order])))
        low, high = self.position[order].searchsorted([places - reach, places + reach])
        return np.exp(sums[low] - sums[high])


@dataclass
class Search:
    genome: Genome
    libraries: list[Library]
    controls: list[Reads]
    tilings: list[Tiling]

    @property
    def sources(self) -> list[Library | Tiling]:
        return [*self.libraries, *self.tilings]

    def prepare(self, prior: Prior, pieces: Sequence[int], known: Known | None) -> None:
        """Tunes the search to the present shapes and prior, and surveys the background in `pieces`."""
        amounts = np.exp(prior.response[:, 0])
        while True:
            information = np.array([s.information(a) for s, a in zip(self.sources, amounts, strict=True)])
            if information.sum() <= _SOUGHT:
                break
            amounts *= 0.95
        useful = information >= _USEFUL * information.max()
        width = min(source.width for source, used in zip(self.sources, useful, strict=True) if used)
        step = max(width / 1.6, self.genome.size / _MOST_POINTS)
        self._bits = int(np.clip(round(np.log2(step)), 1, 7))
        self._radius = max(round(_RADIUS * width / (1 << self._bits)), 2)
        if self.libraries:
            best = self.libraries[int(np.argmax(information[: len(self.libraries)]))]
            self._box, self._shift = int(_BOX * best.width), best.shift
            self._learn_background(pieces, known)
        for source, amount in zip(self.sources, amounts, strict=True):
            source.prepare(amount, self._bits)

    def detection(self, covered: np.ndarray) -> Detection:
        """`covered` is each source's share of the bases searched."""
        return Detection([source.score_moments() for source in self.sources], covered, _LEAST_SCORE)

    def _boxes(self, group: Sequence[Reads], origin: int, sites: np.ndarray, reach: int) -> np.ndarray:
        """`Reads.boxes`, summed over a group of libraries."""
        boxes = (reads.boxes(reads.strands(origin, self._shift), origin, sites, reach) for reads in group)
        return sum(boxes, np.zeros((2, len(sites))))

    def _learn_background(self, pieces: Sequence[int], known: Known | None) -> None:
        """From boxes as narrow as a peak's top, since wider ones would average its unevenness away."""
        reach = self._box // 2
        step = max(2 * reach + 1, min(len(pieces) * PIECE, self.genome.size) // _SURVEYED_BOXES)
        places = [np.arange(p * PIECE, min((p + 1) * PIECE, self.genome.size), step) for p in pieces]

        def survey(group: Sequence[Reads]) -> np.ndarray:
            return np.hstack(
                [self._boxes(group, at[0] - MARGIN, at - at[0] + MARGIN, reach) for at in places]
            )

        every = np.concatenate(places)
        plain = known.none_near(every, self._box + reach) if known else np.ones(len(every))
        chip = np.zeros((2, len(every)))
        for library in self.libraries:
            count, due = survey([library])
            usual = (due > 0) & (due < FAR_ABOVE * library.usual_rate * (2 * reach + 1))
            scale = library.rescale(count, due, plain * usual) if known else 1
            chip += usual * np.array([count, due * scale])
        self.unevenness = Unevenness(chip, plain, survey(self.controls))

    def _scan(self, loaded: list, origin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The local maxima of the summed log likelihood ratio: their places, scores and widths."""
        score = np.zeros((PIECE + 2 * MARGIN) >> self._bits, np.float32)
        for source, data in zip(self.sources, loaded, strict=True):
            source.scan(data, origin, score)
        edge = MARGIN // 2 >> self._bits
        above = edge + np.flatnonzero(score[edge:-edge] > _LEAST_SCORE)
        # Taking off part of what lies on each side turns the shoulder of a peak into a maximum of its own.
        height, side = score[above], self._radius
        sides = np.maximum(score[above - side], 0) + np.maximum(score[above + side], 0)
        score[above] = np.maximum(height - _SHARPEN * sides, _LEAST_SCORE)
        width = np.zeros(len(above))
        kernels.summits(score, above, self._radius, width)
        return above[width > 0] << self._bits, height[width > 0], width[width > 0] * (1 << self._bits)

    def _weigh_libraries(
        self, loaded: list, origin: int, sites: np.ndarray, order: np.ndarray
    ) -> tuple[list[tuple[Evidence, np.ndarray]], np.ndarray, np.ndarray]:
        """Each library's evidence and site sizes, then `Candidates.uneven` and `Candidates.mimics`."""
        if not self.libraries:
            return [], np.zeros(len(sites)), np.full((len(sites), MIMICS), -np.inf)
        seen, seen_due = control = self._boxes(self.controls, origin, sites, self._box)
        alone, factor = self.unevenness.common.given(seen, seen_due)
        factor = np.maximum(factor, 1)
        weighed, (peak, flanks, piles) = [], np.zeros((3, 2, len(sites)))
        for library, strands in zip(self.libraries, loaded, strict=False):
            inner, outer = (library.boxes(strands, origin, sites, own) for own in (self._box, 2 * self._box))
            rate = inner[1] / (2 * self._box + 1) * factor
            evidence, amount, raised, own_piles = library.weigh(
                strands, origin, sites, order, rate, self._box
            )
            weighed.append((evidence, amount / (rate + 1e-12)))
            piles += own_piles
            for total, (count, due) in (peak, inner), (flanks, outer - inner):
                total += count, due * raised
        count, due = peak
        assumed = count * np.log(factor) - due * (factor - 1)
        uneven = np.maximum(self.unevenness.weigh(peak, flanks, control) - assumed, 0)
        fold = np.maximum((count + seen) / (due + seen_due + 1e-9), 1)
        # The libraries' evidence assumes the fold that suits them alone, so moving it has a price.
        own = np.maximum(count / (due + 1e-9), 1)
        price = count * np.log(fold / own) - due * (fold - own)
        echo = seen * np.log(fold) - seen_due * (fold - 1) - alone + price
        if all(library.paired for library in self.libraries):
            piles[:] = -np.inf
        highest = np.sum([evidence.highest for evidence, _ in weighed], axis=0)
        plateau = self._plateau(loaded, origin, sites, highest, due * factor)
        return (
            weighed,
            uneven,
            np.array([np.where(seen_due > 0, echo, -np.inf), plateau, *piles], np.float32).T,
        )

    def _plateau(
        self, loaded: list, origin: int, sites: np.ndarray, log_ratio: np.ndarray, ground: np.ndarray
    ) -> np.ndarray:
        """The log Bayes factor of a broad, even rise against a site that has this `log_ratio` over `ground` reads."""
        rows, plateau = np.flatnonzero(log_ratio > SHAPE_SHOWS), np.full(len(sites), -np.inf)
        places = (sites[rows, None] + np.arange(1 - PLATEAU, PLATEAU) * (2 * self._box + 1)).ravel()
        boxes = [
            own.boxes(at, origin, places, self._box) for own, at in zip(self.libraries, loaded, strict=False)
        ]
        row = np.sum(boxes, axis=0).reshape(2, len(rows), 2 * PLATEAU - 1).swapaxes(1, 2)
        count, due = row[:, PLATEAU - 1]
        site = log_ratio[rows] + count * np.log(ground[rows] / due) - ground[rows] + due
        plateau[rows] = self.unevenness.plateau(row) - site
        return plateau

    def run(self, piece: int) -> Candidates:
        origin = piece * PIECE - MARGIN
        loaded = [source.load(origin) for source in self.sources]
        sites, score, width = self._scan(loaded, origin)
        # Each candidate is weighed on what the stronger ones leave unexplained.
        order = np.argsort(-score, kind="stable")
        weighed, uneven, mimics = self._weigh_libraries(loaded, origin, sites, order)
        for tiling, tiles in zip(self.tilings, loaded[len(weighed) :], strict=True):
            weighed.append(tiling.weigh(tiles, sites, order, alone=len(loaded) == 1))
        placed, half = np.flatnonzero(score > _PLACED_SCORE), 1 << self._bits
        profiles, evidence = np.zeros((len(placed), 2 * half + 1), np.float32), [own for own, _ in weighed]
        for source, data, (_, size) in zip(self.sources, loaded, weighed, strict=True):
            source.profiles(data, sites[placed], size[placed], profiles)
        chance = np.exp(np.maximum(profiles - profiles.max(axis=1, keepdims=True), -60))
        sites[placed] += np.rint(chance @ np.arange(-half, half + 1) / chance.sum(axis=1)).astype(np.int64)
        own = (sites >= MARGIN) & (sites < MARGIN + PIECE) & (origin + sites < self.genome.size)
        return Candidates(origin + sites, np.log(width), uneven, mimics, evidence).take(np.flatnonzero(own))


def joined(parts: Sequence[Candidates]) -> Candidates:
    *columns, sources = zip(*parts, strict=True)
    evidence = [Evidence(*map(np.concatenate, zip(*own, strict=True))) for own in zip(*sources, strict=True)]
    position, log_width, uneven, mimics = map(np.concatenate, columns)
    return Candidates(position, log_width, uneven, mimics, evidence)
