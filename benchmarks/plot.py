"""A comparison as a picture: mean macro-F1 against mean fit time, with a panel for each group of sets."""

import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox
from summary import Comparison
from tools import is_ours

PANEL_INCHES = (5.2, 3.7)
OUR_STYLE = {"color": "#0b5cad", "marker": "o"}
PEER_STYLE = {"color": "#b4500a", "marker": "s"}
# Text stays text, which keeps an SVG small, and the same results give the same file.
SETTINGS = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "classify"}
# Where a label may go, from the most to the least wanted: in points from its marker, and in these directions.
DISTANCES = (7, 16, 27, 40, 55)
DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
HORIZONTAL = {1: "left", 0: "center", -1: "right"}
VERTICAL = {1: "bottom", 0: "center", -1: "top"}
MARKER_RADIUS = 5  # in pixels


def plot(comparison: Comparison, path: Path) -> None:
    groups = comparison.groups
    n_columns = min(len(groups), 2)
    n_rows = math.ceil(len(groups) / n_columns)
    width, height = PANEL_INCHES
    with matplotlib.rc_context(SETTINGS):
        figure = Figure((width * n_columns, height * n_rows), dpi=100, layout="constrained")
        FigureCanvasAgg(figure)
        panels = []
        for position, (group, sets) in enumerate(groups.items(), start=1):
            axes = figure.add_subplot(n_rows, n_columns, position)
            panels.append((axes, _draw_points(axes, comparison, group, sets)))
        # Labels are placed by pixels, so the layout must not move after this.
        figure.canvas.draw()
        figure.set_layout_engine("none")
        for axes, points in panels:
            _label_points(axes, points)
        figure.savefig(path, metadata={"Date": None})


def _style(tool: str) -> dict[str, str]:
    return OUR_STYLE if is_ours(tool) else PEER_STYLE


def _draw_points(axes: Axes, comparison: Comparison, group: str, sets: list[str]) -> dict[str, tuple[float, float]]:
    """Of the tools that finished all of the sets."""
    tried = comparison.tools_tried_on(sets)
    complete = [tool for tool in tried if comparison.finished(tool, sets) == sets]
    points = {tool: (comparison.mean(tool, "fit", sets), comparison.mean(tool, "f1", sets)) for tool in complete}
    for tool, (seconds, score) in points.items():
        axes.plot(seconds, score, markersize=5.5, **_style(tool))

    x_label = "Mean fit time in seconds, on a log scale"
    left_out = [tool for tool in tried if tool not in complete]
    if left_out:
        x_label += f"\nDid not finish every set: {', '.join(left_out)}"
    axes.set(xscale="log", xlabel=x_label, ylabel="Mean macro-F1")
    axes.set_title(f"{group.capitalize()} sets ({len(sets)})", loc="left", fontweight="bold")
    if points:
        times = [seconds for seconds, _ in points.values()]
        axes.set_xlim(min(times) / 2.2, max(times) * 2.2)
    axes.margins(y=0.2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    return points


def _label_points(axes: Axes, points: dict[str, tuple[float, float]]) -> None:
    pixels = [axes.transData.transform(point) for point in points.values()]
    taken = [Bbox([pixel, pixel]).padded(MARKER_RADIUS) for pixel in pixels]
    for tool, point in points.items():
        label = axes.annotate(tool, point, (0, 0), textcoords="offset points", color=_style(tool)["color"])
        distance = _move_to_a_free_place(label, axes.bbox, taken)
        taken.append(label.get_window_extent().padded(1))
        if distance > DISTANCES[0]:
            line = {"arrowstyle": "-", "color": "0.6", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 3}
            axes.annotate("", point, label.get_position(), textcoords="offset points", arrowprops=line)


def _move_to_a_free_place(label: Text, panel: Bbox, taken: list[Bbox]) -> int:
    """Gives its distance from the marker. If no place is free, it stays in the last one."""
    for distance in DISTANCES:
        for right, up in DIRECTIONS:
            step = distance / math.hypot(right, up)
            label.set(position=(right * step, up * step), ha=HORIZONTAL[right], va=VERTICAL[up])
            box = label.get_window_extent()
            is_inside = all(panel.contains(*corner) for corner in box.corners())
            if is_inside and not box.count_overlaps(taken):
                return distance
    return DISTANCES[-1]
