"""Air, and porous media with a rigid frame."""

import numpy as np

from absorblab.arrays import Array, Real
from absorblab.physics.air import GAMMA, Air
from absorblab.physics.elements import Cavity, Fluid, as_complex
from absorblab.physics.layers import layer_model, outside
from absorblab.physics.quantities import (
    FlowResistivity,
    Permeability,
    PoreLength,
    Porosity,
    Thickness,
    Tortuosity,
)


@layer_model
def air(omega: Array, air: Air, *, thickness: Thickness, partitioned: bool = False) -> Cavity:
    """An air gap. With partitions, such as a honeycomb, it reacts locally."""
    return Cavity(thickness, partitioned)


@layer_model
def delany_bazley(
    omega: Array, air: Air, *, thickness: Thickness, flow_resistivity: FlowResistivity
) -> Fluid:
    """Fibrous material, after Delany and Bazley (1970). Holds for ρf/σ from 0.01 to 1."""
    x = air.density * omega / (2 * np.pi * flow_resistivity)
    impedance = 1 + 0.0571 * x**-0.754 - 0.087j * x**-0.732
    index = 1 + 0.0978 * x**-0.7 - 0.189j * x**-0.595
    caveat = outside("delany_bazley", "ρf/σ", x, 0.01, 1)
    return Fluid(thickness, impedance * index, index / impedance, caveat)


@layer_model
def miki(
    omega: Array, air: Air, *, thickness: Thickness, flow_resistivity: FlowResistivity
) -> Fluid:
    """Miki's (1990) refit of the same data, better at low frequency. Holds for f/σ 0.01 to 1."""
    y = omega / (2 * np.pi * flow_resistivity)
    impedance = 1 + (0.070 - 0.107j) * y**-0.632
    index = 1 + (0.109 - 0.160j) * y**-0.618
    caveat = outside("miki", "f/σ in m³/kg", y, 0.01, 1)
    return Fluid(thickness, impedance * index, index / impedance, caveat)


@layer_model
def jcal(
    omega: Array,
    air: Air,
    *,
    thickness: Thickness,
    flow_resistivity: FlowResistivity,
    porosity: Porosity,
    tortuosity: Tortuosity,
    viscous_length: PoreLength,
    thermal_length: PoreLength,
    thermal_permeability: Permeability,
) -> Fluid:
    """Johnson–Champoux–Allard–Lafarge: Allard and Atalla (2009), chapter 5."""
    diffusivity = air.viscosity / air.density
    viscous = flow_resistivity * porosity / (air.density * tortuosity)
    dynamic = _relaxation(omega, viscous, viscous_length, diffusivity)
    diffusivity /= air.prandtl
    thermal = diffusivity * porosity / thermal_permeability
    heat = GAMMA - (GAMMA - 1) / _relaxation(omega, thermal, thermal_length, diffusivity)
    stiffness = air.density * air.sound_speed**2 / (GAMMA * air.pressure)
    return Fluid(thickness, dynamic * (tortuosity / porosity), heat * (porosity * stiffness))


@layer_model
def jca(
    omega: Array,
    air: Air,
    *,
    thickness: Thickness,
    flow_resistivity: FlowResistivity,
    porosity: Porosity,
    tortuosity: Tortuosity,
    viscous_length: PoreLength,
    thermal_length: PoreLength,
) -> Fluid:
    """Johnson–Champoux–Allard: JCAL with the thermal permeability of cylindrical pores."""
    return jcal(
        omega,
        air,
        thickness=thickness,
        flow_resistivity=flow_resistivity,
        porosity=porosity,
        tortuosity=tortuosity,
        viscous_length=viscous_length,
        thermal_length=thermal_length,
        thermal_permeability=porosity * thermal_length**2 / 8,
    )


def _relaxation(omega: Array, corner: Real, length: Real, diffusivity: float) -> Array:
    """1 + (ωc/jω)·√(1 + 4jων/(ωc·Λ)²), the form of both viscous and thermal losses."""
    half = omega * (2 * diffusivity / (corner * length) ** 2)
    root = np.sqrt(0.5 + np.sqrt(0.25 + half * half))  # the real part of the square root
    ratio = corner / omega
    return as_complex(1 + ratio * half / root, -ratio * root)
