"""The README's chart: each workload beside the fastest library that its target names, and MPM beside none too."""

import importlib
import importlib.util
from pathlib import Path

from .comparisons import Comparison, with_targets
from .results import BenchError, Results

LIBRARIES = {"openvdb": "OpenVDB", "nanovdb": "NanoVDB", "kokkos": "Kokkos", "taichi": "Taichi"}
NO_LIBRARY = "C++ by hand"
COLOURS = {"OpenVDB": "#0072b2", "NanoVDB": "#56b4e9", "Kokkos": "#009e73", "Taichi": "#e69f00", NO_LIBRARY: "#999999"}

# A workload, the way of Sporos, and the label.
ROWS = [
    ("mpm3d 128", "sporos", "MPM liquid, 524,288 particles"),
    ("snow 128", "sporos", "MPM snow, with an SVD"),
    ("poisson 128", "sporos", "Multigrid Poisson, 128³"),
    ("stencil shell", "sporos transform", "7-point stencil, thin shell"),
    ("stencil ball", "sporos transform", "7-point stencil, ball"),
    ("axpy shell", "sporos", "axpy loop, thin shell"),
    ("read shuffled shell", "sporos", "Reads, shuffled"),
    ("read scan shell", "sporos", "Reads, in scan order"),
    ("activate shuffled shell", "sporos", "Activating a list, shuffled"),
    ("activate scan shell", "sporos", "Activating a list, in scan order"),
    ("dilate shell", "sporos", "Dilation"),
    ("cycle small shell", "sporos", "Activate, loop and clear"),
    ("box stencil 256", "sporos", "Dense 7-point stencil"),
    ("dot in cache", "sporos", "Dense dot product, in cache"),
]


def bars_of(comparisons: list[Comparison]) -> list[tuple[str, float, str]]:
    """Each bar's label, ratio and library. The matrix of Kokkos Kernels is no grid, and is left to the table."""
    bars = []
    for workload, way, label in ROWS:
        rivals = [
            (c.ratio, LIBRARIES[name])
            for c in comparisons
            if c.ours.workload == workload and c.ours.contender.startswith(way) and c.theirs and c.ratio
            if (name := c.theirs.contender.split()[0]) in LIBRARIES and c.theirs.contender != "kokkos spmv"
        ]
        if rivals:
            bars.append((label, *min(rivals)))
        bars += [
            (f"{label.split(',')[0]}, beside no library", c.ratio, NO_LIBRARY)
            for c in comparisons
            if c.ours.workload == workload and c.theirs and c.theirs.contender == "slabs" and c.ratio
        ]
    return bars


def draw(results: Results, path: Path) -> None:
    bars = bars_of(with_targets(results.measurements))
    if not bars:
        raise BenchError("the results have no peer to draw")
    if not importlib.util.find_spec("matplotlib"):
        raise BenchError("the chart needs matplotlib: pip install matplotlib")
    importlib.import_module("matplotlib").rcParams["svg.hashsalt"] = "sporos"  # The same results give the same file.
    figure = importlib.import_module("matplotlib.figure").Figure((8, 1.1 + 0.3 * len(bars)), layout="constrained")
    axes = figure.subplots()
    labels, ratios, libraries = zip(*reversed(bars))
    axes.barh(labels, [ratio - 1 for ratio in ratios], left=1, height=0.7, color=[COLOURS[name] for name in libraries])
    for place, (ratio, library) in enumerate(zip(ratios, libraries)):
        axes.text(max(ratio, 1) * 1.04, place, f"{ratio:.1f}× {library}", va="center", fontsize=9)
    axes.set_xscale("log")
    ticks = [0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(0.9 * min(1, *ratios), 2.2 * max(1, *ratios))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.set_xlabel(f"{results.context['threads']} threads of {results.context['processor']}", fontsize=9)
    axes.set_title("Speed of Sporos over the named peer", fontsize=11)
    figure.savefig(path, dpi=150, metadata={"Date": None})
