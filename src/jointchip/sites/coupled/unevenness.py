"""How the background varies over the width of a peak: by a factor that its flanks and the controls may share."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammaln

FACTORS = 2.0 ** np.concatenate([np.arange(-2, 2, 0.125), np.arange(2, 10.1, 0.25)])
_SPREADS = np.arange(0.1, 0.71, 0.025)  # of the log factor, outside hot spots
_HOT_SHARES = np.geomspace(1e-4, 3e-2, 11)  # the first is assumed of those that no control shows
_HOT_FROM = 2  # the least factor of a hot spot
PLATEAU = 4  # boxes; two close sites do not fill so many
_SITE_SDS = 3  # a ChIP library's count this far above the expected one may be a site's


def _log_poisson(count: np.ndarray, due: np.ndarray) -> np.ndarray:
    """For each factor, against a factor of 1."""
    return count[:, None] * np.log(FACTORS) - due[:, None] * (FACTORS - 1)


def factor_prior(spread: float, hot_share: float, long_tail: bool = False) -> np.ndarray:
    """Outside hot spots, the mean is 1 and the log is normal or, with a `long_tail`, logistic."""
    cell = np.gradient(np.log(FACTORS))
    if long_tail:
        scale = spread * np.sqrt(3) / np.pi
        usual = cell / np.cosh(np.log(FACTORS / np.sinc(scale)) / (2 * scale)) ** 2
    else:
        usual = cell * np.exp(-((np.log(FACTORS) / spread + spread / 2) ** 2) / 2)
    hot = cell * (FACTORS >= _HOT_FROM) / np.sqrt(FACTORS)
    return (1 - hot_share) * usual / usual.sum() + hot_share * hot / hot.sum()


def learn_factors(count: np.ndarray, due: np.ndarray) -> tuple[float, float]:
    """The spread and the share of hot spots that best explain a control's counts."""
    pairs, times = np.unique(count + 1j * np.round(np.log(due) * 16), return_counts=True)
    log = _log_poisson(pairs.real, np.exp(pairs.imag / 16))
    likelihood = np.exp(log - log.max(axis=1, keepdims=True))
    choices = [(spread, float(share)) for spread in _SPREADS for share in _HOT_SHARES]
    priors = np.array([factor_prior(*choice) for choice in choices])
    return choices[int(np.argmax(times @ np.log(likelihood @ priors.T + 1e-300)))]


def learn_spread(count: np.ndarray, due: np.ndarray, weight: np.ndarray, long_tail: bool) -> float:
    """The spread in a ChIP library, from how its boxes' counts are distributed below those that sites give."""
    if not len(count):
        return float(_SPREADS[0])
    columns, column = np.unique(np.round(np.log(due) * 16), return_inverse=True)
    due = np.exp(columns / 16)
    sizes = (due + _SITE_SDS * np.sqrt(due) + 2).astype(np.int64)
    # A cell for each expected count and each count that it allows.
    first, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(due)), sizes)
    low, value = count < sizes[column], np.arange(len(owner)) - first[owner]
    times = np.bincount((first[column] + count.astype(np.int64))[low], weight[low], len(owner))
    even = value * np.log(due[owner]) - due[owner] - gammaln(value + 1)
    chance = np.exp(_log_poisson(value, due[owner]) + even[:, None])
    chance = chance @ np.array([factor_prior(spread, 0, long_tail) for spread in _SPREADS]).T + 1e-300
    return float(_SPREADS[np.argmax(times @ np.log(chance / np.add.reduceat(chance, first)[owner]))])


class Factors:
    """Sums over the prior of the factor, looked up by count and expected count."""

    _STEP = 32  # table columns to a factor of e in the expected count
    _COUNTS, _COLUMNS = 96, np.arange(-14 * _STEP, 5 * _STEP)  # tabulated beforehand; the sums stay finite

    def __init__(self, spread: float, hot_share: float, long_tail: bool = False) -> None:
        self.spread, self.hot_share, prior = spread, hot_share, factor_prior(spread, hot_share, long_tail)
        self._log_prior = np.log(prior + 1e-300)
        by_count = FACTORS ** np.arange(self._COUNTS)[:, None] * prior
        by_due = np.exp(np.outer(1 - FACTORS, np.exp(self._COLUMNS / self._STEP)))
        total = by_count @ by_due
        self._table = np.array([np.log(total), by_count * FACTORS @ by_due / total]).reshape(2, -1)

    def _sums(self, count: np.ndarray, column: np.ndarray) -> np.ndarray:
        keys, which = np.unique((count << 12) + column + 2048, return_inverse=True)
        log = _log_poisson(keys >> 12, np.exp(((keys & 4095) - 2048) / self._STEP)) + self._log_prior
        top = log.max(axis=1)
        weight = np.exp(np.maximum(log - top[:, None], -60))
        total = weight.sum(axis=1)
        return np.array([top + np.log(total), weight @ FACTORS / total])[:, which]

    def given(self, count: np.ndarray, due: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log evidence of each count against a factor of 1, and the factor's posterior mean."""
        count, column = count.astype(np.int64), np.rint(np.log(due + 1e-6) * self._STEP).astype(np.int64)
        log, mean = self._table.take(
            count * len(self._COLUMNS) + column - self._COLUMNS[0], axis=1, mode="clip"
        )
        if (beyond := (count >= self._COUNTS) | (column > self._COLUMNS[-1])).any():
            log[beyond], mean[beyond] = self._sums(count[beyond], column[beyond])
        return log - (due - np.exp(column / self._STEP)) * (mean - 1), mean


class Unevenness:
    """Here a box is two rows: the reads in each of some stretches, and the number that the smooth level gives."""

    def __init__(self, chip: np.ndarray, plain: np.ndarray, control: np.ndarray) -> None:
        """Learns from evenly spaced boxes. `plain` is the chance that each holds no site."""
        (count, due), plain = chip[:, chip[1] > 0], plain[chip[1] > 0]
        spread = learn_spread(count, due, plain, long_tail=not control[1].any())
        self._log_crowded = np.log(1 - plain.sum() / (len(plain) + 1))  # that a box holds part of a site
        self._raised = Factors(spread, 1)
        # Sites hide the upper tail of a library's own factor, so a long one is assumed. Controls show theirs.
        self._own = self.common = Factors(spread, _HOT_SHARES[0], long_tail=True)
        self._own_wide = self._common_wide = Factors(spread, 0, long_tail=True)
        self._shared = 0.0  # the chance that the controls have the factor too, as far as they are as uneven
        if control[1].any():
            theirs, hot_share = learn_factors(*control[:, control[1] > 0])
            self.common, self._common_wide = Factors(spread, hot_share), Factors(spread, 0)
            self._shared = min(theirs / spread, 1) ** 2

    def _site(self, box: np.ndarray) -> np.ndarray:
        """The log chance of part of a site in a box, and of its count, against a factor of 1."""
        return self._log_crowded + self._raised.given(*box)[0]

    def plateau(self, row: np.ndarray) -> np.ndarray:
        """The log Bayes factor of an even rise over PLATEAU boxes of a `row`, of which the middle one is a peak's.

        Otherwise each of the others is background or holds a site.
        """
        apart = np.logaddexp(self._own.given(*row)[0], self._site(row))
        apart[PLATEAU - 1] = 0
        runs, others = (sliding_window_view(own, PLATEAU, axis=-2).sum(axis=-1) for own in (row, apart))
        return np.logaddexp.reduce(self._raised.given(*runs)[0] - others) - np.log(PLATEAU)

    def weigh(self, peak: np.ndarray, flanks: np.ndarray, control: np.ndarray) -> np.ndarray:
        """The log Bayes factor of an uneven background at the `peak`, given the other boxes, against a factor of 1.

        A rise is as likely to take in the flanks as not. High flanks may instead hold another site.
        """
        ways, neighbour = [], self._site(flanks)
        for factors, wide_factors, chance, seen in (
            (self._own, self._own_wide, 1 - self._shared, np.zeros_like(control)),
            (self.common, self._common_wide, self._shared, control),
        ):
            if chance > 0:
                narrow = factors.given(*seen + peak)[0] - factors.given(*seen)[0]
                boxes = np.stack([seen, seen + flanks, seen + flanks + peak], axis=1)
                base, beside, wide = wide_factors.given(*boxes)[0]
                wide -= np.logaddexp(beside, base + neighbour)
                ways.append(np.logaddexp(narrow, wide) + np.log(chance / 2))
        return np.logaddexp.reduce(ways)
