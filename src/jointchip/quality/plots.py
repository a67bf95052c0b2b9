"""Fingerprints and heat maps as SVG (docs/quality.md)."""

import html
import logging
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jointchip.chromosomes import examples
from jointchip.quality.deeptools import run_deeptools
from jointchip.quality.regions import Places, bed_rows, spread_over

log = logging.getLogger(__name__)

_FEWEST_ROWS = 5  # fewer show no pattern
_MOST_WINDOWS, _WINDOW = 10_000, 1000  # enough for a smooth curve
_CURVE_POINTS = 400
_MOST_ROWS, _COLUMNS = 1000, 40  # of a heat map; more rows than it has pixels
_DOTS_PER_INCH = 60  # keeps eight noisy heat maps near 200 kB
_LABEL_WIDTH = 14  # letters above one heat map; deepTools 4 would break longer lines again


@dataclass(frozen=True)
class Tracks:
    """The libraries of one plot, linked into a scratch folder under names that deepTools cannot mistake."""

    folder: Path
    samples: list[str]
    lengths: dict[str, int]  # the chromosomes that all of them have
    left_out: int

    @property
    def files(self) -> str:
        return " ".join(f"{number}.bw" for number in range(len(self.samples)))

    @property
    def caveat(self) -> str:
        drawn = len(self.samples)
        return f"; {drawn} of {drawn + self.left_out} libraries" if self.left_out else ""


def link_tracks(paths: Mapping[str, str], left_out: int, folder: Path) -> Tracks:
    """deepTools needs one spelling of the chromosomes, so a library that shares none with the first is left out."""
    import pyBigWig

    samples: list[str] = []
    lengths: dict[str, int] = {}
    for sample, path in paths.items():
        with pyBigWig.open(str(Path(path).resolve())) as track:
            own = track.chroms()
        if shared := {name: min(size, own[name]) for name, size in (lengths or own).items() if name in own}:
            (folder / f"{len(samples)}.bw").symlink_to(Path(path).resolve())
            samples, lengths = [*samples, sample], shared
    return Tracks(folder, samples, lengths, left_out + len(paths) - len(samples))


def fingerprint_windows(tracks: Tracks) -> list[str]:
    # plotFingerprint would read every window of a bigWig, which takes minutes on a large genome.
    return bed_rows(
        spread_over(tracks.lengths, _MOST_WINDOWS, _WINDOW), tracks.lengths, _MOST_WINDOWS, _WINDOW
    )


def fingerprint_curves(tracks: Tracks, rows: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Shares of the windows, emptiest first, and each library's share of coverage in them."""
    (tracks.folder / "windows.bed").write_text("".join(rows))
    run_deeptools(
        "multiBigwigSummary", f"BED-file --BED windows.bed -b {tracks.files} -p 1 -o means.npz", tracks.folder
    )
    with np.load(tracks.folder / "means.npz") as stored:
        means = np.sort(np.nan_to_num(stored["matrix"]), axis=0)
    running = np.cumsum(np.pad(means, ((1, 0), (0, 0))), axis=0)
    drawn = np.linspace(0, len(means), _CURVE_POINTS).astype(int)
    return drawn / len(means), running[drawn] / np.where(running[-1] > 0, running[-1], 1)


def fingerprint(tracks: Tracks) -> str:
    from jointchip.report import drawing

    if len(rows := fingerprint_windows(tracks)) < _FEWEST_ROWS:
        return _too_few(rows, tracks)
    windows, shares = fingerprint_curves(tracks, rows)
    colours = (drawing.BLUE, drawing.ORANGE, drawing.GREEN, drawing.PURPLE)
    with drawing.style():
        figure, axes = drawing.canvas(height=3.6)
        axes.plot([0, 1], [0, 1], color=drawing.GREY, linewidth=0.8, linestyle=":")
        curves = [
            axes.plot(
                windows, share, color=colours[k % len(colours)], linestyle="-" if k < len(colours) else "--"
            )[0]
            for k, share in enumerate(shares.T)
        ]
        axes.legend(curves, list(map(drawing.short, tracks.samples)), loc="upper left", fontsize=8)
        axes.set(xlabel=f"Share of {_WINDOW:,} bp windows, emptiest first", ylabel="Share of coverage")
        axes.set_title(f"Up to {_MOST_WINDOWS:,} windows{tracks.caveat}", fontsize=9)
        return drawing.svg_of(figure)


def _label(sample: str) -> str:
    # The space keeps a name from being read as an option.
    return " " + "\n".join(textwrap.wrap(sample, _LABEL_WIDTH, max_lines=4, placeholder="…"))


def heat_map(tracks: Tracks, places: Places, centre: str, reach: int) -> str:
    """Coverage within `reach` of the places, each of which is a `centre`, such as a summit."""
    if len(rows := bed_rows(places, tracks.lengths, _MOST_ROWS)) < _FEWEST_ROWS:
        return _too_few(rows, tracks)
    (tracks.folder / "places.bed").write_text("".join(rows))
    run_deeptools(
        "computeMatrix",
        f"reference-point -R places.bed -S {tracks.files} -a {reach} -b {reach} --binSize {2 * reach // _COLUMNS}"
        " --missingDataAsZero -p 1 -o matrix.gz",
        tracks.folder,
    )
    run_deeptools(
        "plotHeatmap",
        f"-m matrix.gz -o plot.svg --colorMap viridis --zMin 0 --heatmapHeight 9 --heatmapWidth 4 --dpi {_DOTS_PER_INCH}"
        " --interpolationMethod nearest --legendLocation none --refPointLabel 0",
        tracks.folder,
        f"--xAxisLabel=from {centre}",
        "--yAxisLabel=mean per million",
        "--regionsLabel",
        f"{len(rows):,} of {len(places.position):,} {centre}s",
        f"--plotTitle=Fragments per million{tracks.caveat}",
        "--samplesLabel",
        *map(_label, tracks.samples),
    )
    return (tracks.folder / "plot.svg").read_text("utf-8")


def _too_few(rows: list[str], tracks: Tracks) -> str:
    """A notice that stands in for the plot."""
    reason = (
        f"This plot was not drawn. It needs {_FEWEST_ROWS} regions, and there are {len(rows)} on the "
        f"libraries' chromosomes ({examples(tracks.lengths)})."
    )
    log.warning("%s", reason)
    lines = textwrap.wrap(reason, 60)
    texts = "".join(
        f'<text x="8" y="{20 * (k + 1)}">{html.escape(line)}</text>' for k, line in enumerate(lines)
    )
    height = 20 * len(lines) + 12
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="480" height="{height}" viewBox="0 0 480 {height}"'
        f' font-family="sans-serif" font-size="14">{texts}</svg>\n'
    )
