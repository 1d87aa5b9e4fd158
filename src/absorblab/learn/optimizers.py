"""EO, PSO and FOA: seeded, bounded minimizers that score a whole population per call."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Generator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from absorblab.arrays import Array
from absorblab.errors import InputError
from absorblab.learn.grnn import Objective
from absorblab.records import Record

Search = Generator[Array, Array, None]  # yields positions, and is sent their values


class Optimum(NamedTuple):
    position: Array
    value: float
    history: Array  # the best value so far, after each iteration


class Optimizer(Record):
    particles: PositiveInt = 30
    iterations: PositiveInt = 500
    seed: NonNegativeInt = 0

    def minimize(self, objective: Objective, lower: ArrayLike, upper: ArrayLike) -> Optimum:
        """`objective` maps positions, a row each, to their values. NaN counts as the worst."""
        lower, upper = np.broadcast_arrays(*np.atleast_1d(np.asarray(lower, float), upper))
        if not (np.isfinite(upper - lower) & (lower <= upper)).all():
            raise InputError("the bounds must be finite, with each lower one below its upper one.")
        rng = np.random.default_rng(self.seed)
        positions = rng.uniform(lower, upper, (self.particles, len(lower)))
        search = self._search(positions, lower, upper, rng)
        next(search)
        best, value, history = positions[0], np.inf, np.empty(self.iterations)
        for iteration in range(self.iterations):
            values = np.fmin(objective(positions), np.inf)
            if values[leader := values.argmin()] < value:
                best, value = positions[leader].copy(), float(values[leader])
            history[iteration] = value
            positions = search.send(values)
        return Optimum(best, value, history)

    @abstractmethod
    def _search(self, x: Array, lower: Array, upper: Array, rng: np.random.Generator) -> Search: ...


class EO(Optimizer):
    """The equilibrium optimizer (Faramarzi et al., 2020): the foam paper's Eq. 8–13.

    Its Eq. 10 leaves t undefined and its Eq. 11 drops the factor F; both follow the original.
    """

    name: Literal["eo"] = "eo"
    a1: PositiveFloat = 2.0
    a2: PositiveFloat = 1.0
    generation_probability: float = Field(0.5, ge=0, le=1)

    def _search(self, x: Array, lower: Array, upper: Array, rng: np.random.Generator) -> Search:
        pool, pool_values = np.tile(x[0], (5, 1)), [np.inf] * 4
        kept, kept_values = x, np.full(len(x), np.inf)
        for iteration in range(self.iterations):
            values = yield x
            for particle in (values < pool_values[3]).nonzero()[0]:
                rank = bisect_left(pool_values, values[particle])
                if rank < 4 and values[particle] < pool_values[rank]:
                    pool[rank], pool_values[rank] = x[particle], values[particle]
                    pool[4] = pool[:4].sum(axis=0) / 4
            kept = np.where((values <= kept_values)[:, None], x, kept)
            kept_values = np.minimum(values, kept_values)

            progress = iteration / self.iterations
            t = (1 - progress) ** (self.a2 * progress)
            turnover, side = 1 - rng.random((2, *x.shape))  # never 0
            pick, r1, r2 = rng.random((3, len(x), 1))
            equilibrium = pool[(5 * pick[:, 0]).astype(int)]
            f = np.copysign(self.a1 * np.expm1(-t * turnover), side - 0.5)
            control = 0.5 * r1 * (r2 >= self.generation_probability)
            generation = control * (equilibrium / turnover - kept) * (1 - f)
            x = equilibrium + (kept - equilibrium + generation) * f
            x = np.minimum(np.maximum(x, lower), upper)
        yield x


class PSO(Optimizer):
    """Particle swarm optimization, with Shi and Eberhart's falling inertia."""

    name: Literal["pso"] = "pso"
    inertia: tuple[float, float] = (0.9, 0.4)  # at the start and at the end
    cognitive: PositiveFloat = 2.0
    social: PositiveFloat = 2.0
    max_step: PositiveFloat = 0.2  # as a share of the range

    def _search(self, x: Array, lower: Array, upper: Array, rng: np.random.Generator) -> Search:
        limit, velocity = self.max_step * (upper - lower), np.zeros_like(x)
        own, own_values = x, np.full(len(x), np.inf)
        for inertia in np.linspace(*self.inertia, self.iterations):
            values = yield x
            own = np.where((values < own_values)[:, None], x, own)
            own_values = np.minimum(values, own_values)
            r1, r2 = rng.random((2, *x.shape))
            pull = self.cognitive * r1 * (own - x) + self.social * r2 * (
                own[own_values.argmin()] - x
            )
            velocity = np.minimum(np.maximum(inertia * velocity + pull, -limit), limit)
            moved = np.minimum(np.maximum(x + velocity, lower), upper)
            velocity, x = moved - x, moved
        yield x


class FOA(Optimizer):
    """Pan's (2012) fruit fly optimization.

    For each dimension a fly has a place in the plane, and its candidate is 1/distance from the
    origin: here a share of the range, so that it stays within any bounds.
    """

    name: Literal["foa"] = "foa"
    step: PositiveFloat = 1.0

    def _search(self, x: Array, lower: Array, upper: Array, rng: np.random.Generator) -> Search:
        span = upper - lower
        distance = span / np.maximum(x - lower, 1e-12 * span + 1e-300)
        flies = np.stack([distance, distance]) / np.sqrt(2)
        swarm, smell = flies[:, :1], np.inf
        while True:
            values = yield x
            if values[leader := values.argmin()] < smell:
                swarm, smell = flies[:, leader, None], values[leader]
            flies = swarm + rng.uniform(-self.step, self.step, flies.shape)
            x = np.minimum(lower + span / np.maximum(np.hypot(*flies), 1), upper)


AnyOptimizer = Annotated[EO | PSO | FOA, Field(discriminator="name")]
