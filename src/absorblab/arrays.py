"""Array types, and a few operations that every part needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Real = Any  # a float, or an array that broadcasts in its place


def chunks(count: int, cost: int, budget: int) -> Iterator[slice]:
    """Slices over `count` items of `cost` elements each, with about `budget` elements a slice."""
    step = max(1, budget // max(1, cost))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def evenly(count: int, limit: int) -> Array:
    """At most `limit` indices, spread over `count`."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int)


def squared_distances(a: Array, b: Array) -> Array:
    """Between each row of `a` and each of `b`, for any leading axes."""
    products = a @ b.swapaxes(-1, -2)
    return np.maximum((a * a).sum(-1)[..., None] + (b * b).sum(-1)[..., None, :] - 2 * products, 0)
