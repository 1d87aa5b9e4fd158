"""Lasso, elastic net, kernel ridge and gradient boosting on curves.

Each learns a curve's value from the curve's inputs `x` and the position along its `axis`; NaN
targets are skipped. A fit gives a whole path of models, which costs little more than one. The
models are plain arrays, so they load without scikit-learn and outlive its releases.
"""

import warnings
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from absorblab.arrays import Array, chunks, squared_distances
from absorblab.learn.kronecker import Conditioned, Covariance
from absorblab.records import Floats, Integers, Record

MAX_ROWS = 8000  # for boosting


class Linear(Record):
    kind: Literal["linear"] = "linear"
    weights: Floats
    intercept: float

    def predict(self, x: Array, axis: Array) -> Array:
        return (x @ self.weights[:-1] + self.intercept)[:, None] + self.weights[-1] * axis


class KernelRidge(Record):
    kind: Literal["kernel_ridge"] = "kernel_ridge"
    x: Floats
    gamma: float
    weights: Floats  # a row per training curve, a column per position on the training axis
    intercept: float

    def predict(self, x: Array, axis: Array) -> Array:
        parts = chunks(len(x), len(self.x), 1_000_000)
        curves = [_radial(x[part], self.x, self.gamma) @ self.weights for part in parts]
        return np.concatenate(curves) + self.intercept


class Trees(Record):
    """All nodes of all trees. A leaf is its own child."""

    kind: Literal["trees"] = "trees"
    roots: Integers
    feature: Integers
    threshold: Floats
    children: Integers
    value: Floats
    depth: int
    intercept: float

    def predict(self, x: Array, axis: Array) -> Array:
        curves = np.empty((len(x), len(axis)))
        for part in chunks(len(x), len(axis) * len(self.roots), 100_000):
            rows = _rows(x[part], axis).astype(np.float32)  # as scikit-learn split them
            start = np.arange(0, rows.size, rows.shape[1])[:, None]
            node = np.broadcast_to(self.roots, (len(rows), len(self.roots)))
            for _ in range(self.depth):
                right = rows.take(start + self.feature.take(node)) > self.threshold.take(node)
                node = self.children.take(2 * node + right)
            curves[part] = self.value.take(node).sum(axis=1).reshape(-1, len(axis))
        return curves + self.intercept


Regressor = Annotated[Linear | KernelRidge | Trees, Field(discriminator="kind")]


def elastic_net(
    x: Array, axis: Array, y: Array, l1_ratio: float, penalties: Sequence[float]
) -> list[Linear]:
    """An `l1_ratio` of 1 is the lasso."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import enet_path

    rows, values = _known_rows(x, axis, y, limit=200_000)
    centre, mean = rows.mean(axis=0), values.mean()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # Descriptors that repeat each other leave the weights open, but not the predictions.
        used, weights, _ = enet_path(
            np.asfortranarray(rows - centre),
            values - mean,
            l1_ratio=l1_ratio,
            alphas=np.array(penalties),
            precompute=False,
            check_input=False,
        )
    path = dict(zip(used, weights.T, strict=True))  # it comes back sorted
    return [Linear(weights=path[p], intercept=mean - centre @ path[p]) for p in penalties]


def kernel_ridge(
    x: Array, axis: Array, y: Array, gamma: float, penalties: Sequence[float]
) -> list[KernelRidge]:
    """The radial kernel is a product over inputs and axis, so it solves as a Kronecker one."""
    rows, columns = _radial(x, x, gamma), _radial(axis[:, None], axis[:, None], 4 * gamma)
    mean, models = float(np.nanmean(y)), []
    for penalty in penalties:
        covariance = Covariance(rows, columns, np.full(len(x), penalty), np.eye(len(axis)))
        weights = Conditioned(covariance, y - mean, np.empty((0, *y.shape))).weights(columns)
        models.append(KernelRidge(x=x, gamma=gamma, weights=weights, intercept=mean))
    return models


def gradient_boosting(
    x: Array, axis: Array, y: Array, depth: int, counts: Sequence[int], rate: float, seed: int
) -> list[Trees]:
    from sklearn import config_context
    from sklearn.ensemble import GradientBoostingRegressor

    rows, values = _known_rows(x, axis, y, MAX_ROWS)
    boosting = GradientBoostingRegressor(
        n_estimators=max(counts), max_depth=depth, learning_rate=rate, random_state=seed
    )
    with config_context(skip_parameter_validation=True, assume_finite=True):
        trees = [stage[0].tree_ for stage in boosting.fit(rows, values).estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, part) for tree in trees]).ravel()
        for part in ("children_left", "children_right", "feature", "threshold", "value")
    )
    below = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children = np.where(left[:, None] < 0, np.arange(len(left))[:, None], below)
    return [
        Trees(
            roots=roots[:count],
            feature=np.maximum(feature[:nodes], 0),
            threshold=threshold[:nodes],
            children=children[:nodes].ravel(),
            value=rate * value[:nodes],
            depth=depth,
            intercept=values.mean(),
        )
        for count, nodes in ((count, sum(sizes[:count])) for count in counts)
    ]


def blend_weights(predictions: Array, y: Array) -> tuple[Array, float]:
    """The stack's meta-model: non-negative weights and an intercept, by least squares."""
    from scipy.optimize import nnls

    known = ~np.isnan(y) & ~np.isnan(predictions).any(axis=0)
    columns, values = predictions[:, known].T, y[known]
    weights = nnls(columns - columns.mean(axis=0), values - values.mean())[0]
    return weights, float(values.mean() - columns.mean(axis=0) @ weights)


def _radial(a: Array, b: Array, gamma: float) -> Array:
    return np.exp(-gamma / a.shape[1] * squared_distances(a, b))


def _rows(x: Array, axis: Array) -> Array:
    return np.column_stack([np.repeat(x, len(axis), axis=0), np.tile(axis, len(x))])


def _known_rows(x: Array, axis: Array, y: Array, limit: int) -> tuple[Array, Array]:
    known = np.flatnonzero(~np.isnan(y))
    if len(known) > limit:
        known = np.random.default_rng(0).choice(known, limit, replace=False)
    curve, position = np.unravel_index(known, y.shape)
    return np.column_stack([x[curve], axis[position]]), y[curve, position]
