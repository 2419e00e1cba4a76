"""A figure for each experiment: a row for each measure, and a column for each copula."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter
from PIL import Image

# Okabe and Ito's colours, and a marker each, so that colour is never the only cue.
STYLES = {
    "CPC": ("#0072B2", "o"),
    "CBIC": ("#E69F00", "s"),
    "BGe": ("#CC79A7", "D"),
    "G-CMIIC": ("#009E73", "^"),
    "B-CMIIC": ("#D55E00", "v"),
    "OrderSearch": ("#000000", "*"),
}
MEASURES = {"f_score": "F-score of the skeleton", "shd": "SHD", "seconds": "CPU seconds"}
_SHD_TICKS = 0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000
_MOST_TICKS = 6


def draw_figures(runs: pd.DataFrame, folder: Path) -> list[Path]:
    paths = []
    for network, part in runs.groupby("network"):
        if network == "alarm":
            against, title = "rows", "ALARM: 37 nodes, 46 arcs"
        else:
            against, title = "nodes", f"Random DAGs: {part['rows'].iloc[0]:,} rows"
        paths.append(folder / f"thesis-{against}.png")
        _figure(part, against, title).savefig(paths[-1], dpi=90)
        with Image.open(paths[-1]) as image:  # With a palette it takes a third of the space.
            small = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
        small.save(paths[-1], optimize=True)
    return paths


def _figure(runs: pd.DataFrame, against: str, title: str) -> Figure:
    copulas = runs["copula"].unique()
    figure = Figure(figsize=(max(3.6 * len(copulas), 8), 8.5), layout="constrained")
    panels = figure.subplots(len(MEASURES), len(copulas), sharex=True, sharey="row", squeeze=False)
    for row, (measure, label) in zip(panels, MEASURES.items(), strict=True):
        for panel, copula in zip(row, copulas, strict=True):
            _curves(panel, runs[runs["copula"] == copula], against, measure)
        row[0].set_ylabel(label)
    for top, bottom, copula in zip(panels[0], panels[-1], copulas, strict=True):
        top.set_title(f"{copula.capitalize()} copula")
        bottom.set_xlabel(against)
    _set_scales(*panels[:, 0], runs, against)
    lines = {line.get_label(): line for panel in panels[0] for line in panel.lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(f"{title}. Lines are means; bands span the repeats.")
    return figure


def _curves(panel: Axes, runs: pd.DataFrame, against: str, measure: str) -> None:
    for learner, part in runs.groupby("learner", sort=False):
        colour, marker = STYLES[learner]
        values = part[measure].astype(float).groupby(part[against])
        mean = values.mean()
        panel.plot(mean, color=colour, marker=marker, markersize=5, label=learner)
        panel.fill_between(mean.index, values.min(), values.max(), color=colour, alpha=0.15, lw=0)
    panel.grid(color="0.9")
    panel.spines[["top", "right"]].set_visible(False)


def _set_scales(f_score: Axes, shd: Axes, seconds: Axes, runs: pd.DataFrame, against: str) -> None:
    f_score.set_ylim(top=1.01)
    shd.set_yscale("symlog", linthresh=2, linscale=0.4)  # Logarithmic, but with a place for 0.
    shd.set_yticks(_SHD_TICKS)
    shd.set_ylim(-0.3, 1.3 * runs["shd"].max() + 1)
    if runs["seconds"].notna().any():
        seconds.set_yscale("log")
    if against == "rows":
        seconds.set_xscale("log")
    places = sorted(runs[against].unique())
    seconds.set_xticks(places[:: 1 + (len(places) - 1) // _MOST_TICKS])
    for axis in shd.yaxis, seconds.yaxis, seconds.xaxis:
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_locator(NullLocator())
