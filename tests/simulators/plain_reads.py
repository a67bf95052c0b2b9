"""A library on one chromosome, from its fragments' centres."""

import numpy as np

from jointchip.data.fragments import Fragments

FRAGMENT, READ = 180, 36


def uniform(rng, size, rate):
    return rng.integers(size, size=rng.poisson(size * rate))


def reads_at(rng, centres, size, paired=False):
    centres = centres[(centres > FRAGMENT) & (centres < size - FRAGMENT)]
    reverse = (rng.random(len(centres)) < 0.5) & (not paired)
    position = centres + np.where(reverse, FRAGMENT // 2, -FRAGMENT // 2)
    order, count = np.argsort(position), len(centres)
    return Fragments(
        chroms=["chr1"],
        lengths=np.array([size]),
        offsets=np.array([0, count]),
        position=position[order].astype(np.int32),
        span=np.full(count, FRAGMENT if paired else READ, np.uint16),
        reverse=reverse[order],
        paired=np.full(count, paired),
        stats={},
    )
