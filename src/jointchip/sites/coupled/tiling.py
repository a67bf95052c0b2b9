"""A tiling array as Gaussian noise, plus a triangle of learnt reach at each site."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from jointchip.data.probes import Probes
from jointchip.sites.coupled import kernels
from jointchip.sites.coupled.evidence import AMOUNTS, Evidence, grid_taps
from jointchip.sites.coupled.genome import MARGIN, PIECE, Genome
from jointchip.sites.probe_gc import noise_sd

Tiles = tuple[np.ndarray, np.ndarray]  # sorted centres from the start of a piece's margin, and their values

_FIRST_REACH = 500  # sheared chromatin is about this long
_REACHES = np.geomspace(150, 2000, 24).astype(int).tolist()
_BASELINE_PROBES = 501  # far more than a site covers
_CLIP = 3  # noise levels; beyond them a probe does not move the baseline, nor count further against a site
_FEWEST_SITES = 10  # to learn a reach from
_CLEAR = 2  # mean z of the strongest sites in an array that shows them
_SURVEYED = 500_000


class Tiling:
    """`value` is scaled so that a sum over a site's probes varies as if they were independent N(0, 1)."""

    def __init__(self, probes: Probes, genome: Genome) -> None:
        parts = genome.parts(probes.chroms, probes.offsets).tolist()
        middle = probes.start + (probes.end - probes.start) // 2
        self.at = np.concatenate([middle[a:b] + np.int64(start) for a, b, start in parts])
        self.value = np.concatenate([probes.value[a:b] for a, b, _ in parts]).astype(np.float32, copy=False)
        if (self.at[1:] < self.at[:-1]).any():
            order = np.argsort(self.at, kind="stable")
            self.at, self.value = self.at[order], self.value[order]
        spaced = slice(None, None, 1 + len(self.at) // _SURVEYED)
        self.spacing = max(float(np.median(np.diff(self.at[:_SURVEYED], prepend=0))), 1)
        self.value -= np.median(self.value[spaced])
        self.noise = noise_sd(self.value[spaced])
        self.value /= self.noise
        self.value -= uniform_filter1d(self.value.clip(-_CLIP, _CLIP), _BASELINE_PROBES)
        self.value -= np.median(self.value[spaced])
        np.maximum(self.value, -_CLIP, out=self.value)
        self.inflation = 1.0
        self._set_reach(_FIRST_REACH)

    def _set_reach(self, reach: int) -> None:
        self.reach, self.width, self.extent = reach, reach / np.sqrt(6), reach * 2 // 3
        self.shape = 1 - abs(np.arange(-reach, reach + 1)) / reach
        self.unit = float(np.sqrt(self.spacing / np.sum(self.shape**2)))
        # Neighbouring probes see the same fragments, so their noise does not average out as fast.
        probes = int(np.clip(round(1.3 * reach / self.spacing), 1, len(self.value)))
        runs = self.value[: len(self.value) // probes * probes].reshape(-1, probes)
        sums = runs[:: 1 + len(runs) // _SURVEYED].sum(axis=1) * self.inflation
        inflation = max(noise_sd(sums) / np.sqrt(probes), 1)
        self.value *= np.float32(self.inflation / inflation)
        self.inflation = inflation

    def information(self, amount: float) -> float:
        return amount**2 / 2

    def score_moments(self) -> np.ndarray:
        """The mean and variance of the search's score at a site of each amount."""
        return np.array([self._sought * (AMOUNTS - self._sought / 2), np.full(len(AMOUNTS), self._sought**2)])

    def prepare(self, amount: float, bits: int) -> None:
        self._sought, self._grid_bits, peak = amount, bits, amount * self.unit * self.shape[None]
        self._taps = grid_taps(peak, bits), grid_taps(-(peak**2) / 2, bits)

    def load(self, origin: int) -> Tiles:
        part = slice(*self.at.searchsorted([origin, origin + PIECE + 2 * MARGIN]))
        return self.at[part] - origin, self.value[part]

    def scan(self, tiles: Tiles, origin: int, score: np.ndarray) -> None:
        at, value = tiles
        for weight, taps in zip((value, np.ones_like(value)), self._taps, strict=True):
            kernels.spread(at, weight, np.zeros_like(at), taps, self._grid_bits, score)

    @staticmethod
    def _sums(tiles: Tiles, sites: np.ndarray, order: np.ndarray, reach: int, run: int = 0) -> np.ndarray:
        sums = np.zeros((3, len(sites)))
        kernels.weigh_probes(tiles[0], tiles[1].copy(), reach, run, sites, order, sums)
        return sums

    def weigh(
        self, tiles: Tiles, sites: np.ndarray, order: np.ndarray, alone: bool
    ) -> tuple[Evidence, np.ndarray]:
        """The evidence, and each site's fitted height."""
        # With no other source to tell them apart, only a run much narrower than a site can be a flaw.
        run = self.reach // 2 if alone else 2 * self.reach
        match, energy, flaw = self._sums(tiles, sites, order, self.reach, run)
        heights = AMOUNTS * self.unit
        ratios = match[:, None] * heights - energy[:, None] * heights**2 / 2
        # Half of the rise's prior is on falls, which the kernel leaves out.
        flaw += np.log(2 * self.spacing / kernels.LONGEST_RUN)
        height = np.where(energy > 0.5, match / np.maximum(energy, 0.5) / self.unit, np.nan)
        return Evidence.from_logs(ratios, flaw, height), np.maximum(match, 0) / (energy + 1)

    def profiles(self, tiles: Tiles, sites: np.ndarray, height: np.ndarray, out: np.ndarray) -> None:
        """Adds the log likelihood of each base near sites of this height."""
        at, value = tiles
        for power, weight in ((1, value), (2, np.full_like(value, -0.5))):
            sums, table = np.zeros_like(out), (self.shape[None] ** power).astype(np.float32)
            kernels.add_profiles(at, weight, table, sites, np.zeros_like(sites), sums)
            out += sums * height[:, None] ** power

    def learn_shape(self, sites: np.ndarray, room: np.ndarray) -> None:
        """The reach that best matches clear sites with no neighbour within the present one."""
        sites = sites[2 * room.min(axis=0) > self.reach]
        low, high = self.at.searchsorted([sites - _REACHES[-1], sites + _REACHES[-1]])
        if np.count_nonzero(high > low) < _FEWEST_SITES:
            return
        near = np.unique(np.concatenate([np.arange(a, b) for a, b in zip(low, high, strict=True)]))
        tiles, order, z = (self.at[near], self.value[near]), np.flatnonzero(high > low), []
        for reach in _REACHES:
            match, energy, _ = self._sums(tiles, sites, order, reach)[:, order]
            z.append(np.mean(match / np.sqrt(energy + 1e-9)))
        if max(z) > _CLEAR:
            self._set_reach(_REACHES[int(np.argmax(z))])

    def summary(self) -> dict[str, float]:
        return {
            "probes": len(self.at),
            "probe_spacing": self.spacing,
            "noise_sd": self.noise,
            "noise_inflation": self.inflation,
            "peak_reach": self.reach,
        }
