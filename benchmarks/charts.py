"""The pictures that `--charts` asks for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

#: The evaluations so far and the best value then, for each run.
Runs = Sequence[tuple[Any, Any]]


def _mean_curve(runs: Runs) -> tuple[Any, Any]:
    """A run that has ended keeps its last value."""
    first, last = max(run[0][0] for run in runs), max(run[0][-1] for run in runs)
    counts = np.geomspace(first, last, 100)
    return counts, np.mean([np.interp(counts, *run) for run in runs], axis=0)


def convergence(curves: Mapping[tuple[str, str], Runs], label: str, path: Path) -> None:
    """A curve for each method and version, and a panel for each mode after a name's comma."""
    modes = list(dict.fromkeys(method.partition(", ")[2] for method, _ in curves))
    names = list(dict.fromkeys(method.partition(", ")[0] for method, _ in curves))
    figure = Figure((2 + 3 * len(modes), 3.2), layout="constrained")
    panels = dict(zip(modes, figure.subplots(1, len(modes), squeeze=False)[0], strict=True))
    for (method, version), runs in curves.items():
        name, _, mode = method.partition(", ")
        style = f"C{names.index(name)}" + ("--" if version == "printed" else "-")
        panels[mode].semilogx(*_mean_curve(runs), style, label=f"{name}, {version}")
        panels[mode].set(title=mode, xlabel="Candidates")
    panels[modes[0]].set_ylabel(label)
    panels[modes[-1]].legend(fontsize="small")
    figure.savefig(path, dpi=90)


def ratios(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """A panel for each step, a line for each estimator, and a mark for each shape."""
    steps = list(dict.fromkeys(row["step"] for row in rows))
    estimators = list(dict.fromkeys(row["estimator"] for row in rows))
    figure = Figure((2 + 2 * len(steps), 4), layout="constrained")
    panels = figure.subplots(1, len(steps), sharex=True, sharey=True, squeeze=False)[0]
    for row in rows:
        marker = ">" if row["peer"].endswith("stopped") else "o"
        style = marker + ("C0" if row["ratio"] >= 1 else "C3")
        place = row["ratio"], estimators.index(row["estimator"])
        panels[steps.index(row["step"])].semilogx(*place, style, alpha=0.6)
    for step, panel in zip(steps, panels, strict=True):
        panel.axvline(1, color="gray")
        panel.set_title(step)
    panels[0].set_yticks(range(len(estimators)), estimators)
    panels[0].invert_yaxis()
    figure.supxlabel("The quickest peer's time over ours. An arrow: the peer was stopped.", size=10)
    figure.savefig(path, dpi=90)
