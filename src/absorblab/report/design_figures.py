"""The picture of a design search."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from absorblab.report.figures import BLUE, RED, draw_curves, panels, styled


@styled
def design_figure(result: dict[str, Any]) -> Figure:
    designs, front = (result["designs"] or result["nearest"])[:3], result["front"]
    source = f"{result['model']} model of {result['study']}" if "study" in result else "physics"
    title = f"{'Best' if result['designs'] else 'Nearest'} designs, by {source}"
    title += " (SIMULATED data)" if result.get("data") == "simulated" else ""
    figure, axes = panels(1 + bool(front), 2, title, (5.6, 3.9))
    frequencies = np.array(result["frequencies_hz"])
    names = [
        f"design {n} {design.get('row', {}).get('code', '')}" for n, design in enumerate(designs, 1)
    ]
    interval = [
        np.array([designs[0][end]]) for end in ("lower_90", "upper_90") if end in designs[0]
    ]
    draw_curves(axes[0], frequencies, np.array([d["alpha"] for d in designs]), names, interval)
    if result["target"]:
        axes[0].plot(frequencies, result["target"], "k--", label="target")
    if measured := result.get("best_measured"):
        label = f"best {result['data']}: specimen {measured['specimen']:.20}"
        axes[0].plot(frequencies, measured["alpha"], "ko", ms=4, label=label)
    axes[0].set_title("Curves" + ", with the best one's 90 % interval" * bool(interval))
    axes[0].legend()
    if front:
        depth = [design["depth_mm"] for design in front]
        for key, style, name in (
            ("expected", ":", "expected"),
            ("quality", "o-", "cautious" if interval else "best found"),
        ):
            if key in front[0]:
                axes[1].plot(
                    depth, [design[key] for design in front], style, color=BLUE, ms=3, label=name
                )
        axes[1].plot(
            designs[0]["depth_mm"], designs[0]["quality"], "*", color=RED, ms=13, label="design 1"
        )
        if measured:
            axes[1].plot(
                measured["depth_mm"], measured["quality"], "ko", label=f"best {result['data']}"
            )
        axes[1].set(title="What depth buys", xlabel="Total depth (mm)", ylabel=result["measure"])
        axes[1].legend()
    return figure
