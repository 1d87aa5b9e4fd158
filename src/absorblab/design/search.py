"""Finding the best candidates: all of a small discrete space, or by optimizer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from absorblab.arrays import Array, chunks
from absorblab.design.objectives import Objective
from absorblab.design.space import Values, take
from absorblab.design.subjects import Subject
from absorblab.learn.grnn import Objective as Cost

EXHAUSTIVE = {False: 1_000_000, True: 20_000}  # candidates, by whether the field is diffuse
RESTARTS = {False: 12, True: 4}
POPULATION = 40
FRONT_STEPS = 6

Progress = Callable[[int, int], None]
Minimizer = Callable[[Cost, Array, Array, int, int], Array]


def evolution(cost: Cost, lower: Array, upper: Array, iterations: int, seed: int) -> Array:
    """SciPy's differential evolution, which beat our EO and PSO in benchmarks/design.py."""
    from scipy.optimize import differential_evolution

    slack = 0.05 * (upper - lower)  # it never lands on a bound, where best designs often lie
    try:
        found = differential_evolution(
            lambda x: cost(np.clip(x.T, lower, upper)),
            np.transpose([lower - slack, upper + slack]),
            init=np.random.default_rng(seed).uniform(lower, upper, (POPULATION, len(lower))),
            maxiter=iterations - 1,
            tol=0,
            atol=2e-6,
            rng=seed,
            polish=False,
            updating="deferred",
            vectorized=True,
        )
    except RuntimeError as error:  # SciPy wraps the cost's errors in a message about maps
        raise error.__cause__ or error from None
    return np.clip(found.x, lower, upper)


class Candidates(NamedTuple):
    values: Values
    depth: Array
    height: Array


@dataclass
class Search:
    subject: Subject
    objective: Objective
    max_depth: float
    seed: int
    minimizer: Minimizer = evolution
    scored: list[Candidates] = field(default_factory=list)

    @property
    def exhaustive(self) -> bool:
        return self.subject.space.size <= EXHAUSTIVE[self.subject.diffuse]

    def run(self, progress: Progress) -> Candidates | None:
        """Every buildable candidate within the depth limit that was scored, if there is any."""
        if self.exhaustive:
            size = int(self.subject.space.size)
            for part in chunks(size, 1, 500 if self.subject.diffuse else 20_000):
                self._score(self.subject.space.every(part), self.max_depth)
                progress(part.stop, size)
        else:
            self._optimize(progress)
        if not self.scored:
            return None
        values, depth, height = zip(*self.scored, strict=True)
        columns = {name: np.concatenate([part[name] for part in values]) for name in values[0]}
        return Candidates(columns, np.concatenate(depth), np.concatenate(height))

    def least_depth(self) -> float:
        """Depth adds up over the variables, so each can be made thinnest in turn."""
        space = self.subject.space
        unit = np.full(len(space.variables), 0.5)
        for index in range(len(unit)):
            trials = np.tile(unit, (501, 1))
            trials[:, index] = np.linspace(0, 1, len(trials))
            depth = self.subject.depth(space.decode(trials))
            unit = trials[np.nan_to_num(depth).argmin()]
        return float(depth.min())

    def _optimize(self, progress: Progress) -> None:
        space, restarts = self.subject.space, RESTARTS[self.subject.diffuse]
        size = len(space.variables)
        iterations, total = 30 + 5 * size, restarts + 1 + FRONT_STEPS
        ends = space.decode(np.vstack([np.zeros(size), np.eye(size)]))
        growth = np.diff(
            self.subject.depth(ends)[[np.zeros(size, int), np.arange(1, size + 1)]], axis=0
        )[0]
        deepening = [
            v
            for v, more in zip(space.variables, growth, strict=True)
            if more > 0 and v in space.ranges
        ]

        def cost_within(limit: float, thin: bool) -> Cost:
            def cost(unit: Array) -> Array:
                values = space.decode(unit)
                # The best design usually uses all of the depth, so one that is too deep is shrunk.
                depth = self.subject.depth(values) if np.isfinite(limit) else np.zeros(len(unit))
                if deepening and (over := depth > limit).any():
                    least = self.subject.depth(
                        values | {v.name: np.full(len(unit), v.low) for v in deepening}
                    )
                    share = np.clip((limit - least) / np.maximum(depth - least, 1e-12), 0, 1)
                    for v in deepening:
                        shrunk = v.rounded(v.low + share * (values[v.name] - v.low), np.floor)
                        values[v.name] = np.where(over, shrunk, values[v.name])
                depth, height = self._score(values, limit)
                merit = self.objective.merit(height, depth) if thin else height
                return np.where(np.isnan(height), 1e3 + np.nan_to_num(depth), -merit)

            return cost

        low, high, cost = np.zeros(size), np.ones(size), cost_within(self.max_depth, True)
        found = []
        for restart in range(restarts):
            found.append(self.minimizer(cost, low, high, iterations, self.seed * 1000 + restart))
            progress(restart + 1, total)
        best = found[int(cost(np.array(found)).argmin())]
        self.minimizer(
            cost, np.maximum(best - 0.1, 0), np.minimum(best + 0.1, 1), 2 * iterations, self.seed
        )

        # Shorter searches at lesser depths draw the front.
        deepest = max((part.depth.max() for part in self.scored), default=np.nan)
        limits = np.linspace(self.least_depth(), deepest, FRONT_STEPS + 2)[1:-1]
        for step, limit in enumerate(limits if np.isfinite(deepest) and deepening else (), 1):
            self.minimizer(
                cost_within(round(limit, 1), False), low, high, iterations // 2, self.seed
            )
            progress(restarts + 1 + step, total)
        progress(total, total)

    def _score(self, values: Values, limit: float) -> tuple[Array, Array]:
        """Depth and height. The height is NaN for what is too deep or cannot be built."""
        depth = self.subject.depth(values)
        valid = ~(depth > min(limit, self.max_depth)) & self.subject.buildable(values)
        height = np.full(len(depth), np.nan)
        if valid.any():
            kept = take(values, valid)
            height[valid] = self.objective.height(self.subject.spectra(kept))
            self.scored.append(Candidates(kept, depth[valid], height[valid]))
        return depth, height
