"""The generalized regression neural network (Specht, 1991): a weighted mean of training targets."""

from collections.abc import Callable

import numpy as np

from absorblab.arrays import Array, Real, chunks

BIAS = 0.8326  # MATLAB's kernel, exp(−(0.8326·distance/spread)²), is one half at `spread`
FLOOR = -600.0  # weights stay positive and clear of slow, denormal numbers
BLOCK = 1_000_000  # weights held at a time

Objective = Callable[[Array], Array]  # from a row per candidate to a value per candidate


def _averager(targets: Array) -> Callable[[Array], Array]:
    """A function from exponents, which it overwrites, to weighted means that skip NaN targets."""
    known = ~np.isnan(targets)
    table = np.hstack([np.nan_to_num(targets), known[:, :1] if known.all() else known])
    outputs = targets.shape[1]

    def average(exponents: Array) -> Array:
        weights = np.exp(exponents, out=exponents)
        sums = (weights.reshape(-1, len(table)) @ table).reshape(*weights.shape[:-1], -1)
        return sums[..., :outputs] / sums[..., outputs:]

    return average


def predict(x: Array, targets: Array, queries: Array, spread: Real) -> Array:
    """`spread` is one number, or one per input."""
    centre = x.mean(axis=0)
    x, queries = (x - centre) * (BIAS / spread), (queries - centre) * (BIAS / spread)
    own, asked = (x**2).sum(axis=1), (queries**2).sum(axis=1)
    patterns = np.vstack([2 * x.T, -own, -np.ones(len(x))])  # −|q − x|², as one matrix product
    queries = np.column_stack([queries, np.ones(len(queries)), asked])
    average, predicted = _averager(targets), np.empty((len(queries), targets.shape[1]))
    block = np.empty((min(len(queries), max(1, BLOCK // len(x))), len(x)))
    for part in chunks(len(queries), len(x), BLOCK):
        exponents = np.matmul(queries[part], patterns, out=block[: part.stop - part.start])
        if np.sqrt(own.max()) + np.sqrt(asked[part].max()) > np.sqrt(-FLOOR):
            exponents -= exponents.max(axis=1, keepdims=True)  # or a small spread gives 0/0
            np.maximum(exponents, FLOOR, out=exponents)
        predicted[part] = average(exponents)
    return predicted


def spread_objective(
    x: Array, targets: Array, queries: Array, answers: Array, hidden: Array | None = None
) -> Objective:
    """The mean over queries of each one's RMSE, for a population of spreads at once.

    A candidate is one spread or one per input. `hidden[q, i]` keeps pattern i from query q.
    """
    squares = np.square(BIAS * (queries[:, None] - x))
    barrier = np.where(False if hidden is None else hidden, np.inf, 0.0)
    nearest_first = squares.sum(axis=2) + barrier
    nearest_first -= nearest_first.min(axis=1, keepdims=True)
    average, known = _averager(targets), ~np.isnan(answers)
    share, answers = known / known.sum(axis=1, keepdims=True), np.nan_to_num(answers)

    def errors(spreads: Array) -> Array:
        if spreads.shape[1] == 1:
            exponents = nearest_first * (-1 / spreads[..., None] ** 2)
        else:
            exponents = np.tensordot(-1 / spreads**2, squares, (1, 2)) - barrier
            exponents -= exponents.max(axis=2, keepdims=True)
        error = average(np.maximum(exponents, FLOOR, out=exponents)) - answers
        return np.sqrt(np.einsum("cqo,cqo,qo->cq", error, error, share)).sum(axis=1) / len(answers)

    def objective(spreads: Array) -> Array:
        parts = chunks(len(spreads), nearest_first.size, BLOCK)
        return np.concatenate([errors(spreads[part]) for part in parts])

    return objective


def tabulated(objective: Objective, low: float, high: float) -> Objective:
    """A smooth objective of one spread, interpolated so that a long search stays cheap."""
    grid = np.geomspace(low, high, 300)
    values = objective(grid[:, None])
    return lambda spreads: np.interp(spreads[:, 0], grid, values)


def lower_bound(targets: Array, answers: Array) -> Array:
    """For each answer, the least RMSE that any weighted mean of the targets has: a GRNN's limit."""
    from scipy.optimize import nnls

    heavy = 1e4  # makes the weights sum to 1
    bounds = []
    for answer in answers:
        known = ~np.isnan(answer) & ~np.isnan(targets).any(axis=0)
        system = np.vstack([targets[:, known].T, np.full(len(targets), heavy)])
        weights = nnls(system, np.append(answer[known], heavy))[0]
        bounds.append(np.sqrt(np.mean((weights @ targets[:, known] - answer[known]) ** 2)))
    return np.array(bounds)
