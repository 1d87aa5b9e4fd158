"""All that is known of a study once its models are fitted, and its tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from absorblab.arrays import evenly
from absorblab.datasets.export import by_column
from absorblab.datasets.study import Dataset
from absorblab.evaluation import papers
from absorblab.evaluation.assessment import Assessment
from absorblab.evaluation.leaderboard import BASELINE, Row, best_model, leaderboard, provenance
from absorblab.evaluation.metrics import by_specimen, errors_by
from absorblab.evaluation.protocols import Folds
from absorblab.files import read_text
from absorblab.predictors.hybrid import calibration_of
from absorblab.predictors.physics import Calibration
from absorblab.records import Record

Columns = dict[str, Any]


class About(Record):
    """What a study says of itself. None of it affects a fit."""

    name: str
    title: str
    published: dict[str, papers.Published] = {}
    holes: str | None = None  # a file of known holes, for the conventional models


class Results(Record):
    about: About
    origin: str
    dataset: Dataset
    assessments: list[Assessment]
    leaderboard: list[Row]
    published: list[Row]
    conventional: list[Row]
    spread_curves: dict[str, list[float]]

    @property
    def best(self) -> Assessment:
        return self[best_model(self.leaderboard)]

    def __getitem__(self, model: str) -> Assessment:
        return next(a for a in self.assessments if a.recipe.name == model)

    @property
    def calibration(self) -> Calibration | None:
        return next(filter(None, (calibration_of(a.predictor) for a in self.assessments)), None)

    def _stacked(self, table: Any, *only: Assessment) -> Columns:
        """One table from `table(protocol, held_out)` of each model and protocol."""
        parts = []
        for assessment in only or self.assessments:
            for protocol, held_out in assessment.held_out.items():
                columns = table(protocol, held_out)
                count = len(next(iter(columns.values())))
                labels = {"model": assessment.recipe.name, "protocol": protocol}
                data = {"data": np.full(count, provenance(self.dataset, assessment))}
                parts.append({k: np.full(count, v) for k, v in labels.items()} | columns | data)
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def predictions(self, *only: Assessment) -> Columns:
        specimens = self.dataset.specimens

        def table(protocol: str, held_out: Any) -> Columns:
            row, band = np.nonzero(~np.isnan(held_out.alpha))
            return {
                "specimen": specimens.geometry.names[row],
                "frequency_hz": specimens.frequencies_hz[band],
                "measured": specimens.alpha[row, band],
                "predicted": held_out.alpha[row, band],
                "lower_90": held_out.lower_90[row, band],
                "upper_90": held_out.upper_90[row, band],
            }

        return self._stacked(table, *only)

    def errors(self, by: str, *only: Assessment) -> Columns:
        """By `specimen` or by `frequency_hz`, beside the mean curve's."""
        specimens = self.dataset.specimens
        baseline = next((a.held_out for a in self.assessments if a.recipe.name == BASELINE), {})

        def pooled(held_out: Any) -> Columns:
            if by == "specimen":
                rows, errors = by_specimen(specimens, held_out)
                return {by: specimens.geometry.names[rows]} | errors
            bands, errors = errors_by(specimens.frequencies_hz, specimens, held_out)
            return {by: bands} | errors

        means = {protocol: pooled(held_out)["rmse"] for protocol, held_out in baseline.items()}

        def table(protocol: str, held_out: Any) -> Columns:
            own = pooled(held_out)
            return own | {"mean_curve_rmse": means.get(protocol, np.nan * own["rmse"])}

        return self._stacked(table, *only)

    def tables(self, parity_points: int) -> dict[str, Columns]:
        """Every table but the leaderboard, by its path in the study's results."""
        protocol = self.leaderboard[0]["protocol"]
        best = self.best.replace(held_out={protocol: self.best.held_out[protocol]})
        parity = self.predictions(best)
        shown = evenly(len(parity["model"]), parity_points)
        curveless = [{k: v for k, v in row.items() if k != "curves"} for row in self.conventional]
        parameters = self.calibration.parameters() if self.calibration else []
        data = {"data": "simulated" if self.dataset.specimens.simulated else "measured"}
        listed = {
            "tables/published": self.published,
            "tables/conventional": curveless,
            "tables/parameters": [row | data for row in parameters],
        }
        return {
            "predictions": self.predictions(),
            "parity": {key: column[shown] for key, column in parity.items()},
            "errors": self.errors("frequency_hz", best),
            "tables/errors_by_specimen": self.errors("specimen"),
            "tables/errors_by_band": self.errors("frequency_hz"),
        } | {name: by_column(rows) for name, rows in listed.items() if rows}

    def metrics(self) -> dict[str, Any]:
        """The headline, short enough for `dvc metrics show` and `dvc exp show`."""
        top = self.leaderboard[0]
        own = [row for row in self.leaderboard if row["model"] == top["model"] and row["rank"]]
        scores = {f"{row['protocol']}_rmse": row["rmse"] for row in own}
        scores |= {"mean_curve_rmse": top["mean_curve_rmse"]}
        scores |= {
            row["model"]: row["rmse"]
            for row in self.leaderboard
            if row["protocol"] == top["protocol"] and row["model"] != BASELINE
        }
        rounded = {name: round(score, 4) for name, score in scores.items() if score is not None}
        return {"data": top["data"], "best": top["model"]} | rounded


def evaluate(
    about: About, folder: Path, dataset: Dataset, folds: Folds, assessments: Sequence[Assessment]
) -> Results:
    """`folder` holds the study's data, and the note on its origin."""
    origin = folder / "ORIGIN.txt"
    return Results(
        about=about,
        origin=read_text(origin) if origin.is_file() else "",
        dataset=dataset,
        assessments=assessments,
        leaderboard=leaderboard(dataset, assessments),
        published=papers.against_published(about.published, dataset, folds, assessments),
        conventional=papers.conventional(folder / about.holes, dataset) if about.holes else [],
        spread_curves=papers.spread_curves(dataset, folds),
    )
