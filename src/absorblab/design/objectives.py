"""What a design is after. Each goal gives a score to report, and a merit to climb."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from absorblab.arrays import Array
from absorblab.errors import InputError, check_keys, not_one_of
from absorblab.physics import ratings
from absorblab.physics.quantities import Quantity

MEASURES = ("mean_alpha", "worst_alpha", "alpha_w", "nrc")
_ALPHA = Quantity("", "", 0, 1.5)


class Spectra(NamedTuple):
    """α of candidates. From physics alone, the interval has no width."""

    alpha: Array
    lower: Array
    upper: Array


@dataclass(frozen=True)
class Objective:
    frequencies: Array
    measure: str = "mean_alpha"
    at_least: float | None = None
    thinnest: bool = False  # the least depth at which `measure` is `at_least`
    target: Array | None = None
    tolerance: float = 0.05  # the RMSE within which a target counts as matched

    @property
    def label(self) -> str:
        return "RMSE from the target" if self.target is not None else self.measure

    def quality(self, spectra: Spectra) -> Array:
        """The measure or the RMSE, at the cautious end of the interval."""
        if self.target is not None:
            miss = np.maximum(
                np.abs(spectra.lower - self.target), np.abs(spectra.upper - self.target)
            )
            return np.sqrt(np.mean(miss**2, axis=1))
        if self.measure in ("alpha_w", "nrc"):
            rating = ratings.weighted if self.measure == "alpha_w" else ratings.nrc
            try:
                return rating(self.frequencies, spectra.lower)
            except InputError as reason:
                raise InputError(f"{self.measure} {reason}. List them in frequencies_hz.") from None
        return (
            spectra.lower.mean(axis=1)
            if self.measure == "mean_alpha"
            else spectra.lower.min(axis=1)
        )

    def height(self, spectra: Spectra) -> Array:
        """Quality, with higher better. A rating's steps are given a slope to climb."""
        quality = self.quality(spectra)
        if self.target is not None:
            return -quality
        if self.measure not in ("alpha_w", "nrc"):
            return quality
        top = 5000 if self.measure == "alpha_w" else 2000
        rated = np.clip(
            spectra.lower[:, (self.frequencies >= 200) & (self.frequencies <= top)], 0, 1
        )
        return quality + 0.04 * (1 - np.sqrt(np.mean((1 - rated) ** 2, axis=1)))

    def reached(self, quality: Array) -> Array:
        if self.target is not None:
            return quality <= self.tolerance
        return quality >= (self.at_least or 0) - 1e-9

    def merit(self, height: Array, depth: Array) -> Array:
        if not self.thinnest:
            return height
        return np.where(self.reached(height), 1 + 100 / (100 + depth) + 1e-9 * height, height - 1)


def read_objective(given: Any, frequencies: Array) -> Objective:
    if not isinstance(given, Mapping) or len({"maximize", "match", "thinnest"} & set(given)) != 1:
        raise InputError(
            "give one of {maximize: mean_alpha}, {match: [α for each frequency]} or {thinnest: B}."
        )
    if "match" in given:
        check_keys(given, ("match", "tolerance"))
        target = _ALPHA.read("match", given["match"])
        if np.shape(target) != frequencies.shape:
            raise InputError(
                f"match needs one α for each of the {len(frequencies)} frequencies_hz."
            )
        tolerance = _ALPHA.read_one("tolerance", given.get("tolerance", Objective.tolerance))
        return Objective(frequencies, target=target, tolerance=tolerance)
    if "thinnest" in given:
        check_keys(given, ("thinnest",))
        if (name := str(given["thinnest"]).upper()) not in ratings.CLASSES:
            raise not_one_of("class", given["thinnest"], ratings.CLASSES)
        return Objective(frequencies, "alpha_w", ratings.CLASSES[name], thinnest=True)
    check_keys(given, ("maximize", "at_least"))
    if given["maximize"] not in MEASURES:
        raise not_one_of("measure", given["maximize"], MEASURES)
    least = _ALPHA.read_one("at_least", given["at_least"]) if "at_least" in given else None
    return Objective(frequencies, given["maximize"], least)
