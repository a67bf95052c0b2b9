from pathlib import Path
from tempfile import TemporaryDirectory

from jointchip.quality.deeptools import NoPlot
from jointchip.quality.plots import Tracks, fingerprint, heat_map, link_tracks, notice
from jointchip.quality.regions import Places
from jointchip.workflow.job import Job, log, run

GENE_REACH, SUMMIT_REACH = 3000, 1000  # a promoter's mark is wider than a factor's site


def draw(job: Job, tracks: Tracks) -> str:
    if job.settings["plot"] == "fingerprint":
        return fingerprint(tracks)
    if job.settings["plot"] == "summits":
        from jointchip.io.results import read_table

        sites = read_table(job.input.places[0])
        summits = Places(sites["chrom"].tolist(), sites["summit"].to_numpy(int), "+" * len(sites))
        return heat_map(tracks, summits, "summit", SUMMIT_REACH)
    from jointchip.io import store
    from jointchip.units.genes import of_types, start_sites

    annotation = store.load(job.input.places[0])
    genes = of_types(annotation["genes"], job.settings["types"], annotation["path"])
    starts = Places(genes["chrom"].tolist(), start_sites(genes), genes["strand"].tolist())
    return heat_map(tracks, starts, "gene start", GENE_REACH)


def main(job: Job) -> None:
    settings, paths = job.settings, dict(zip(job.settings["samples"], job.input.tracks, strict=True))
    with TemporaryDirectory() as scratch:
        try:
            svg = draw(job, link_tracks(paths, settings["left_out"], Path(scratch)))
        except Exception as error:  # the report waits for this file, and is worth having without the plot
            reason = str(error) if isinstance(error, NoPlot) else f"{type(error).__name__}: {error}"
            log.warning("The %s plot of %s was not drawn. %s", settings["plot"], settings["antibody"], reason)
            log.info("In detail:", exc_info=True)
            svg = notice(reason)
    job.output["plot"].write_text(svg, "utf-8")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
