"""Layer models by name. A model is one decorated function, whose signature is its schema."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

import numpy as np

from absorblab.arrays import Array, Real
from absorblab.errors import InputError, check_keys, not_one_of
from absorblab.physics.air import Air
from absorblab.physics.elements import Element
from absorblab.physics.quantities import Quantity

Model = TypeVar("Model", bound=Callable[..., Element])


class Argument(NamedTuple):
    name: str
    accepts: Quantity | tuple[Any, ...]  # a range of numbers, or a few choices
    required: bool

    def read(self, key: str, value: Any) -> Any:
        if isinstance(self.accepts, Quantity):
            return self.accepts.read(key, value)
        if not isinstance(value, str | bool) or value not in self.accepts:
            raise not_one_of(key, value, (str(choice).lower() for choice in self.accepts))
        return value


class LayerModel(NamedTuple):
    function: Callable[..., Element]
    arguments: dict[str, Argument]  # by their key in a stack file


MODELS: dict[str, LayerModel] = {}


def layer_model(function: Model) -> Model:
    """Offer `function(omega, air, *, ...)` in stack files, under its own name."""
    arguments = {}
    for name, parameter in list(signature(function).parameters.items())[2:]:
        hint, key = parameter.annotation, name
        if get_origin(hint) is Annotated:
            accepts = get_args(hint)[1]
            key = f"{name}_{accepts.suffix}".rstrip("_")
        else:
            accepts = (False, True) if hint is bool else get_args(hint)
        arguments[key] = Argument(name, accepts, parameter.default is Parameter.empty)
    MODELS[function.__name__] = LayerModel(function, arguments)
    return function


def outside(model: str, quantity: str, value: Real, low: float, high: float) -> str:
    """The caveat to attach to an element if `value` leaves its model's range."""
    value = np.asarray(value)
    if low <= value.min() and value.max() <= high:
        return ""
    return f"{model} holds for {quantity} from {low:g} to {high:g}, and was used outside that."


@dataclass(frozen=True)
class Layer:
    """A model with its arguments in SI. An array holds one value per stack of a batch."""

    function: Callable[..., Element]
    arguments: dict[str, Any]

    @classmethod
    def from_mapping(cls, settings: Mapping[str, Any]) -> "Layer":
        given = dict(settings)
        name = str(given.pop("model", "")).lower()
        if name not in MODELS:
            raise not_one_of("model", name, MODELS)
        function, schema = MODELS[name]
        check_keys(given, schema)
        if missing := [key for key in schema if schema[key].required and key not in given]:
            raise InputError(f"{name} needs {', '.join(missing)}.")
        return cls(function, {schema[k].name: schema[k].read(k, v) for k, v in given.items()})

    def element(self, omega: Array, air: Air, stacks: slice) -> Element:
        arguments = {name: part(value, stacks) for name, value in self.arguments.items()}
        return self.function(omega, air, **arguments)


def part(value: Any, stacks: slice) -> Any:
    return value[stacks] if isinstance(value, np.ndarray) else value
