import numpy as np
import pandas as pd
import pyBigWig
import pytest
from studies import snakemake, table, write_study

MODELS = ["coupled", "published"]
NARROW_PEAK = ["chrom", "start", "end", "name", "score", "strand", "strength", "p", "q", "peak"]


def peaks(path):
    return pd.read_csv(path, sep="\t", names=NARROW_PEAK)


def covered(sites, chroms, positions, slack=0):
    return np.array(
        [
            ((sites["chrom"] == chrom) & (sites["start"] - slack <= at) & (at < sites["end"] + slack)).any()
            for chrom, at in zip(chroms, positions, strict=True)
        ]
    )


@pytest.mark.parametrize("line", ["naive", "Th1"])
def test_demo_finds_the_planted_sites(demo, line):
    sites, truth = (
        peaks(demo / f"results/sites/TF/{line}/sites.narrowPeak"),
        table(demo / "toy/true_sites.tsv"),
    )
    found = covered(sites, truth["chrom"], truth["position"])
    assert found[truth[line]].mean() > 0.9 and len(sites) < 1.15 * truth[line].sum()
    assert ((sites["peak"] >= 0) & (sites["peak"] < sites["end"] - sites["start"]) & (sites["q"] > 1)).all()
    track, best = (
        pyBigWig.open(str(demo / f"results/sites/TF/{line}/posterior.bw")),
        sites.loc[sites["strength"].idxmax()],
    )
    assert track.stats(best["chrom"], int(best["start"]), int(best["end"]), type="max", exact=True)[0] > 0.9


def test_demo_compares_the_lines(demo):
    calls, truth = table(demo / "results/sites/TF/calls.tsv"), table(demo / "toy/true_sites.tsv")
    both = pd.merge_asof(
        calls.sort_values("summit"),
        truth.sort_values("position"),
        left_on="summit",
        right_on="position",
        by="chrom",
        direction="nearest",
    )
    differs = both["naive"] != both["Th1"]
    assert both["differential"][differs].mean() > 0.85 and differs[both["differential"]].mean() > 0.85
    assert calls["distance"].median() < 1000 and calls["nearest_gene"].str.startswith("Gene").all()


def test_baselines_need_both_assays(demo):
    assert not (demo / "results/sites/TF/naive/baselines").exists()
    baselines = {path.stem: peaks(path) for path in (demo / "results/sites/TF/Th1/baselines").iterdir()}
    assert set(baselines["array"]["chrom"]) == {"chr1"}
    assert 50 < len(baselines["intersection"]) < len(baselines["seq"]) <= 1.1 * len(baselines["union"])


@pytest.mark.parametrize("model", MODELS)
def test_real_factors(real_data, tmp_path, model):
    nrsf, mcf7 = real_data / "nrsf_chr22", real_data / "mcf7_chr21_chip_and_seq"
    chip, mock = nrsf / "NRSF_chip_chr22.bam", nrsf / "NRSF_mock_chr22.bam"
    rows = [
        ("a", "chip", "TF", chip),
        ("b", "chip", "", mock),
        ("c", "mock", "TF", mock),
        ("d", "mock", "", chip),
    ]
    write_study(tmp_path / "nrsf", rows, sites={"model": model})
    snakemake(tmp_path / "nrsf", "sites")
    reads = pd.concat(pd.read_csv(path, sep="\t") for path in nrsf.glob("chipFC*"))
    at = np.sort(reads.loc[reads["chr"] == "chr22", "position"])
    dense = np.flatnonzero(at[29:] - at[:-29] < 200)
    places = [
        int(np.median(at[run + 15])) for run in np.split(dense, np.flatnonzero(np.diff(at[dense]) > 500) + 1)
    ]
    sites = peaks(tmp_path / "nrsf/results/sites/TF/chip/sites.narrowPeak")
    assert covered(sites, ["chr22"] * len(places), places, 100).mean() >= 0.9
    assert len(peaks(tmp_path / "nrsf/results/sites/TF/mock/sites.narrowPeak")) <= 5
    assert pyBigWig.open(str(tmp_path / "nrsf/results/sites/TF/mock/posterior.bw")).chroms("chr22")

    files = [("ER", "chipseq_treatment.bam"), ("", "chipseq_input.bam"), ("ER", "ER_chipchip.bedGraph.gz")]
    write_study(
        tmp_path / "mcf7", [(name, "MCF7", ab, mcf7 / name) for ab, name in files], sites={"model": model}
    )
    snakemake(tmp_path / "mcf7", "sites")
    sites = peaks(tmp_path / "mcf7/results/sites/ER/MCF7/sites.narrowPeak")
    assert covered(sites, ["chr21"] * 3, [15_504_587, 15_494_089, 15_467_528], 100).all()
