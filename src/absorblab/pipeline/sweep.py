"""Hydra sweeps over the pipeline's own configs and calls.

The data travels to the workers with the task, and the runs travel back as its results. So
workers need no shared disk and no MLflow, and only the launching process writes to the store.
"""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import hydra
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from absorblab.datasets.study import Dataset, ingest
from absorblab.errors import InputError
from absorblab.evaluation.assessment import assess
from absorblab.evaluation.leaderboard import leaderboard
from absorblab.files import digest
from absorblab.pipeline import config
from absorblab.pipeline.job import Job, study_parts
from absorblab.pipeline.project import Project, source_digest
from absorblab.pipeline.runs import Run, model_run
from absorblab.pipeline.tracking import enqueue
from absorblab.predictors.baseline import Mean

MAX_JOBS = 10_000
QUIET = ["hydra/hydra_logging=disabled", "hydra/job_logging=none"]
EXTRAS = {"ray": "ray", "submitit_slurm": "slurm", "submitit_local": "slurm"}


@dataclass(frozen=True)
class Outcome:
    overrides: list[str]
    run: Run
    reused: bool


@dataclass(frozen=True)
class Task:
    """What Hydra calls for each job, wherever that runs."""

    params: dict[str, Any]
    datasets: dict[str, Dataset]  # by the digest of their source
    code: str
    done: frozenset[str]
    folder: Path  # of finished jobs, on the launching machine

    def __call__(self, settings: DictConfig) -> tuple[list[str], str, Run | None]:
        overrides = list(HydraConfig.get().overrides.task)
        config.register(self.params)
        content = digest(str(overrides))
        try:
            plain = config.resolved(settings, self.params, _keys(overrides))
            dataset = self.datasets[_source_key(plain)]
            content = digest(json.dumps(plain, sort_keys=True) + str(dataset.sources) + self.code)
            if content in self.done:
                return overrides, content, None
            run = run_job(Job.from_config(plain), dataset, content)
            if self.folder.is_dir():  # the disk is shared, so the result outlives a killed sweep
                run.save(self.folder / f"{content}.json")
        except Exception as error:  # one job must not take the others with it
            cause = (
                str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            )
            names = {key: str(settings[key].get("name")) for key in ("study", "model")}
            run = Run(
                name="/".join(names.values()),
                content=content,
                params=names,
                tags=names,
                failure=cause,
            )
        print(f"{'FAILED' if run.failure else 'done  '} {' '.join(overrides)}", file=sys.stderr)
        return overrides, content, run


def run_job(job: Job, dataset: Dataset, content: str) -> Run:
    """The calls that the stages make, for one model beside the mean curve."""
    folds = job.protocols.split(dataset).normalized(dataset.specimens)
    recipes = {"mean": Mean(name="mean"), job.model.name: job.model}
    assessments = assess(list(recipes.values()), dataset, folds)
    if assessments[-1].left_out or not assessments[-1].held_out:
        raise InputError(assessments[-1].left_out or "none of the study's protocols applies to it")
    return model_run(job, dataset, assessments[-1], leaderboard(dataset, assessments), content)


def sweep(project: Project, overrides: Sequence[str]) -> tuple[str, list[Outcome]]:
    """Run the jobs that are not done yet, and queue them all for logging. Returns its name too."""
    config.check_params(project)
    folder = project.home / "sweeps/jobs"
    folder.mkdir(parents=True, exist_ok=True)
    with config.hydra_for(project):
        datasets = _datasets(project, overrides)
        done = frozenset(file.stem for file in folder.glob("*.json"))
        task = Task(project.params, datasets, source_digest(), done, folder)
        place = f"hydra.sweep.dir='{(project.home / 'sweeps/hydra').as_posix()}'"
        application = GlobalHydra.instance().hydra
        assert application
        batches = application.multirun(
            "config", task, [*QUIET, place, *overrides], with_log_configuration=False
        )
    name = digest(str(sorted(o for o in overrides if not o.lstrip("+").startswith("hydra"))))[:8]
    outcomes = []
    for job, content, fresh in (returned.return_value for batch in batches for returned in batch):
        file = folder / f"{content}.json"
        run = fresh or Run.read(file)
        if not run.failure and not file.exists():
            run.save(file)
        tags = {
            "source": "sweep",
            "sweep": name,
            f"sweep.{name}": "true",
            "overrides": " ".join(job),
        }
        varied = [o for o in job if o.split("=")[0] not in ("study", "model", "preset")]
        enqueue(
            project, run.replace(name=" ".join([run.name, *varied])[:250], tags=run.tags | tags)
        )
        outcomes.append(Outcome(job, run, reused=fresh is None))
    return name, outcomes


def explain(project: Project, arguments: Sequence[str]) -> None:
    """Hydra's own --cfg, --info and --hydra-help."""
    config.register(project.params)
    sys.argv = ["absorblab sweep", *arguments]
    hydra.main(str(project.root / "conf"), "config", version_base="1.3")(lambda settings: None)()


def _datasets(project: Project, overrides: Sequence[str]) -> dict[str, Dataset]:
    """Check the overrides before any job starts, and read each data set that they call for."""
    parser = OverridesParser.create()
    fixed = [
        o.input_line or ""
        for o in parser.parse_overrides(list(overrides))
        if not o.is_sweep_override()
    ]
    for override in fixed:
        if extra := EXTRAS.get(override.removeprefix("hydra/launcher=")):
            _require(extra)
    presets = [override for override in fixed if override.lstrip("+").startswith("preset=")]
    preset = config.composed(project, presets, with_hydra=True).hydra.sweeper.params or {}
    axes = [f"{key}={value}" for key, value in preset.items() if key not in _keys(overrides)]
    parsed = parser.parse_overrides([*axes, *overrides])
    values = [[job[0] for job in BasicSweeper.split_arguments([o], None)[0]] for o in parsed]
    if (count := math.prod(map(len, values))) > MAX_JOBS:
        raise InputError(f"that is {count:,} jobs; the limit is {MAX_JOBS:,}. Split the sweep.")
    # Only these decide the data, so the other axes need no more than their first value.
    studies = [axis if "study" in axis[0].partition("=")[0] else axis[:1] for axis in values]
    datasets = {}
    for job in product(*studies):
        plain = config.resolved(config.composed(project, job), project.params, _keys(job))
        if (key := _source_key(plain)) not in datasets:
            datasets[key] = ingest(study_parts(plain)[1], project.root)
    return datasets


def _require(extra: str) -> None:
    plugin = {"ray": "hydra_ray_launcher", "slurm": "hydra_submitit_launcher"}[extra]
    if find_spec(f"hydra_plugins.{plugin}") is None:
        raise InputError(f"this launcher is an extra. Install it with `pip install '.[{extra}]'`.")


def _keys(overrides: Sequence[str]) -> set[str]:
    return {override.partition("=")[0].lstrip("+") for override in overrides}


def _source_key(plain: dict[str, Any]) -> str:
    return digest(json.dumps(plain["study"], sort_keys=True))
