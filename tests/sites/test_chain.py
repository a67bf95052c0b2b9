"""The chain against enumeration of all paths, and the windows and runs around it."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from jointchip.sites import chain, peaks
from jointchip.sites.windows import batches, near

chances = st.floats(1e-6, 1 - 1e-6)


def enumerate_paths(log_ratio, first, enter, leave):
    paths = np.array(list(product((0, 1), repeat=len(log_ratio))))
    moves = np.array([[1 - enter, enter], [leave, 1 - leave]])[np.roll(paths, 1, axis=1), paths]
    starts = np.array([leave, enter])[paths] / (enter + leave)
    return paths, softmax(np.log(np.where(first, starts, moves)).sum(axis=1) + paths @ log_ratio)


@given(st.lists(st.tuples(st.floats(-300, 300), st.booleans()), min_size=1, max_size=10), chances, chances)
def test_forward_backward_equals_enumeration(windows, enter, leave):
    log_ratio, first = map(np.array, zip(*windows, strict=True))
    first[0] = True
    paths, chance = enumerate_paths(log_ratio, first, enter, leave)
    np.testing.assert_allclose(chain.posterior(log_ratio, first, enter, leave), chance @ paths, atol=1e-10)


def test_paths_are_drawn_at_their_posterior_rates():
    log_ratio, first, copies = np.array([1, -1, 2, 0.5]), np.array([True, False, False, True]), 100_000
    _, chance = enumerate_paths(log_ratio, first, 0.2, 0.3)
    drawn = chain.draw_states(
        np.tile(log_ratio, copies), np.tile(first, copies), 0.2, 0.3, np.random.default_rng(1)
    )
    np.testing.assert_allclose(np.bincount(drawn.reshape(-1, 4) @ [8, 4, 2, 1]) / copies, chance, atol=0.005)


def test_long_decisive_stretches_do_not_overflow():
    log_ratio = np.repeat([1e6, -1e6, 50], 50_000)
    found = chain.posterior(log_ratio, np.arange(len(log_ratio)) == 0, 1e-9, 1e-3)
    np.testing.assert_allclose(found, log_ratio > 0, atol=1e-9)


def test_runs_tracks_and_reach_stop_at_chromosome_ends():
    (windows,) = batches({"a": 70, "b": 100}, 25)
    posterior = np.array([0.001, 0.95, 0.95, 0.95, 0.5, np.nan, 1])
    sites = peaks.runs(windows, posterior, posterior >= 0.9, np.array([0, 3, 0, 1, 0, 0, 2.0]))
    assert sites[["chrom", "start", "end"]].to_numpy().tolist() == [
        ["a", 25, 70],
        ["b", 0, 25],
        ["b", 75, 100],
    ]
    assert sites["summit"][0] == 37
    track = peaks.track(windows, posterior)
    np.testing.assert_allclose(track["a"], [[25], [70], [0.95]])
    np.testing.assert_allclose(track["b"], [[0, 25, 75], [25, 50, 100], [0.95, 0.5, 1]])
    assert np.flatnonzero(near(windows, np.arange(7) == 3, 50)).tolist() == [3, 4, 5]
