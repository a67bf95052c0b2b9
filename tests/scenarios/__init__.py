"""Studies with the traits of real ones, each with its right answer. The tests and a benchmark both run them.

A scenario uses only the public interface, and yields `Figure`s. It is given those that it names of `rng`, a random
generator, `folder`, an empty one to work in, and `data`, the folder of the public test data.
"""

from inspect import signature

import numpy as np


def needs(scenario):
    return list(signature(scenario).parameters)


def run(scenario, seed, folder, data):
    given = {"rng": np.random.default_rng(seed), "folder": folder, "data": data}
    return list(scenario(**{name: given[name] for name in needs(scenario)}))
