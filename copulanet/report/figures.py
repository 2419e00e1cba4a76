"""Matplotlib figures: a graph, a pair's copula, and real rows against sampled ones."""

from collections.abc import Hashable, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from copulanet.arrays import Floats, Ints
from copulanet.copulas.base import rank_sample
from copulanet.copulas.empirical import BernsteinCopula
from copulanet.errors import needing
from copulanet.report.drawing import COLOURS, CORNER, DASHES, Box, Drawing, Line
from copulanet.report.sample import Positions, positions, sample_rows
from copulanet.report.text import FONT_SIZE, label

with needing("matplotlib", "plot"):
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
    from matplotlib.path import Path

MOST_POINTS = 2000
BINS = 30
FEW_VALUES = 15  # Up to these, points are spread about each value.
LARGEST_INCHES = 30

# Matplotlib would take a name with two dollar signs for a formula.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def paint_graph(drawing: Drawing, axes: Axes | None) -> Axes:
    width, height = drawing.size.real, drawing.size.imag
    if axes is None:
        inches = min(1 / 96, LARGEST_INCHES / max(width, height))
        axes = pyplot.figure(figsize=(width * inches, height * inches)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    axes.set_axis_off()
    axes.apply_aspect()
    points = axes.bbox.width / axes.figure.dpi * 72 / width  # To each pixel of the drawing.
    for line in reversed(drawing.lines):
        _paint_line(axes, line, points)
    for box in drawing.boxes:
        _paint_box(axes, box, points)
    return axes


def _paint_line(axes: Axes, line: Line, points: float) -> None:
    curve = _pairs(line.route.curve)
    path = Path(curve, [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1))
    dashes = "solid" if line.head else (0, [length / line.width for length in DASHES])
    paint: dict[str, Any] = {"color": COLOURS[line.kind], "alpha": line.opacity}
    axes.add_artist(PathPatch(path, fill=False, lw=line.width * points, ls=dashes, **paint))
    if line.head:
        axes.add_artist(Polygon(_pairs(line.head), lw=0, **paint))


def _paint_box(axes: Axes, box: Box, points: float) -> None:
    corner, size, shape = box.corner, box.size, f"round,pad=0,rounding_size={CORNER}"
    paint: dict[str, Any] = {"fc": COLOURS["box"], "ec": COLOURS["border"], "lw": points}
    axes.add_artist(
        FancyBboxPatch((corner.real, corner.imag), size.real, size.imag, shape, **paint)
    )
    font = {"size": FONT_SIZE * points, "color": COLOURS["text"], **_PLAIN}
    axes.text(box.centre.real, box.centre.imag, box.label, ha="center", va="center", **font)


def _pairs(points: Sequence[complex]) -> Floats:
    return np.column_stack([np.real(points), np.imag(points)])


def paint_copula(pair: pd.DataFrame, degree: int | None, axes: Axes | None) -> Axes:
    copula, table = BernsteinCopula.fit(pair, degree), rank_sample(pair)
    if axes is None:
        axes = pyplot.subplots(figsize=(5.4, 4.5), layout="constrained")[1]
    u, v = np.meshgrid(*[np.linspace(0, 1, 61)] * 2)
    density = copula.density(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
    # From 0 to at least 2, or the noise about an independent pair's 1 would fill the scale.
    levels = np.linspace(0, max(np.ceil(np.quantile(density, 0.99)), 2), 11)
    shading = axes.contourf(u, v, density, levels, cmap="Blues", extend="max")
    axes.figure.colorbar(shading, ax=axes, label="copula density")
    shown = sample_rows(table.rows, 2, MOST_POINTS)
    x, y = ((table.spread_ranks(j)[shown] + 0.5) / table.rows for j in (0, 1))
    axes.scatter(x, y, 3, COLOURS["text"], alpha=0.4, linewidths=0)
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set_xlabel(f"rank of {label(pair.columns[0])}", **_PLAIN)
    axes.set_ylabel(f"rank of {label(pair.columns[1])}", **_PLAIN)
    return axes


def paint_samples(real: pd.DataFrame, sampled: pd.DataFrame, names: Sequence[Hashable]) -> Figure:
    side = 1.5 * len(names) + 1
    figure = pyplot.figure(figsize=(side, side), layout="constrained")
    grid = figure.subplots(len(names), len(names), sharex="col", squeeze=False)
    sets = {"real": np.arange(len(real)), "sampled": len(real) + np.arange(len(sampled))}
    # Both tables at once, so that a category has one place.
    columns = [positions(_joined(real[name], sampled[name])) for name in names]
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        _paint_margins(grid[j, j], column, sets)
        grid[-1, j].set_xlabel(label(name), size=8, **_PLAIN)
        grid[j, 0].set_ylabel(label(name), size=8, **_PLAIN)
        if column.labels is not None:
            step = 1 + (len(column.labels) - 1) // FEW_VALUES
            ticks = range(0, len(column.labels), step)
            grid[-1, j].set_xticks(ticks, column.labels[::step], rotation=90, **_PLAIN)

    rng = np.random.default_rng(0)
    spread = [_spread(column, rng) for column in columns]
    for i, j in permutations(range(len(names)), 2):
        rows, colour = (sets["real"], "C0") if i > j else (sets["sampled"], "C1")
        rows = rows[sample_rows(len(rows), 2, MOST_POINTS)]
        grid[i, j].scatter(spread[j][rows], spread[i][rows], 3, colour, alpha=0.3, linewidths=0)
        grid[i, j].set_ylim(grid[i, i].get_xlim(), auto=False)
    for axes in grid.flat:
        axes.set_yticks([])
        axes.tick_params(labelsize=7)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _joined(real: pd.Series, sampled: pd.Series) -> pd.Series:
    """Both in one type, since pandas would fall back on objects, which have lost their order."""
    if real.dtype.kind in "mM":  # A model keeps times as text.
        return pd.concat([real, sampled.astype(object).astype(real.dtype)])
    cells = pd.concat([real, sampled])
    typed = [each.cat for each in (real, sampled) if each.dtype == "category"]
    if not typed:
        return cells
    order = [*max(typed, key=lambda each: bool(each.ordered)).categories, *cells.dropna().unique()]
    return cells.astype(object).astype(pd.CategoricalDtype(list(dict.fromkeys(order))))


def _paint_margins(axes: Axes, column: Positions, sets: dict[str, Ints]) -> None:
    distinct, step = _levels(column)
    # Each bin spans a whole number of steps, or rounded values would fill some more than others.
    low, high = (distinct[[0, -1]] if len(distinct) else np.zeros(2)) + np.array([-step, step]) / 2
    width = step * np.ceil((high - low) / step / BINS)
    bins = low + width * np.arange(np.ceil((high - low) / width - 1e-9) + 1)
    for k, (name, rows) in enumerate(sets.items()):
        counts = np.histogram(column.values[rows], bins)[0]
        axes.stairs(counts / (counts.sum() or 1), bins, color=f"C{k}", label=name)


def _spread(column: Positions, rng: np.random.Generator) -> Floats:
    distinct, step = _levels(column)
    reach = 0.3 * step if len(distinct) <= FEW_VALUES else 0
    return column.values + rng.uniform(-reach, reach, len(column.values))


def _levels(column: Positions) -> tuple[Floats, float]:
    """The distinct values, and the least step between them."""
    distinct = np.unique(column.values[~np.isnan(column.values)])
    if len(distinct) < 2:
        return distinct, 1.0
    return distinct, float(max(np.diff(distinct).min(), np.ptp(distinct) * 1e-6))
