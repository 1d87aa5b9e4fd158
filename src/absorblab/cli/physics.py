"""`absorblab simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from absorblab.cli import output
from absorblab.cli.output import AsCsv, AsJson, Plot
from absorblab.errors import at


def simulate(
    stack: Annotated[
        Path, typer.Argument(help="YAML or JSON: layers from the sound side to the wall.")
    ],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    plot: Plot = None,
) -> None:
    """Absorption and ratings of a stack, from physics alone."""
    import numpy as np

    from absorblab.files import read_mapping
    from absorblab.physics.stack import simulate

    with at(stack):
        result = simulate(read_mapping(stack))
    frequencies, alpha, count = result.frequencies_hz, result.alpha, result.stack.count
    if plot:
        from absorblab.report.figures import curves_figure, save

        names = [f"stack {number + 1}" for number in range(count or 1)]
        save(
            curves_figure(f"{stack.name}, simulated", frequencies, np.atleast_2d(alpha), names),
            plot,
        )
    parts: dict[str, np.ndarray] = {}
    for name, values in (("impedance", result.impedance), ("reflection", result.reflection)):
        parts |= {f"{name}_real": values.real, f"{name}_imag": values.imag}
    if as_json:
        output.show_json(
            {"frequencies_hz": frequencies, "alpha": alpha, "ratings": result.ratings} | parts
        )
        return
    columns = {"stack": np.repeat(np.arange(1, count + 1), len(frequencies))} if count else {}
    columns["frequency_hz"] = np.tile(
        [f"{frequency:.10g}" for frequency in frequencies], count or 1
    )
    columns |= {name: values.ravel() for name, values in ({"alpha": alpha} | parts).items()}
    if as_csv:
        output.emit_csv(columns, None, printed=True)
        return
    output.show_table(columns)
    if not count:
        output.show_ratings(result.ratings)
