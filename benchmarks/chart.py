"""Every row's ratio as a dot, one line for each group."""

from __future__ import annotations

import statistics
from pathlib import Path

from benchmarks.results import Results, Row
from benchmarks.targets import ANY_ROW, Target

# Each backend's colour, and how far its dots lie from the group's line.
_BACKENDS = {"cpu": ("#d9730d", -0.17), "opencl": ("#1f6fb5", 0.17)}
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9}


def draw(results: Results, path: Path) -> None:
    import matplotlib  # Only publishing needs it.
    from matplotlib.figure import Figure

    groups: dict[str, list[Row]] = {}
    for row in results.rows.values():
        if row.ratio():
            groups.setdefault(row.group, []).append(row)
    names = sorted(groups, key=lambda name: statistics.geometric_mean(row.ratio() for row in groups[name]))
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8, 1.2 + 0.3 * len(names)), layout="constrained")
        figure.get_layout_engine().set(w_pad=0.2)  # The reader's font may be wider than ours.
        axes = figure.subplots()
        for backend, (colour, shift) in _BACKENDS.items():
            on_backend = Target("", 1, backend=backend)
            dots = [
                (ratio, place + shift)
                for place, name in enumerate(names)
                for row in groups[name]
                if (ratio := row.ratio(on_backend))
            ]
            if dots:
                axes.plot(
                    *zip(*dots, strict=True), "o", color=colour, markersize=5, mew=0, alpha=0.7, label=backend
                )
        axes.axvline(1, color="black", linewidth=0.8)
        axes.axvline(ANY_ROW.ratio, color="grey", linewidth=0.8, linestyle="--", label="the least we aim for")
        axes.set(xscale="log", xlabel="the fastest peer's time over ours: further right is better")
        axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.minorticks_off()
        axes.set_yticks(range(len(names)), names)
        axes.grid(color="#e8e8e8")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        figure.savefig(path, metadata={"Date": None})
