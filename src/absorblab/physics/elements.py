"""What a layer can be to a plane wave, and how each passes admittance on.

Stepping an admittance from the wall outwards equals multiplying the layers' transfer matrices.
It needs only tan(kd), which stays bounded where cos(kd) and sin(kd) overflow in a thick, lossy
layer. Every quantity here is relative to that of air.
"""

from typing import NamedTuple

import numpy as np

from absorblab.arrays import Array, Real


class Fluid(NamedTuple):
    """A slab of equivalent fluid."""

    thickness: Real  # m
    density: Real
    compressibility: Real
    caveat: str = ""  # set when the model was used outside its range

    def front(self, behind: Real, wavenumber: Real, cosine: Real) -> Array:
        """The admittance at the front face, given that at the back."""
        normal = complex_sqrt(self.density * self.compressibility - (1 - cosine**2))
        return _through(behind, normal / self.density, _j_tan(normal, wavenumber * self.thickness))


class Cavity(NamedTuple):
    """Lossless air. Partitions force the wave inside to travel along the normal."""

    thickness: Real
    partitioned: bool
    caveat: str = ""

    def front(self, behind: Real, wavenumber: Real, cosine: Real) -> Array:
        normal = 1.0 if self.partitioned else cosine
        return _through(behind, normal, 1j * np.tan(wavenumber * self.thickness * normal))


class Sheet(NamedTuple):
    """A layer much thinner than a wavelength: an impedance in series."""

    impedance: Real
    caveat: str = ""

    def front(self, behind: Real, wavenumber: Real, cosine: Real) -> Array:
        return behind / (1 + self.impedance * behind)


class Shunt(NamedTuple):
    """A loss beside the layers behind it: an admittance in parallel."""

    admittance: Real
    caveat: str = ""

    def front(self, behind: Real, wavenumber: Real, cosine: Real) -> Array:
        return behind + self.admittance


Element = Fluid | Cavity | Sheet | Shunt


def _through(behind: Real, own: Real, j_tan: Real) -> Array:
    return own * (behind + own * j_tan) / (own + behind * j_tan)


# NumPy's real functions are vectorized and its complex ones are not, so on batches the forms
# below are several times faster than np.sqrt and np.tan.


def as_complex(real: Array, imaginary: Real) -> Array:
    number = real.astype(complex)
    number.imag = imaginary
    return number


def complex_sqrt(z: Array) -> Array:
    """A square root of z ≠ 0; the principal one where Re z ≥ 0. Layers are even in it."""
    if z.size < 256:
        return np.sqrt(z)
    larger = np.sqrt(0.5 * (np.abs(z) + np.abs(z.real)))
    smaller = 0.5 * z.imag / larger
    right = z.real >= 0
    return as_complex(np.where(right, larger, smaller), np.where(right, smaller, larger))


def _j_tan(z: Array, scale: Real) -> Array:
    """j·tan(z·scale), by the addition theorem."""
    tan, tanh = np.tan(z.real * scale), np.tanh(z.imag * scale)
    product = tan * tanh
    norm = 1 / (1 + product * product)
    return as_complex(-(tanh + product * tan) * norm, (tan - product * tanh) * norm)
