"""Backgrounds that are not flat: GC bias, unevenness and short amplicons."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from simulators import binding

from jointchip.data.gc import GcContent, strong_bases
from jointchip.reads.gc_bias import learn_gc_bias
from jointchip.sites.coupled import fit
from jointchip.sites.sources import line_data

SIZE = 8_000_000


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture(scope="module")
def genome():
    """The bins of a random sequence, and the GC content of the 200 bases about each base."""
    random = np.random.default_rng(0)
    wave = gaussian_filter1d(random.normal(size=SIZE // 50), 3)
    is_strong = random.random(SIZE) < np.repeat(0.44 + 0.09 * wave / wave.std(), 50)
    strong = strong_bases(np.where(is_strong, b"G", b"A").tobytes().decode())
    return GcContent({"chr1": SIZE}, np.array([0, len(strong)]), strong), uniform_filter1d(
        1.0 * is_strong, 200
    )


def landscape(random, liked=None):
    """Its sites lie where `liked` is highest."""
    land = binding.landscape(random, SIZE, 400, 0)
    if liked is not None:
        places = np.arange(2000, SIZE - 2000, 1500)
        land.sites[:] = np.sort(places[np.argsort(-liked[places])[:400]])
    return land


def library(land, random, per_site, bias, depth=1):
    """The background is multiplied by `bias`, which has a value for each base. The sites are not."""
    flat = binding.library(land, random, 0, depth=depth * bias.max())
    kept = random.random(len(flat.position)) * bias.max() < bias[flat.position + 100 - 200 * flat.reverse]
    peaks = binding.library(replace(land, region_bias=0 * land.region_bias), random, per_site, depth=depth)
    names = ("position", "span", "reverse", "paired")
    columns = {name: np.r_[getattr(flat, name)[kept], getattr(peaks, name)] for name in names}
    order = np.argsort(columns["position"])
    return replace(
        flat, offsets=np.array([0, len(order)]), **{name: own[order] for name, own in columns.items()}
    )


def true_and_false(land, source, control=None, gc=None):
    sources = {"chip": source} | ({"control": control} if control else {})
    data = line_data(sources, {"chip": list(sources)[1:]}, dict.fromkeys(sources, "file"), gc=gc)
    true = binding.true_calls(land, fit(data).sites.query("qvalue <= 0.05"))
    return true.sum(), (~true).sum()


def gc_bias(content, fold):
    return fold ** ((content.clip(0.2, 0.7) - 0.44) / 0.2)


@pytest.mark.parametrize("fold", [0.5, 1, 3])
def test_the_curve_is_that_of_the_background_though_the_factor_likes_gc(genome, random, fold):
    gc, content = genome
    curve = learn_gc_bias(library(landscape(random, content), random, 25, gc_bias(content, fold)), gc).curve
    assert curve[60] / curve[40] == pytest.approx(fold, rel=0.12)


def test_the_factor_of_a_stretch_is_the_mean_over_its_bases(genome, random):
    gc, content = genome
    bias = gc_bias(content, 3)
    learnt = learn_gc_bias(library(landscape(random), random, 0, bias), gc)
    starts = random.integers(SIZE - 1000, size=200)
    expected = [bias[start : start + 1000].mean() / bias.mean() for start in starts]
    np.testing.assert_allclose(learnt.mean(["1"], 0, starts, starts + 1000), expected, rtol=0.1)
    assert (learnt.mean(["absent"], 0, starts, starts + 1000) == 1).all()


@pytest.mark.parametrize(("per_site", "least"), [(0, 0), (8, 200)])
def test_gc_bias_that_the_control_lacks_gives_no_sites(genome, random, per_site, least):
    (gc, content), land = genome, landscape(random)
    chip = library(land, random, per_site, gc_bias(content, 3))
    true, false = true_and_false(land, chip, binding.library(land, random, 0), gc)
    assert true >= least and false <= 2 + 0.08 * true


def test_an_array_loses_its_gc_bias_but_not_its_gc_rich_sites(genome, random):
    gc, content = genome
    land = landscape(random, content)
    flat = binding.array(land, random, 2.5)
    biased = replace(flat, value=flat.value + (10 * content[flat.start + 12]).astype(np.float32))
    true, false = true_and_false(land, biased, gc=gc)
    assert true >= 0.9 * true_and_false(land, flat)[0] and false <= 0.08 * true


@pytest.mark.parametrize("control_depth", [0, 0.1])
def test_an_uneven_background_is_seen_in_the_library_itself(random, control_depth):
    land, bias = landscape(random), np.repeat(random.lognormal(0, 0.5, SIZE // 300 + 1), 300)
    control = library(land, random, 0, bias, control_depth) if control_depth else None
    true, false = true_and_false(land, library(land, random, 8, bias), control)
    assert true >= 100 and false <= 0.08 * true


def test_amplicons_of_a_kilobase_are_not_sites_even_without_a_control(random):
    land, bias = landscape(random), np.ones(SIZE)
    bias[random.integers(SIZE - 1000, size=(50, 1)) + np.arange(1000)] = 6
    true, false = true_and_false(land, library(land, random, 25, bias))
    assert true >= 350 and false <= 0.05 * true
