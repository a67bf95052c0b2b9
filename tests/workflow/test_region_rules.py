from studies import snakemake, table, write_study


def test_a_table_of_bins_gives_regions_with_their_nearest_genes(demo, tmp_path):
    counts, truth = table(demo / "results/counts/genes.tsv"), table(demo / "toy/true_genes.tsv")
    samples = {"naive_H3K4me3": "naive", "Th2_H3K4me3": "Th2"}
    bins = counts[list(samples)].assign(
        chrom="chr1", start=counts.index * 1000 + 7, end=counts.index * 1000 + 1007
    )
    bins[["chrom", "start", "end", *samples]].to_csv(tmp_path / "bins.csv", index=False)
    rows = [(sample, line, "H3K4me3", "") for sample, line in samples.items()]
    write_study(tmp_path, rows, counts="bins.csv", genome={"annotation": str(demo / "toy/genes.gtf")})
    assert "596 regions were analysed" in snakemake(tmp_path)
    calls = table(tmp_path / "results/regions/H3K4me3/calls.tsv")
    assert (calls["differential"] == (truth["naive"] != truth["Th2"])).mean() > 0.95
    assert calls["nearest_gene"].str.startswith("Gene").all()
    assert table(tmp_path / "results/regions/H3K4me3/counts.tsv")[bins.columns].equals(bins)
    assert table(tmp_path / "results/libraries.tsv")["status"].tolist() == ["ok", "ok"]
