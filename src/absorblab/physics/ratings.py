"""Single-number ratings: ISO 11654 (αp, αw, shape, class) and ASTM C423 (NRC, SAA)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from absorblab.arrays import Array
from absorblab.errors import InputError
from absorblab.physics.bands import OCTAVES, THIRDS, band_of

CLASSES = {"A": 0.90, "B": 0.80, "C": 0.60, "D": 0.30, "E": 0.15}  # the lowest αw of each
RATED_OCTAVES = (250, 500, 1000, 2000, 4000)
_REFERENCE = np.array([80, 100, 100, 100, 90])  # in hundredths, as all that is rounded here
_INDICATORS = np.array(list("LMMHH"))


def _hundredths(alpha: Array) -> Array:
    return np.floor(100 * alpha + 0.5 + 1e-9)  # halves go up, whatever their binary error


def _fives(hundredths: Array) -> Array:
    return 5 * np.floor(hundredths / 5 + 0.5 + 1e-9)


def _select(frequencies: Array, alpha: Array, wanted: Any) -> Array:
    found = np.isclose(np.asarray(wanted)[:, None], frequencies)
    present = found.any(axis=1)
    chosen = alpha[..., found.argmax(axis=1)]
    present &= ~np.isnan(chosen).reshape(-1, len(present)).any(axis=0)
    if not present.all():
        missing = ", ".join(f"{band:g}" for band in np.asarray(wanted)[~present])
        raise InputError(f"needs α at {missing} Hz")
    return chosen


def practical(frequencies: Array, alpha: Array, octaves: Any = RATED_OCTAVES) -> Array:
    """αp: the mean of each octave's thirds, in steps of 0.05 and at most 1.

    A curve that has only octave centres is taken to hold octave values already.
    """
    if band_of(frequencies) == "octave":
        mean = _select(frequencies, alpha, octaves)
    else:
        thirds = THIRDS[np.searchsorted(THIRDS, octaves)[:, None] + [-1, 0, 1]].ravel()
        mean = _select(frequencies, alpha, thirds).reshape(*alpha.shape[:-1], -1, 3).mean(axis=-1)
    return np.minimum(_fives(_hundredths(mean)), 100) / 100


def weighted(frequencies: Array, alpha: Array) -> Array:
    """αw: the reference curve at 500 Hz, lowered until it exceeds αp by 0.10 or less in sum."""
    shortfall = _REFERENCE - _hundredths(practical(frequencies, alpha))
    shifts = sum(np.maximum(shortfall - s, 0).sum(axis=-1) > 10 for s in range(0, 100, 5))
    return (100 - 5 * np.asarray(shifts)) / 100


def nrc(frequencies: Array, alpha: Array) -> Array:
    """The mean of 250, 500, 1000 and 2000 Hz, to the nearest 0.05."""
    return _fives(_hundredths(_select(frequencies, alpha, RATED_OCTAVES[:4])).mean(axis=-1)) / 100


def saa(frequencies: Array, alpha: Array) -> Array:
    """The mean of the twelve thirds from 200 to 2500 Hz, to the nearest 0.01."""
    thirds = _select(frequencies, alpha, THIRDS[(THIRDS >= 200) & (THIRDS <= 2500)])
    return _hundredths(_hundredths(thirds).mean(axis=-1) / 100) / 100


def _shape(frequencies: Array, alpha: Array) -> Array:
    """L, M and H mark where αp exceeds the shifted reference curve by 0.25 or more."""
    shifted = _REFERENCE - 100 + _hundredths(weighted(frequencies, alpha))[..., None]
    excess = _hundredths(practical(frequencies, alpha)) - shifted >= 25
    low, mid, high = (np.where(excess[..., c == _INDICATORS].any(-1), c, "") for c in "LMH")
    return np.asarray(np.char.add(np.char.add(low, mid), high))


def _absorber_class(frequencies: Array, alpha: Array) -> Array:
    alpha_w = weighted(frequencies, alpha)
    return np.select([alpha_w >= low for low in CLASSES.values()], list(CLASSES), "unclassified")


def rate(frequencies_hz: ArrayLike, curves: ArrayLike) -> dict[str, Any]:
    """Every rating of one curve, or lists of them for rows of curves.

    A rating whose bands are missing appears under `omitted` instead, with the reason.
    """
    frequencies, alpha = np.asarray(frequencies_hz, float), np.asarray(curves, float)
    if frequencies.ndim != 1 or alpha.shape[-1:] != frequencies.shape:
        raise InputError("give one α for each frequency.")
    ratings: dict[str, Any] = {}
    omitted = {}
    for octave in OCTAVES[(OCTAVES >= 125) & (OCTAVES <= 4000)]:
        try:
            value = practical(frequencies, alpha, [octave])[..., 0].tolist()
            ratings.setdefault("alpha_p", {})[f"{octave:g}"] = value
        except InputError as reason:
            omitted[f"alpha_p_{octave:g}"] = str(reason)
    rules = {"alpha_w": weighted, "shape": _shape, "class": _absorber_class, "nrc": nrc, "saa": saa}
    for name, rule in rules.items():
        try:
            ratings[name] = rule(frequencies, alpha).tolist()
        except InputError as reason:
            omitted[name] = str(reason)
    return ratings | {"omitted": omitted}
