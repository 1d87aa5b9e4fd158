"""What is designed: a stack by physics alone, or a specimen of a fitted study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from absorblab.arrays import Array
from absorblab.datasets.codes import encode, numbered
from absorblab.datasets.conforming import outside_range
from absorblab.datasets.formulas import evaluate
from absorblab.datasets.headers import read_header
from absorblab.datasets.specimens import Geometry, is_blank, is_text, labels
from absorblab.design.objectives import Spectra
from absorblab.design.space import Choices, Space, Values, Variable, read_variable, take
from absorblab.errors import InputError, at, not_one_of
from absorblab.physics.fields import DiffuseField
from absorblab.physics.quantities import FREQUENCY
from absorblab.physics.stack import Stack, read_exposure
from absorblab.predictors.saved import Model

LEVELS = 5  # of a free dimension that was measured at only a few values


def _count(values: Values) -> int:
    return len(next(iter(values.values())))


def _plain(values: Values, row: int) -> dict[str, Any]:
    cells = {name: column[row].item() for name, column in values.items()}
    return {name: None if cell != cell or cell == "" else cell for name, cell in cells.items()}


class PhysicalStack:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.exposure = self.rough = read_exposure(spec)
        self.frequencies = self.exposure.frequencies
        self.diffuse = isinstance(self.exposure.field, DiffuseField)
        if isinstance(field := self.exposure.field, DiffuseField):  # finalists are solved in full
            self.rough = replace(
                self.exposure, field=replace(field, tolerance=1e-2), points_per_third=3
            )
        self.template, self.caveats = spec.get("layers"), set[str]()
        variables = []
        for number, layer in enumerate(self.template if isinstance(self.template, list) else (), 1):
            for key, value in layer.items() if isinstance(layer, Mapping) else ():
                if isinstance(value, Mapping | list):
                    with at(f"layer {number}: {key}"):
                        variables.append(read_variable(f"{number}.{key}", value))
        self.space = Space(variables)
        for corner in (0.0, 1.0):  # every variable's ends must be possible
            ends = self.space.decode(np.full((1, len(variables)), corner))
            Stack.from_layers(self._layers(_plain(ends, 0)) if variables else self.template)
        if not variables:
            raise InputError("nothing varies. Make a number {min: …, max: …} or {choices: […]}.")

    def _layers(self, values: Mapping[str, Any]) -> list[Any]:
        return [
            {key: values.get(f"{number}.{key}", value) for key, value in layer.items()}
            if isinstance(layer, Mapping)
            else layer
            for number, layer in enumerate(self.template or (), 1)
        ]

    def depth(self, values: Values) -> Array:
        thicknesses = (layer.get("thickness_mm", 0) for layer in self._layers(values))
        return sum(thicknesses, np.zeros(_count(values))).round(9)

    def buildable(self, values: Values) -> Array:
        return np.ones(_count(values), bool)

    def spectra(self, values: Values, exact: bool = False) -> Spectra:
        stack = Stack.from_layers(self._layers(values))
        alpha, self.caveats = stack.absorption(self.exposure if exact else self.rough)
        return Spectra(alpha, alpha, alpha)

    def describe(self, values: Values) -> dict[str, Any]:
        """Of one design, whose spectra were the last to be computed."""
        return {"layers": self._layers(_plain(values, 0)), "warnings": sorted(self.caveats)}


class StudySpecimen:
    def __init__(self, spec: Mapping[str, Any], model: Model) -> None:
        self.model, self.formula = model, spec.get("depth_mm")
        self.diffuse = model.rig.field == "room"
        bands = spec.get("frequencies_hz", model.specimens.frequencies_hz)
        self.frequencies = np.atleast_1d(FREQUENCY.read("frequencies_hz", bands))
        given = spec.get("variables") or {}
        if not isinstance(given, Mapping):
            raise InputError("`variables` must map the study's columns to values or ranges.")
        self.space = Space(self._variables(given))
        # Fails here, with the cause, if a column is wrong or the model cannot know these bands.
        probe = self.space.sample(64, seed=0)
        if not (buildable := self.buildable(probe)).any():
            model.layout.check(self.geometry(probe))
        model.predict(self.geometry(probe)[buildable], self.frequencies)

    def _variables(self, given: Mapping[str, Any]) -> list[Variable]:
        """Columns that the spec leaves out vary over what the study was built from."""
        stock = stock_options(self.model)
        known = dict.fromkeys(
            [*(n for c in stock for n in c.options), *self.model.specimens.geometry.columns]
        )
        variables, named = [], set()
        for text, value in given.items():
            with at(f"variables: {text}"):
                if (name := str(text)) not in known:
                    unit = read_header(name).unit
                    hint = (
                        f" Give it in {unit}." if read_header(name).name in known and unit else ""
                    )
                    raise InputError(f"{not_one_of('column', name, known)}{hint}")
                variables.append(read_variable(name, value))
                named.add(name)
        return variables + [choices for choices in stock if not named & set(choices.options)]

    def geometry(self, values: Values) -> Geometry:
        return self.model.complete(
            Geometry(names=np.full(_count(values), "design"), columns=values)
        )

    def depth_of(self, geometry: Geometry) -> Array:
        if self.formula:
            numbers = {n: column for n, column in geometry.columns.items() if not is_text(column)}
            with at("depth_mm"):
                return (evaluate(str(self.formula), numbers) + np.zeros(len(geometry))).round(9)
        if self.model.layout.layers:
            return self.model.layout.depth_mm(geometry).round(9)
        return np.full(len(geometry), np.nan)

    def depth(self, values: Values) -> Array:
        return self.depth_of(self.geometry(values))

    def buildable(self, values: Values) -> Array:
        return self.model.layout.buildable(self.geometry(values))

    def spectra(self, values: Values, exact: bool = False) -> Spectra:
        return Spectra(*self.model.curves(self.geometry(values), self.frequencies))

    def row(self, values: Values, index: int) -> dict[str, Any]:
        """A table row that `absorblab predict` and the study both read."""
        if code := encode(_plain(values, index)):
            return {"code": code}
        return _plain(self.geometry(take(values, [index])).columns, 0)

    def describe(self, values: Values) -> dict[str, Any]:
        geometry = self.geometry(values)
        row = self.row(values, 0) | _plain(geometry.columns, 0)
        return {"row": row, "warnings": outside_range(geometry, self.model.specimens.geometry)[0]}


Subject = PhysicalStack | StudySpecimen


def stock_options(model: Model) -> list[Choices]:
    """What the lab has shown that it can build.

    Dimensions that the layout marks `free`, such as a cavity, vary on their own within the
    measured range. The other columns of a layer stay together, as products that exist.
    """
    geometry, layout = model.specimens.geometry, model.layout
    free = {
        source
        for name, spec in layout.inputs.items()
        if spec.free
        for source in layout.sources(geometry, name)
    }
    options, products = [], dict[int, list[str]]()
    for name, column in geometry.columns.items():
        if layout.layers and name not in free:
            products.setdefault(layout.layer_of(name), []).append(name)
        elif not is_blank(column).all():
            values = np.unique(column[~is_blank(column)])
            if not is_text(column) and not 4 <= len(values) <= 12:
                steps = np.linspace(values[0], values[-1], LEVELS if len(values) < 4 else 12)
                inner = [float(f"{step:.2g}") for step in steps[1:-1]]
                values = np.unique(np.clip([values[0], *inner, values[-1]], values[0], values[-1]))
            options.append(Choices({name: values}))
    if model.catalogue:
        parts = model.catalogue.parts
        supplied = {numbered(column, layer) for layer in products for column in parts.columns}
        options = [choices for choices in options if not supplied & set(choices.options)]
        options = [Choices({f"part_{n}": parts.names}) for n in products if n] + options
        products = {
            layer: [n for n in names if n not in supplied] for layer, names in products.items()
        }
    for names in filter(None, products.values()):
        builds = np.transpose([labels(geometry.columns[name]) for name in names])
        rows = np.unique(builds, axis=0, return_index=True)[1]
        options.append(Choices({name: geometry.columns[name][rows] for name in names}))
    return options
