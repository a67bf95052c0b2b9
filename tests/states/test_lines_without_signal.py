import numpy as np
import pandas as pd
import pytest

import jointchip

MARKED = np.arange(900) % 3 == 0


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(5)
    level = 30 * random.lognormal(0, 0.15, len(MARKED))
    columns = {name: random.poisson(level * (1 + 12 * MARKED * (name in "ab"))) for name in "abcd"}
    return pd.DataFrame({"gene_id": [f"g{number}" for number in range(len(MARKED))], **columns})


def call(counts, lines, depleted="", model="correlated"):
    """`lines` gives each sample's line. Only a and b have signal."""
    rows = [(name, line, "H3K4me3", "yes" * (name in depleted)) for name, line in lines.items()]
    samples = pd.DataFrame(rows, columns=["sample", "cell_line", "antibody", "depleted"])
    return jointchip.call_genes(counts, samples, model=model)


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_a_failed_line_is_empty_and_changes_no_other(counts, model):
    with_it, without = (
        call(counts, lines, model=model) for lines in ({"c": "C", "a": "A", "b": "B"}, {"a": "A", "b": "B"})
    )
    assert with_it.calls.filter(like=".C").isna().all(axis=None)
    assert (with_it.calls["pattern"] == "-" + without.calls["pattern"]).all()
    others = without.calls.drop(columns="pattern")
    pd.testing.assert_frame_equal(with_it.calls[others.columns], others)
    assert with_it.libraries["status"][0] == "failed" and "`depleted`" in with_it.libraries["note"][0]


@pytest.mark.parametrize("model", ["correlated", "published"])
@pytest.mark.parametrize("intact", [{"a": "A"}, {"a": "A", "b": "B"}])
def test_a_depleted_line_without_signal_has_lost_every_mark(counts, model, intact):
    result = call(counts, {"c": "KO", "d": "KO", **intact}, "cd", model)
    calls = result.calls
    assert (calls["differential"] == MARKED).mean() > 0.98 and (calls["posterior.KO"] == 0).all()
    assert (
        calls["pattern"].str.startswith("0").all() and abs(calls["log2_enrichment.KO"][MARKED].median()) < 0.3
    )
    assert (result.libraries["status"] == "ok").all()


def test_depleted_changes_nothing_where_there_is_signal(counts):
    lines = {"a": "A", "b": "B"}
    pd.testing.assert_frame_equal(call(counts, lines, "b").calls, call(counts, lines).calls)


def test_a_failed_replicate_leaves_its_line_to_the_others(counts):
    result = call(counts, {"a": "A", "c": "A"})
    pd.testing.assert_frame_equal(result.calls, call(counts, {"a": "A"}).calls)
    assert "stand for that line" in result.libraries["note"][1]


@pytest.mark.parametrize("model", ["correlated", "published"])
def test_no_usable_library_is_no_error(counts, model):
    calls = call(counts, {"c": "C", "d": "D"}, model=model).calls
    assert set(calls["pattern"]) == {"--"} and not calls["differential"].any()
    assert calls.filter(like="posterior").isna().all(axis=None)


def test_a_copied_column_is_no_replicate(counts):
    with pytest.raises(jointchip.InputError, match="'a' and 'c' have the same count"):
        call(counts.assign(c=counts["a"]), {"a": "A", "c": "A"})


def test_samples_may_be_named_start_and_end(counts):
    renamed = call(counts.rename(columns={"a": "start", "b": "end"}), {"start": "A", "end": "B"})
    pd.testing.assert_frame_equal(renamed.calls, call(counts, {"a": "A", "b": "B"}).calls)


def test_every_peak_of_a_table_is_lost_in_a_knockout(counts):
    peaks = counts[MARKED].drop(columns="gene_id").assign(chrom="chr1", start=np.arange(300) * 5000)
    samples = pd.DataFrame(
        {"sample": list("abc"), "cell_line": "x", "antibody": "TF", "depleted": [np.nan, 0, 1]}
    )
    calls = jointchip.call_regions(peaks.assign(end=peaks["start"] + 400), samples).calls
    assert (calls["pattern"] == "10").all() and calls["differential"].all()
