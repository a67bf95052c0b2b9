"""The site paper's simulation (section 3.1): true states, and the posteriors that two assays would give."""

import numpy as np

# The share of sites that reads and the array each show, and whether the array's are among the reads'.
CASES = {
    "I": (0.75, 0.9, False),
    "II": (0.6, 0.8, False),
    "III": (0.75, 0.75, False),
    "IV": (0.9, 0.9, False),
    "V": (0.8, 0.6, True),
}
_ENTER, _STAY, _SHORTEST = 0.005, 0.83, 3  # give about the paper's site lengths
_MEANS, _FALSE_BLOCKS, _FLANKS = (0.9, 0.8), (0.05, 0.25), (0, 2)  # of reads, then of the array
_CONCENTRATION = 10  # of the Beta distributions; without signal, they are mirrored


def _covered(start: np.ndarray, stop: np.ndarray, windows: int) -> np.ndarray:
    covered = np.zeros(windows, bool)
    for a, b in zip(np.maximum(start, 0), stop, strict=True):
        covered[a:b] = True
    return covered


def simulate(case: str, random: np.random.Generator, windows: int = 100_000) -> tuple[np.ndarray, np.ndarray]:
    """Each window's true state, and its posteriors q_s and q_c as two rows."""
    *sensitivity, nested = CASES[case]
    length = random.geometric(1 - _STAY, windows)
    stop = np.cumsum(random.geometric(_ENTER, windows) + length)
    kept = (length >= _SHORTEST) & (stop <= windows)
    start, stop = (stop - length)[kept], stop[kept]
    truth = _covered(start, stop, windows)
    luck, q = random.random((2, len(start))), np.empty((2, windows))
    for source in range(2):
        shown, flank = luck[0 if nested else source] < sensitivity[source], _FLANKS[source]
        false = np.repeat(random.random(windows) < _FALSE_BLOCKS[source], random.integers(3, 9, windows))
        signal = _covered(start[shown] - flank, stop[shown] + flank, windows)
        signal |= false[:windows] & ~truth
        mean = np.where(signal, _MEANS[source], 1 - _MEANS[source])
        q[source] = random.beta(_CONCENTRATION * mean, _CONCENTRATION * (1 - mean))
    return truth, q
