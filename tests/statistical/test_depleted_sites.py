import numpy as np
import pandas as pd
import pytest
from simulators import binding

import jointchip


@pytest.mark.parametrize(("survivors", "controlled"), [(0, True), (6, True), (6, False)])
def test_a_depleted_line_keeps_the_sites_that_survive_and_loses_the_rest(tmp_path, survivors, controlled):
    random = np.random.default_rng(8)
    land = binding.landscape(random, 6_000_000, 300, 0)
    survives = np.arange(300) < survivors
    libraries = {"intact": ("TF", "no", 30), "degron": ("TF", "yes", 30 * survives / land.strength)}
    libraries |= {"input": ("input", "", 0)} if controlled else {}
    rows = []
    for name, (antibody, depleted, per_site) in libraries.items():
        binding.write_library(file := tmp_path / f"{name}.bam", binding.library(land, random, per_site))
        rows.append((name, "x", antibody, str(file), depleted))
    samples = pd.DataFrame(rows, columns=["sample", "cell_line", "antibody", "file", "depleted"])
    result = jointchip.call_sites(samples)
    calls = result.calls
    kept = (abs(calls["summit"].to_numpy()[:, None] - land.sites[survives]) < 200).any(axis=1)
    assert kept.sum() == survivors == len(result.sites["x depleted"])
    assert (calls["pattern"][kept] == "11").all() and not calls["differential"][kept].any()
    assert calls["differential"].sum() >= 270 and not (calls["posterior.x depleted"][~kept] > 0.5).any()
