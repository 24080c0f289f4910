"""One system's scores seen three ways: DET curve, histograms and Tippett plot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from locutor.arrays import Array
from locutor.metrics.detection import roc
from locutor.metrics.settings import MetricSettings
from locutor.report.plots.det import draw_det
from locutor.report.plots.sheet import Drawing, line_style, panels, styled


@styled
def draw_scores(name: str, targets: Array, nontargets: Array, settings: MetricSettings) -> Drawing:
    figure, (histograms, tippett, trade_off) = panels(3, (3.3, 3.3), gap=(0.8, 0))
    classes = {"Target": np.sort(targets), "Non-target": np.sort(nontargets)}
    ends = [scores[[len(scores) // 2000, -1 - len(scores) // 2000]] for scores in classes.values()]
    edges = np.histogram_bin_edges(np.concatenate(ends), 60)
    for index, (label, scores) in enumerate(classes.items()):
        _draw_class(histograms, tippett, scores, edges, label=f"{label} ({len(scores):,})", **line_style(index))
    histograms.set(title="Histograms", xlabel="Score", ylabel="Density", ylim=(0, 1.2 * histograms.get_ylim()[1]))
    histograms.legend(loc="upper right")
    tippett.set(title="Tippett plot", xlabel="Score", ylabel="Trials at or above the score (%)")
    tippett.grid(True)
    draw_det(trade_off, {"Scores": [roc(targets, nontargets)]}, settings)
    trade_off.set_title("Detection error trade-off")
    return Drawing(figure, name, "", f"Interpolated EER. DCF at {settings.describe_costs()}.")


def _draw_class(histograms: Axes, tippett: Axes, ordered: Array, edges: Array, **style: Any) -> None:
    histograms.stairs(np.histogram(ordered, edges)[0] / len(ordered) / np.diff(edges), edges, linewidth=1.4, **style)
    levels = np.linspace(edges[0], edges[-1], 600)
    tippett.plot(levels, 100 * (1 - np.searchsorted(ordered, levels) / len(ordered)), **style)
