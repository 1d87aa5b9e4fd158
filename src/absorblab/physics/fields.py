"""The sound fields that can fall on an absorber, and the α that each gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from absorblab.arrays import Array, Real, chunks
from absorblab.errors import InputError, check_keys, not_one_of
from absorblab.physics.bands import gauss_rule
from absorblab.physics.elements import Cavity, Element, Fluid
from absorblab.physics.quantities import ANGLE, Quantity
from absorblab.physics.radiation import radiation_admittance

CACHED = 8192  # complex numbers per array that stay in the processor's cache
PANEL = 12  # angles in one Gauss panel
MAX_LEVEL = 10  # at most 2**10 panels

Size = tuple[float, float] | None  # of the specimen in metres; None is infinite


def admittance(elements: Sequence[Element], wavenumber: Real, cosine: Real) -> Real:
    """The surface admittance, relative to 1/ρc, of `elements` on a rigid wall."""
    behind: Real = 0.0
    for element in reversed(elements):
        behind = element.front(behind, wavenumber, cosine)
    return behind


def _absorbed(surface: Real, radiation: Real) -> Array:
    """α·cos θ, by Thomasson. For an infinite specimen `radiation` is cos θ, and α is 1 − |R|²."""
    # Empirical media turn slightly active far below their range, where the truth is near 0.
    conductance = np.maximum(surface.real, 0)
    return 4 * conductance * np.abs(radiation) ** 2 / np.abs(radiation + surface) ** 2


@dataclass(frozen=True)
class PlaneWave:
    angle: float = 0.0
    size: Size = None

    def alpha(self, elements: Sequence[Element], wavenumber: Array, stacks: int) -> Array:
        """A row per wavenumber, which is a column vector, and a column per stack."""
        cosine = float(np.cos(self.angle))
        radiation: Real = cosine
        if self.size:
            radiation = radiation_admittance(wavenumber[:, 0], self.size, np.array([cosine]))
        return _absorbed(admittance(elements, wavenumber, cosine), radiation) / cosine


@dataclass(frozen=True)
class DiffuseField:
    """Paris's average over the angles from the normal to `max_angle`."""

    max_angle: float = np.pi / 2
    size: Size = None
    tolerance: float = 2e-6  # tight, because two coarse estimates can agree by chance
    edge_effect: float = 1.0  # the share of the finite-size correction to apply

    def alpha(self, elements: Sequence[Element], wavenumber: Array, stacks: int) -> Array:
        """Each stack and frequency doubles its own angles until two estimates agree.

        So a deep cavity gets hundreds, and no result depends on the rest of its batch.
        """
        shape = (len(wavenumber), stacks)
        cells = [_per_cell(element, shape) for element in elements]
        rows = np.repeat(np.arange(shape[0]), stacks)
        depth = sum(cell.thickness for cell in cells if isinstance(cell, Fluid | Cavity))
        # Start with a panel for each resonance that the angle sweeps through.
        resonances = np.ravel(wavenumber[rows] * depth) / np.pi
        first = np.minimum(np.ceil(np.log2(np.maximum(resonances, 1))), MAX_LEVEL - 1)
        alpha = np.full(rows.size, np.inf)
        unsettled = np.ones(rows.size, bool)
        for level in range(MAX_LEVEL + 1):
            due = np.flatnonzero(unsettled & (first <= level))
            if due.size:
                finer = self._average(cells, due, wavenumber, rows, 2**level)
                unsettled[due] = np.abs(finer - alpha[due]) > self.tolerance
                alpha[due] = finer
        return alpha.reshape(shape)

    def _average(
        self, cells: list[Element], due: Array, wavenumber: Array, rows: Array, panels: int
    ) -> Array:
        nodes, weights = gauss_rule(PANEL)
        lowest = np.cos(self.max_angle)
        cosine = lowest + (1 - lowest) * (np.arange(panels)[:, None] + nodes).ravel() / panels
        weights = np.tile(weights, panels) * 2 / (panels * (1 + lowest))
        alpha = np.empty(due.size)
        for part in chunks(due.size, cosine.size, CACHED):
            some = due[part]
            surface = admittance([_take(c, some) for c in cells], wavenumber[rows[some]], cosine)
            radiation = cosine
            if self.size:
                low, high = rows[some[0]], rows[some[-1]] + 1
                table = radiation_admittance(wavenumber[low:high, 0], self.size, cosine)
                radiation = (cosine + self.edge_effect * (table - cosine))[rows[some] - low]
            alpha[part] = _absorbed(surface, radiation) @ weights
        return alpha


Field = PlaneWave | DiffuseField

ISO_354_SPECIMEN = (3.0, 3.6)
_SIDE = Quantity("m", "m", 0.05, 30)
_MAX_ANGLE = Quantity("deg", "degrees", 1, 90, ANGLE.to_si)


def read_field(settings: Mapping[str, Any]) -> Field:
    kind = str(settings.get("type", "plane")).lower()
    if kind not in ("plane", "diffuse"):
        raise not_one_of("type", kind, ["plane", "diffuse"])
    angle_key = "angle_deg" if kind == "plane" else "max_angle_deg"
    check_keys(settings, ["type", angle_key, "specimen_size_m"])
    size = None
    if (sides := settings.get("specimen_size_m")) is not None:
        sides = _SIDE.read("specimen_size_m", sides)
        if np.shape(sides) != (2,):
            raise InputError("specimen_size_m must be a length and a width, such as [3, 3.6].")
        size = (float(sides[0]), float(sides[1]))
    if kind == "diffuse":
        return DiffuseField(_MAX_ANGLE.read_one(angle_key, settings.get(angle_key, 90)), size)
    angle = ANGLE.read_one(angle_key, settings.get(angle_key, 0))
    if size and angle > np.radians(89):
        raise InputError("a finite specimen has no α at grazing incidence. Use 89° or less.")
    return PlaneWave(angle, size)


def _per_cell(element: Any, shape: tuple[int, int]) -> Element:
    """The element with each number as a column: one row per frequency and stack."""
    return element._make(
        value if isinstance(value, str | bool) else np.broadcast_to(value, shape).reshape(-1, 1)
        for value in element
    )


def _take(element: Any, cells: Array) -> Element:
    return element._make(v[cells] if isinstance(v, np.ndarray) else v for v in element)
