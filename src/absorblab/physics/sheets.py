"""Thin layers: perforates, expanded mesh, fleece and membranes.

"The MEMM paper" is Tsay and Yeh, Applied Sciences 10(21), 7612, 2020.
"""

from typing import Annotated, Literal

import numpy as np

from absorblab.arrays import Array, Real
from absorblab.errors import InputError
from absorblab.physics.air import Air
from absorblab.physics.elements import Sheet, Shunt
from absorblab.physics.layers import layer_model, outside
from absorblab.physics.quantities import (
    FlowResistance,
    OpenArea,
    Quantity,
    SurfaceDensity,
    Thickness,
    Width,
)

Conversion = Literal["area", "perimeter", "circumcircle"]
Conductance = Annotated[Real, Quantity("", "", 0, 1)]
Exponent = Annotated[Real, Quantity("", "", 0, 4)]
EdgeFactor = Annotated[Real, Quantity("", "", 0, 100)]


@layer_model
def maa(
    omega: Array, air: Air, *, thickness: Thickness, hole_diameter: Width, open_area: OpenArea
) -> Sheet:
    """Micro-perforated panel, by Maa's (1998) exact form. Holes up to 1 mm, far apart."""
    neck = thickness * _tube_density(omega, air, hole_diameter) + 0.85 * hole_diameter
    hole = 1j * omega * air.density * neck + _surface_resistance(omega, air)
    caveat = outside("maa", "holes in mm", 1e3 * hole_diameter, 0, 1)
    caveat = caveat or outside("maa", "an open area in %", 100 * open_area, 0, 10)
    return Sheet(hole / (open_area * air.impedance), caveat)


@layer_model
def perforate(
    omega: Array,
    air: Air,
    *,
    thickness: Thickness,
    hole_diameter: Width,
    open_area: OpenArea,
    edge_factor: EdgeFactor = 4.0,
    surface_density: SurfaceDensity = None,
) -> Sheet:
    """Round holes of any size, with Ingard's (1953) end resistance and Fok's hole interaction.

    `edge_factor` counts surface resistances at the two ends: Ingard measured 4, and `maa` has 1.
    With `surface_density`, the panel also moves as a limp mass, which matters for foils.
    Holds while the holes are less than half a wavelength apart.
    """
    fok = [1, -1.4092, 0, 0.33818, 0, 0.06793, -0.02287, 0.03015, -0.01641]
    interaction = np.maximum(np.polyval(fok[::-1], np.sqrt(open_area)), 0)
    ends = 0.85 * hole_diameter * interaction
    neck = thickness * _tube_density(omega, air, hole_diameter) + ends
    pitch = hole_diameter * np.sqrt(np.pi / (4 * open_area))
    holes = _openings("perforate", omega, air, neck, open_area, pitch, edge_factor)
    return _limp(holes, omega, air, surface_density)


@layer_model
def slotted(
    omega: Array, air: Air, *, thickness: Thickness, slot_width: Width, open_area: OpenArea
) -> Sheet:
    """Parallel slots, with Smits and Kosten's (1951) end correction, which includes interaction.

    Holds while the slots are less than half a wavelength apart.
    """
    x = slot_width / 2 * np.sqrt(1j * omega * air.density / air.viscosity)
    ends = -2 * slot_width / np.pi * np.log(np.sin(np.pi * open_area / 2))
    neck = thickness / (1 - np.tanh(x) / x) + ends
    return _openings("slotted", omega, air, neck, open_area, slot_width / open_area, 4)


@layer_model
def expanded_mesh(
    omega: Array,
    air: Air,
    *,
    thickness: Thickness,
    horizontal_pitch: Width,
    vertical_pitch: Width,
    opening_width: Width,
    opening_height: Width,
    conversion: Conversion = "perimeter",
) -> Sheet:
    """Expanded metal with one triangular opening per cell, as `maa` on an equivalent circle.

    The MEMM paper found the circle of equal perimeter closest to its measurements.
    """
    diameter = equivalent_diameter(opening_width, opening_height, conversion)
    open_area = np.pi / 4 * diameter**2 / (horizontal_pitch * vertical_pitch)
    if np.any(open_area > 1):
        raise InputError("expanded_mesh: the opening is larger than its cell. Check the pitches.")
    return maa(omega, air, thickness=thickness, hole_diameter=diameter, open_area=open_area)


def equivalent_diameter(width: Real, height: Real, conversion: Conversion) -> Real:
    """The circle that stands in for an isosceles triangle: the MEMM paper's Table 3."""
    side = np.hypot(width / 2, height)
    return {
        "area": np.sqrt(2 * width * height / np.pi),
        "perimeter": (width + 2 * side) / np.pi,
        "circumcircle": side**2 / height,
    }[conversion]


@layer_model
def semi_theoretical(
    omega: Array, air: Air, *, thickness: Thickness, hole_diameter: Width, open_area: OpenArea
) -> Sheet:
    """The MEMM paper's Eq. 1–3. Its S must be the open-area ratio, and Eq. 9 needs Z/ρc."""
    resistance = 4 * 0.83e-2 * np.sqrt(omega / (2 * np.pi)) * (thickness / hole_diameter + 1)
    delta = 0.4 * (1 - 1.47 * open_area**0.5 + 0.47 * open_area**1.5)
    mass = air.density * (thickness + 2 * delta * hole_diameter)
    return Sheet((resistance + 1j * omega * mass) / (open_area * air.impedance))


@layer_model
def lee_kwon(
    omega: Array, air: Air, *, thickness: Thickness, hole_diameter: Width, open_area: OpenArea
) -> Sheet:
    """Lee and Kwon's empirical form: the MEMM paper's Eq. 10, with lengths in metres."""
    mass = 1.3 * 2.2245e-5 * (1 + 51 * thickness) * (1 + 204 * hole_diameter)
    return Sheet((7.337e-3 + 1j * mass * omega / (2 * np.pi)) / open_area)


@layer_model
def maa_approximate(
    omega: Array, air: Air, *, thickness: Thickness, hole_diameter: Width, open_area: OpenArea
) -> Sheet:
    """Maa's approximation: the MEMM paper's Eq. 16–19. Holes up to 1 mm.

    Two misprints are mended: Eq. 17 ends in the product k·d/t, and Eq. 18 has 9 + k²/2.
    """
    k = hole_diameter * np.sqrt(omega * air.density / (4 * air.viscosity))
    lossy = thickness * np.sqrt(1 + k**2 / 32) + np.sqrt(2) / 32 * k * hole_diameter
    heavy = thickness * (1 + (9 + k**2 / 2) ** -0.5) + 0.85 * hole_diameter
    hole = 32 * air.viscosity * lossy / hole_diameter**2 + 1j * omega * air.density * heavy
    caveat = outside("maa_approximate", "holes in mm", 1e3 * hole_diameter, 0, 1)
    return Sheet(hole / (open_area * air.impedance), caveat)


@layer_model
def fleece(
    omega: Array,
    air: Air,
    *,
    flow_resistance: FlowResistance,
    surface_density: SurfaceDensity = None,
) -> Sheet:
    """A thin resistive screen: held still, or with `surface_density`, limp."""
    return _limp(Sheet(flow_resistance / air.impedance), omega, air, surface_density)


@layer_model
def membrane(
    omega: Array, air: Air, *, surface_density: SurfaceDensity, damping: FlowResistance = 0.0
) -> Sheet:
    """A limp, airtight sheet: a mass, with the losses of its mounting as a resistance."""
    return Sheet((damping + 1j * omega * surface_density) / air.impedance)


@layer_model
def face_loss(
    omega: Array, air: Air, *, conductance: Conductance, exponent: Exponent = 0.5
) -> Shunt:
    """What a face absorbs by itself: a relative conductance at 1 kHz, times (f/1 kHz)^exponent.

    Boundary-layer losses have the exponent 0.5, and a thin porous skin 2.
    """
    return Shunt(conductance * (omega / (2000 * np.pi)) ** exponent)


def _limp(sheet: Sheet, omega: Array, air: Air, surface_density: Real) -> Sheet:
    """The sheet's own motion is a second path beside the flow through it."""
    if surface_density is None:
        return sheet
    mass = 1j * omega * surface_density / air.impedance
    both = sheet.impedance + mass
    return sheet._replace(impedance=sheet.impedance * mass / np.where(both == 0, 1, both))


def _tube_density(omega: Array, air: Air, diameter: Real) -> Array:
    """Crandall's relative density of air in a tube, 1/(1 − 2J₁(x)/(x·J₀(x))) = −J₀/J₂."""
    from scipy.special import jve  # slow to import, and most stacks have no holes

    x = diameter / 2 * np.sqrt(-1j * omega * air.density / air.viscosity)
    return -jve(0, x) / jve(2, x)


def _surface_resistance(omega: Array, air: Air) -> Array:
    return np.sqrt(2 * omega * air.density * air.viscosity) / 2


def _openings(
    model: str, omega: Array, air: Air, neck: Array, open_area: Real, pitch: Real, edges: Real
) -> Sheet:
    opening = 1j * omega * air.density * neck + edges * _surface_resistance(omega, air)
    wavelengths = pitch * omega / (2 * np.pi * air.sound_speed)
    caveat = outside(model, "a pitch in wavelengths", wavelengths, 0, 0.5)
    return Sheet(opening / (open_area * air.impedance), caveat)
