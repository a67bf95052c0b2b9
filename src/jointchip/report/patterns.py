"""The common patterns across lines, as an UpSet-style plot."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from jointchip.report.blocks import Picture
from jointchip.report.drawing import BLUE, GREY, INK, NARROW, WIDE, label_rows, svg_of

_SHOWN = 12


def pattern_picture(patterns: pd.Series, lines: list[str], noun: str, verb: str) -> Picture:
    sizes = patterns.value_counts().sort_index().sort_values(ascending=False, kind="stable")[:_SHOWN]
    digits = np.array([list(pattern) for pattern in sizes.index])
    marked, unmarked = digits == "1", digits == "0"
    is_wide, rows_height = len(lines) > 16, 0.17 * len(lines) + 0.2
    figure = Figure(figsize=(WIDE if is_wide else NARROW, 2.4 + rows_height), layout="constrained")
    bars, dots = figure.subplots(2, sharex=True, height_ratios=[2, rows_height])
    uniform = ~(marked.any(axis=1) & unmarked.any(axis=1))
    drawn = bars.bar(range(len(sizes)), sizes, color=[GREY if same else BLUE for same in uniform])
    bars.bar_label(
        drawn, [f"{size:,}" for size in sizes], fontsize=7, rotation=90 * (len(sizes) > 8), padding=2
    )
    bars.set(yscale="log", ylim=(0.7, sizes.max() * 8), ylabel=f"{noun}s (log scale)")
    bars.yaxis.set_major_formatter("{x:,.0f}")
    bars.minorticks_off()
    column, row = np.indices(marked.shape).reshape(2, -1)
    dots.scatter(column, row, s=45, color=np.select([marked, unmarked], [INK, "#E3E5E8"], "none").ravel())
    label_rows(dots, lines)
    dots.set(xticks=[], xlabel="pattern", ylabel="cell line")
    caption = (
        f"A bar counts the {noun}s most probably {verb} in just the lines with a dark dot; blue ones differ."
        + " A line without a dot was not measured." * ("-" in digits)
    )
    return Picture("Common patterns", caption, svg_of(figure), is_wide)
