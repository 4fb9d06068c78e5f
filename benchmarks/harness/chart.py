"""Our figures beside GraphRAG's, as one small panel for each."""

import math
import textwrap
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas

from benchmarks.harness.figures import Figure

_COLUMNS = 3
_COLOURS = ("#2563eb", "#a1a1aa")


def draw(figures: list[Figure], path: Path) -> None:
    rows = math.ceil(len(figures) / _COLUMNS)
    # Text stays text, and IDs are fixed, so that the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9}):
        canvas = Canvas(figsize=(10, 1.4 * rows), layout="constrained")
        for index, figure in enumerate(figures):
            values = [figure.value, figure.peer or 0]
            panel = canvas.add_subplot(rows, _COLUMNS, index + 1)
            bars = panel.barh(["Ours", "GraphRAG"], values, color=_COLOURS)
            panel.bar_label(bars, [figure.text(value) for value in values], padding=3)
            better = "less" if figure.less_is_better else "more"
            panel.set_title(textwrap.fill(figure.measure, 38), loc="left", fontsize=9)
            panel.set_xlabel(f"{better} is better", loc="left", fontsize=8, color="#71717a")
            panel.set(xlim=(0, 1.35 * max(values)), xticks=[])
            panel.invert_yaxis()
            panel.tick_params(length=0)
            panel.spines[["top", "right", "bottom"]].set_visible(False)
        canvas.savefig(path, metadata={"Date": None, "Creator": None})
