"""From a design file's content to its best distinct designs and its depth front."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from absorblab.arrays import Array
from absorblab.design.objectives import Objective, Spectra, read_objective
from absorblab.design.search import Candidates, Progress, Search
from absorblab.design.space import take
from absorblab.design.subjects import PhysicalStack, StudySpecimen, Subject
from absorblab.errors import InputError, at, check_keys
from absorblab.physics.quantities import Quantity
from absorblab.physics.ratings import rate
from absorblab.physics.stack import STACK_KEYS
from absorblab.predictors.hybrid import calibration_of
from absorblab.predictors.saved import Model

COMMON_KEYS = ("objective", "max_depth_mm", "count", "seed")
STUDY_KEYS = ("study", "model", "variables", "frequencies_hz", "depth_mm")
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
    if model:  # its columns may stand at the top level, or under `variables`
        own = (*COMMON_KEYS, *STUDY_KEYS, "columns")
        loose = {
            key: spec[key]
            for key in spec
            if key not in own and key in model.specimens.geometry.columns
        }
        check_keys(set(spec) - set(loose), own)
        spec = {**spec, "variables": spec.get("variables") or spec.get("columns") or loose}
    else:
        check_keys(spec, (*STACK_KEYS, *COMMON_KEYS, "study"))
    subject = StudySpecimen(spec, model) if model else PhysicalStack(spec)
    with at("objective"):
        objective = read_objective(spec.get("objective"), subject.frequencies)
    limit = Quantity("mm", "mm", 0, 1e6).read_one("max_depth_mm", spec.get("max_depth_mm", 1e6))
    count = int(Quantity("", "", 1, 50).read_one("count", spec.get("count", 5)))
    seed = int(Quantity("", "", 0, 2**31).read_one("seed", spec.get("seed", 0)))
    search = Search(subject, objective, limit if "max_depth_mm" in spec else np.inf, seed)
    least = search.least_depth()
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
    return {
        "feasible": not message,
        "message": message,
        "designs": (met or best) if answered else [],
        "nearest": [] if answered else best,
        "front": _front(subject, objective, candidates),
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


def _front(subject: Subject, objective: Objective, candidates: Candidates) -> list[Design]:
    """Designs that nothing thinner beats, from thin to deep."""
    if np.isnan(candidates.depth).any():
        return []
    order = np.lexsort((-candidates.height, candidates.depth))
    rows = order[_records(candidates.height[order])]
    depths = np.linspace(candidates.depth[rows[0]], candidates.depth[rows[-1]], FRONT_POINTS)
    rows = rows[np.unique(np.searchsorted(candidates.depth[rows], depths + 1e-9) - 1)]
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
