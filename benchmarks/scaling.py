"""Seconds (and peak MB) of each command, as tables of simulated specimens grow."""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from common import run, simulated_table, table

SIZES = [(16, 7), (160, 18), (1600, 18), (16, 1000), (160, 1000), (1600, 1000)]
COMMANDS = {
    "inspect": "absorblab inspect ../table.csv",
    "simulate": "absorblab simulate ../stack.json --json",
    "dvc repro": "dvc repro",
    "predict": "absorblab predict table ../table.csv --model hybrid --csv",
    "design": "absorblab design ../design.json",
    "suggest": "absorblab suggest table",
    "sweep": "absorblab sweep -m model=grnn_eo",
}


def timings(specimens, bands):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        data = simulated_table(folder / "table.csv", specimens, bands)
        wool = {"model": "miki", "thickness_mm": np.linspace(10, 80, specimens).tolist()}
        stack = {"layers": [wool | {"flow_resistivity_pa_s_m2": 1e4}]}
        stack["frequencies_hz"] = np.geomspace(200, 4000, bands).tolist()
        (folder / "stack.json").write_text(json.dumps(stack))
        design = {"study": "table", "model": "hybrid", "objective": {"maximize": "mean_alpha"}}
        design |= {"variables": {"thickness_mm": {"min": 10, "max": 80}}, "max_depth_mm": 100}
        (folder / "design.json").write_text(json.dumps(design))
        project = folder / "project"
        runs = [
            run(
                "absorblab",
                "init",
                project,
                "--data",
                data,
                "--layout",
                "porous",
                "--field",
                "tube",
            )
        ]
        runs += [run(*command.split(), folder=project) for command in COMMANDS.values()]
    return f"{specimens:,} × {bands:,}", *(
        f"{seconds:.1f} ({memory:.0f})" for seconds, memory, _ in runs
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sizes = [tuple(map(int, size.split("x"))) for size in sys.argv[1:]] or SIZES
    table(["Specimens × bands", "init", *COMMANDS], (timings(*size) for size in sizes))
