"""The chance of a count whose log rate is uncertain, as tables: Poisson, blurred by the line's noise e."""

import numpy as np

STEP = 0.04  # of a table's columns, in log rate
LOWEST = -11.0  # the log rate of the first column, relative to the row's count
COLUMNS = 500
# A larger count acts as the nearest of these, with its expectation scaled alike. Past the last, Poisson
# noise is nothing beside a library's own.
ROW_COUNTS = np.unique(np.rint(np.append(np.arange(21), np.geomspace(20, 400, 18))))

_SIZE = 1024  # of the Fourier transform; leaves room for the noise on both sides of the columns
_FIRST_COLUMN = (_SIZE - COLUMNS) // 2
POINTS = np.fft.fftfreq(_SIZE, 1 / (_SIZE * STEP))
_REACH = 10.0
_FREAK_SHARE, _FREAK_SCALE = 1e-6, 0.7  # no count is impossible, and the nearer state explains it better
_FLOOR = 1e-14  # above the transform's rounding errors


def _poisson_rows() -> np.ndarray:
    """Each row is a density over the log rate, but for the count 0, whose row is its probability."""
    log_ratio = LOWEST + STEP * (np.arange(_SIZE) - _FIRST_COLUMN)
    counts = ROW_COUNTS[:, None]
    rows = np.exp(counts * (log_ratio + 1) - np.maximum(counts, 1) * np.exp(log_ratio))
    rows[1:] /= STEP * rows[1:].sum(axis=1, keepdims=True)
    return rows


_POISSON = np.fft.rfft(_poisson_rows())


def johnson(x: np.ndarray, tail: np.ndarray | float, skew: np.ndarray | float) -> np.ndarray:
    """Johnson's SU density up to a factor, with median 0 and unit slope there. It is normal as `tail` → 0."""
    stretched = x * tail * np.cosh(skew) + np.sinh(skew)
    return np.exp(-0.5 * ((np.arcsinh(stretched) - skew) / tail) ** 2) / np.sqrt(1 + stretched**2)


def noise_weights(sigma: np.ndarray, tail: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """Lines × states × points: the distribution of e."""
    return as_weights(johnson(POINTS / sigma[..., None], tail[..., None], skew[..., None]))


def as_weights(density: np.ndarray) -> np.ndarray:
    """From a density at `POINTS`, known up to a factor."""
    density = density * (abs(POINTS) < _REACH)
    freak = np.exp(-abs(POINTS) / _FREAK_SCALE) * (abs(POINTS) < _REACH)
    return density / density.sum(axis=-1, keepdims=True) + _FREAK_SHARE * freak / freak.sum()


def count_tables(weights: np.ndarray) -> np.ndarray:
    """Lines × states × rows × columns."""
    blurred = np.fft.irfft(_POISSON * np.fft.rfft(weights).conj()[..., None, :])
    return blurred[..., _FIRST_COLUMN : _FIRST_COLUMN + COLUMNS] + _FLOOR


def weight_gradient(table_gradient: np.ndarray) -> np.ndarray:
    """Carries a gradient with respect to `count_tables` back to its `weights`."""
    transformed = np.fft.rfft(table_gradient, _SIZE).conj()
    return np.roll(np.fft.irfft(np.einsum("kzrf,rf->kzf", transformed, _POISSON)), -_FIRST_COLUMN, axis=-1)


def table_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each count's row, and what to take from a log expectation to get its place on that row."""
    rows = np.searchsorted((ROW_COUNTS[1:] + ROW_COUNTS[:-1]) / 2, counts)
    rows = np.where(counts > 0, np.maximum(rows, 1), 0)
    return rows, np.log(np.where(counts > 0, counts, 1))
