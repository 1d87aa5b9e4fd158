"""A Gaussian process over curves, as a correction to a simulator's `guide` curves.

The kernel is (inputs and guide) × axis. Curves are alike if their inputs and their guides are,
so a correction learnt in one regime fades out in another. With few curves the hyperparameters
are uncertain, and predictions average over them.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from absorblab.arrays import Array, chunks, evenly, squared_distances
from absorblab.learn.kronecker import Conditioned, Covariance
from absorblab.records import Floats, Record

# Log-normal priors: a median, and the standard deviation of the logarithm.
PRIORS = {
    "local": (2.5, 0.8),  # amplitudes, relative to the guide's RMS error
    "shared": (0.4, 0.8),
    "noise": (0.4, 1.0),
    "doubt": (1.0, 0.5),  # on each curve's stated doubt
    "input_length": (5.0, 0.6),  # in RMS distance over inputs that span [−1, 1]
    "guide_length": (0.5, 0.8),  # in RMS distance between guides
    "axis_length": (2.0, 0.7),
    "axis_ripple": (0.2, 0.8),  # the part that is independent from one position to the next
    "noise_length": (1.2, 0.5),
    "noise_ripple": (0.3, 0.6),
}
RELEVANCE = 0.5  # the same deviation, for each input's own length
SHARED_LENGTH = 0.3
OFFSET, GUIDE_WEIGHT, LEVEL = 0.05, 0.5, 0.3  # prior deviations of the trends
LEARN_ON = (120, 24)  # curves and positions that the hyperparameters are learnt from
AVERAGE_UP_TO, DRAWS = 60, 8  # beyond 60 curves, the most probable hyperparameters suffice


class Inputs(NamedTuple):
    x: Array  # a row per curve
    guide: Array  # on the training axis; constant where there is no simulator
    doubt: Array  # the guide's variance from inputs that are unknown for this curve

    def take(self, rows: Array | slice) -> "Inputs":
        return Inputs(*(part[rows] for part in self))


def _matern(squared: Array) -> Array:
    r = np.sqrt(5 * squared)
    return (1 + r + r * r / 3) * np.exp(-r)


class Kernel:
    """The covariances for standard normal `scores`; a leading axis of them gives a batch."""

    def __init__(self, scores: Array, scale: float) -> None:
        values = {
            name: median * np.exp(deviation * scores[..., index, None, None])
            for index, (name, (median, deviation)) in enumerate(PRIORS.items())
        }
        self.values = values | {key: scale * values[key] for key in ("local", "shared", "noise")}
        relevance = np.exp(-RELEVANCE * scores[..., None, len(PRIORS) :])
        self.stretch = relevance / values["input_length"] / np.sqrt(max(1, relevance.shape[-1]))

    def rows(self, a: Inputs, b: Inputs) -> Array:
        guides = squared_distances(a.guide, b.guide) / a.guide.shape[1]
        inputs = squared_distances(a.x * self.stretch, b.x * self.stretch)
        local = _matern(inputs + guides / self.values["guide_length"] ** 2)
        shared = _matern(guides / SHARED_LENGTH**2)
        return self.values["local"] ** 2 * local + self.values["shared"] ** 2 * shared

    def columns(self, a: Array, b: Array, part: str = "axis") -> Array:
        apart, ripple = (a[:, None] - b) ** 2, self.values[f"{part}_ripple"] ** 2
        smooth = _matern(apart / self.values[f"{part}_length"] ** 2)
        return (smooth + ripple * (apart == 0)) / (1 + ripple)

    def noise(self, a: Inputs) -> Array:
        return (self.values["noise"] ** 2 + self.values["doubt"] ** 2 * a.doubt)[..., 0, :]

    @property
    def signal(self) -> float:
        return (self.values["local"] ** 2 + self.values["shared"] ** 2).item()

    def covariance(self, a: Inputs, axis: Array) -> Covariance:
        columns = self.columns(axis, axis), self.columns(axis, axis, "noise")
        return Covariance(self.rows(a, a), columns[0], self.noise(a), columns[1])


def _trends(x: Array, guide: Array, centre: float, scale: float) -> Array:
    """An offset, a weight on the guide, and each input's effect on the level of a whole curve."""
    levels = np.column_stack([np.full(len(x), OFFSET), LEVEL * scale / np.sqrt(x.shape[1]) * x])
    flat = np.broadcast_to(levels.T[..., None], (levels.shape[1], *guide.shape))
    return np.concatenate([flat, [GUIDE_WEIGHT * (guide - centre)]])


class GaussianProcess(Record):
    x: Floats
    guide: Floats
    doubt: Floats
    axis: Floats
    error: Floats  # the targets less the guide
    scale: float
    scores: Floats  # a row of hyperparameters per draw, the most probable first

    @classmethod
    def fit(cls, inputs: Inputs, axis: Array, y: Array) -> Self:
        error = y - inputs.guide
        scale = max(float(np.sqrt(np.nanmean(error**2))), 0.005)
        rows, columns = map(evenly, y.shape, LEARN_ON)
        few = len(y) <= AVERAGE_UP_TO and len(axis) <= 100
        sample = inputs.take(rows)._replace(guide=inputs.guide[rows][:, columns])
        scores = _learn(sample, axis[columns], error[rows][:, columns], scale, few)
        return cls(**inputs._asdict(), axis=axis, error=error, scale=scale, scores=scores)

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.x, self.guide, self.doubt)

    @cached_property
    def draws(self) -> list[tuple[Kernel, Conditioned]]:
        kernels = [Kernel(scores, self.scale) for scores in self.scores]
        trends = _trends(self.x, self.guide, self.guide.mean(), self.scale)
        return [
            (kernel, Conditioned(kernel.covariance(self.inputs, self.axis), self.error, trends))
            for kernel in kernels
        ]

    @cached_property
    def _along(self) -> Callable[[tuple[float, ...]], list[Any]]:
        """Each draw's predictor for an axis. A search asks for the same one thousands of times."""
        draws, own = self.draws, self.axis
        return lru_cache(maxsize=1)(
            lambda axis: [p.predictor(kernel.columns(np.array(axis), own)) for kernel, p in draws]
        )

    def predict(self, inputs: Inputs, axis: Array, guide: Array) -> tuple[Array, Array]:
        """The mean and variance of new measurements along `axis`, where the guide is `guide`."""
        mean, square = np.zeros_like(guide), np.zeros_like(guide)
        trends = _trends(inputs.x, guide, self.guide.mean(), self.scale)
        for (kernel, posterior), predict in zip(self.draws, self._along(tuple(axis)), strict=True):
            cost = len(self.x) + len(posterior.deflation) * len(axis)
            for part in chunks(len(guide), cost, max(12_000, 64 * cost)):
                some = inputs.take(part)
                shift, explained = predict(kernel.rows(some, self.inputs), trends[:, part])
                mean[part] += shift
                square[part] += shift**2 + np.maximum(kernel.signal - explained, 0)
                square[part] += kernel.noise(some)[:, None]
        mean /= len(self.draws)
        return guide + mean, square / len(self.draws) - mean**2

    def row_covariance(self, inputs: Inputs) -> tuple[Array, Array]:
        """The posterior covariance among new curves, each taken as one value, and their noise."""
        covariance, noise = np.zeros((len(inputs.x),) * 2), np.zeros(len(inputs.x))
        for kernel, posterior in self.draws:
            known = kernel.rows(inputs, self.inputs) @ posterior.row_vectors
            known /= np.sqrt(1 + posterior.row_values)
            covariance += kernel.rows(inputs, inputs) - known @ known.T
            noise += kernel.noise(inputs)
        return covariance / len(self.draws), noise / len(self.draws)


def _learn(inputs: Inputs, axis: Array, error: Array, scale: float, draw: bool) -> Array:
    """The most probable scores, then draws from Laplace's approximation around them."""
    from scipy.optimize import minimize

    size = len(PRIORS) + inputs.x.shape[1]
    step, trends = 1e-6, _trends(inputs.x, inputs.guide, inputs.guide.mean(), scale)
    nudges = np.vstack([np.zeros(size), step * np.eye(size)])

    def cost(scores: Array) -> tuple[float, Array]:
        """Exact in the costly solve; the cheap kernels are differenced, so they stand once."""
        nearby = Kernel(scores + nudges, scale).covariance(inputs, axis)
        posterior = Conditioned(Covariance(*(part[0] for part in nearby)), error, trends)
        gain = sum(
            (part[1:] - part[0]).reshape(size, -1) @ slope.ravel()
            for part, slope in zip(nearby, posterior.gradient(), strict=True)
        )
        return scores @ scores / 2 - posterior.log_evidence, scores - gain / step

    options = {"ftol": 1e-6, "maxiter": 60}
    bounds = [(-4, 4)] * size
    best = minimize(cost, np.zeros(size), jac=True, bounds=bounds, options=options)
    if not draw:
        return best.x[None]
    curvature = np.array([cost(best.x + nudge)[1] - best.jac for nudge in 0.02 * np.eye(size)])
    values, vectors = np.linalg.eigh((curvature + curvature.T) / 0.04)
    root = vectors / np.sqrt(np.maximum(values, 1)) @ vectors.T  # never wider than the prior
    offsets = np.random.default_rng(0).choice([-1, 1], (DRAWS, size)) @ root
    return np.vstack([best.x, best.x + offsets, best.x - offsets])
