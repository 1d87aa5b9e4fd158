"""From a design file's content to its best distinct designs and its depth front."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from absorblab.arrays import Array
from absorblab.design.objectives import Objective, Spectra, read_objective
from absorblab.design.search import FRONT_STEPS, Candidates, Progress, Search
from absorblab.design.space import take
from absorblab.design.subjects import Budget, PhysicalStack, StudySpecimen, Subject
from absorblab.errors import InputError, at
from absorblab.physics.ratings import rate
from absorblab.predictors.hybrid import calibration_of
from absorblab.predictors.saved import Model

FINALISTS = 300
FRONT_POINTS = 25

Design = dict[str, Any]


def find_designs(
    spec: Mapping[str, Any], model: Model | None = None, progress: Progress | None = None
) -> dict[str, Any]:
    """Search by physics alone, or over a study's fitted `model`.

    If the request cannot be met, `designs` is empty, `message` says why, and `nearest` has the
    closest.
    """
    subject = StudySpecimen(spec, model) if model else PhysicalStack(spec)
    with at("objective"):
        objective = read_objective(spec.get("objective"), subject.frequencies)
    limit, count, seed = Budget.read(spec)
    search = Search(subject, objective, limit, seed)
    least = search.least_depth
    if np.isnan(least) and ("max_depth_mm" in spec or objective.thinnest):
        raise InputError("this study has no layout to give a depth. Add `depth_mm: a_mm + b_mm`.")

    message = ""
    if least > limit:
        message = f"Nothing fits within {limit:g} mm: the thinnest possible is {least:g} mm."
        search.max_depth = least
    candidates = search.run(progress or (lambda done, total: None))
    if candidates is None:
        raise InputError("no buildable design was found. Widen the ranges, or allow more depth.")
    best = _distinct(subject, objective, candidates, count)
    met = [design for design in best if objective.reached(np.array(design["quality"]))]
    if not met and not message:
        wanted = objective.tolerance if objective.target is not None else objective.at_least
        within = f" within {limit:g} mm" if "max_depth_mm" in spec else ""
        message = (
            f"No design{within} reaches {objective.label} {wanted:g}: "
            f"the nearest has {best[0]['quality']:.3f}."
        )
    # The nearest match to a target curve is an answer, even if it is not a close one.
    answered = not least > limit and (met or objective.target is not None)
    points = FRONT_POINTS if search.exhaustive else FRONT_STEPS + 2  # where it was searched
    return {
        "feasible": not message,
        "message": message,
        "designs": (met or best) if answered else [],
        "nearest": [] if answered else best,
        "front": _front(subject, objective, candidates, points),
        "measure": objective.label,
        "frequencies_hz": subject.frequencies.tolist(),
        "target": None if objective.target is None else objective.target.tolist(),
        "search": "exhaustive" if search.exhaustive else "optimizer",
        "searched": int(subject.space.size) if search.exhaustive else len(candidates.depth),
    } | (_beside_measured(subject, objective, limit) if isinstance(subject, StudySpecimen) else {})


def _distinct(
    subject: Subject, objective: Objective, candidates: Candidates, count: int
) -> list[Design]:
    """The best, then the best that differs from it, and so on; each checked by a full solve."""
    merit = objective.merit(candidates.height, candidates.depth)
    designs: list[tuple[float, Design]] = []
    left = np.argsort(-merit, kind="stable")
    while left.size and len(designs) < count:
        # A rough solve may put a near tie in the wrong order, or on the wrong side of a rating.
        finalists = left[: FINALISTS if not designs else FINALISTS // 10]
        exact = objective.height(subject.spectra(take(candidates.values, finalists), exact=True))
        exact = objective.merit(exact, candidates.depth[finalists])
        winner = finalists[exact.argmax()]
        designs.append((exact.max(), _design(subject, objective, candidates, winner)))
        left = left[subject.space.differs(candidates.values, winner)[left]]
    return [design for _, design in sorted(designs, key=lambda pair: -pair[0])]


def _design(subject: Subject, objective: Objective, candidates: Candidates, row: Any) -> Design:
    values, depth = take(candidates.values, [row]), candidates.depth[row]
    spectra = subject.spectra(values, exact=True)
    quality, alpha = float(objective.quality(spectra)[0]), spectra.alpha
    design = {
        "score": float(depth) if objective.thinnest else quality,
        "quality": quality,
        "depth_mm": None if np.isnan(depth) else float(depth),
        **subject.describe(values),
        "alpha": alpha[0].tolist(),
        "ratings": rate(subject.frequencies, alpha[0]),
    }
    if isinstance(subject, StudySpecimen):
        design["expected"] = float(objective.quality(Spectra(alpha, alpha, alpha))[0])
        design |= {"lower_90": spectra.lower[0].tolist(), "upper_90": spectra.upper[0].tolist()}
    return design


def _front(
    subject: Subject, objective: Objective, candidates: Candidates, points: int
) -> list[Design]:
    """Designs that nothing thinner beats, from thin to deep."""
    if np.isnan(candidates.depth).any():
        return []
    order = np.lexsort((-candidates.height, candidates.depth))
    rows = order[_records(candidates.height[order])]
    depths = np.linspace(candidates.depth[rows[0]], candidates.depth[rows[-1]], points)
    rows = rows[np.unique(np.searchsorted(candidates.depth[rows], depths * 1.01, "right") - 1)]
    front = [_design(subject, objective, candidates, row) for row in rows]
    sign = -1 if objective.target is not None else 1
    return [front[i] for i in _records(sign * np.array([design["quality"] for design in front]))]


def _records(values: Array) -> Array:
    """Where a sequence is higher than ever before."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(values), prepend=-np.inf) > 0)


def _beside_measured(subject: StudySpecimen, objective: Objective, limit: float) -> dict[str, Any]:
    model, best = subject.model, None
    alpha = model.predictor.at(subject.frequencies, model.specimens.alpha)
    depth = subject.depth_of(model.specimens.geometry)
    rows = np.flatnonzero(~np.isnan(alpha).any(axis=1))
    if rows.size:  # one within the limit if there is any, or else the best of all
        rows = rows[~(depth[rows] > limit)] if (~(depth[rows] > limit)).any() else rows
        spectra = Spectra(*[alpha[rows]] * 3)
        index = objective.merit(objective.height(spectra), depth[rows]).argmax()
        best = {
            "specimen": str(model.specimens.geometry.names[rows[index]]),
            "quality": float(objective.quality(spectra)[index]),
            "depth_mm": None if np.isnan(depth[rows[index]]) else float(depth[rows[index]]),
            "alpha": spectra.alpha[index].tolist(),
        }
    found: dict[str, Any] = {
        "study": model.study,
        "model": model.name,
        "data": model.specimens.kind,
        "best_measured": best,
    }
    if (physics := calibration_of(model.predictor)) and physics.orientation_odds:
        found["faces_the_sound"] = "last layer" if physics.simulator.reverse else "first layer"
    return found
