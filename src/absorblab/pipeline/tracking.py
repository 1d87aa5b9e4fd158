"""Logging runs to MLflow, once each."""

import os
import subprocess
import tempfile
import time
from base64 import b64decode
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from absorblab.files import write
from absorblab.pipeline.project import Project
from absorblab.pipeline.store import CONTENT_TAG, Store

if TYPE_CHECKING:
    from absorblab.pipeline.runs import Run


def track_pipeline(project: Project) -> int:
    """Log the models that the store lacks, and any runs that are waiting. Returns their number."""
    index: dict[str, tuple[str, str]] = {}
    for study in project.studies:
        lines = (project.build(study) / "runs.txt").read_text().splitlines()
        index |= {content: (study, model) for model, content in map(str.split, lines)}
    if Store(project).has_all(set(index)) and not waiting(project):
        return 0
    with Store(project).open() as (client, experiment):
        logger = Logger(project, client, experiment)
        missing = {content: index[content] for content in index if content not in logger.finished}
        runs = _pipeline_runs(project, missing)
        return logger.log(runs) + logger.log_waiting()


def _pipeline_runs(project: Project, missing: dict[str, tuple[str, str]]) -> Iterable["Run"]:
    from absorblab.datasets.study import Source
    from absorblab.evaluation.protocols import Protocols
    from absorblab.evaluation.results import Results
    from absorblab.pipeline.job import Job
    from absorblab.pipeline.runs import model_run

    for study in dict.fromkeys(study for study, _ in missing.values()):
        build = project.build(study)
        results = Results.read(build / "results.json")
        source = Source.read(build / "config/source.json")
        protocols = Protocols.read(build / "config/protocols.json")
        for content, model in ((c, m) for c, (s, m) in missing.items() if s == study):
            assessment = results[model]
            job = Job(
                about=results.about, source=source, protocols=protocols, model=assessment.recipe
            )
            run = model_run(job, results.dataset, assessment, results.leaderboard, content)
            best = {"best": str(assessment is results.best).lower(), "source": "pipeline"}
            yield run.replace(tags=run.tags | best)


def log_waiting(project: Project) -> str:
    """Log the runs that are waiting. Returns the experiment's id."""
    with Store(project).open() as (client, experiment):
        Logger(project, client, experiment).log_waiting()
    return experiment


def waiting(project: Project) -> list[Path]:
    """Runs that were computed but are not logged yet."""
    return sorted((project.home / "sweeps/waiting").glob("*.json"))


def enqueue(project: Project, run: "Run") -> None:
    run.save(project.home / "sweeps/waiting" / f"{run.content}.json")


class Logger:
    def __init__(self, project: Project, client: Any, experiment: str) -> None:
        self.project, self.client, self.experiment = project, client, experiment
        self.finished: dict[str, Any] = {}
        self.unfinished: dict[str, Any] = {}
        token = None
        while True:
            page = client.search_runs([experiment], max_results=1000, page_token=token)
            for run in page:
                if content := run.data.tags.get(CONTENT_TAG):
                    (self.finished if run.info.status == "FINISHED" else self.unfinished)[
                        content
                    ] = run
            if not (token := page.token):
                break
        self.context = _context(project)

    def log_waiting(self) -> int:
        from absorblab.pipeline.runs import Run

        count = 0
        for file in waiting(self.project):
            count += self.log([Run.read(file)])
            file.unlink()
        return count

    def log(self, runs: Iterable["Run"]) -> int:
        count = 0
        for run in runs:
            if earlier := self.finished.get(run.content):  # it may now be part of another sweep
                for key in run.tags.keys() - earlier.data.tags.keys():
                    self.client.set_tag(earlier.info.run_id, key, run.tags[key])
            else:
                self._log(run)
                count += 1
        return count

    def _log(self, run: "Run") -> None:
        from mlflow.entities import Metric, Param

        client, now = self.client, int(1000 * time.time())
        if earlier := self.unfinished.pop(run.content, None):  # it failed, or was interrupted
            client.delete_run(earlier.info.run_id)
        tags = run.tags | self.context | {CONTENT_TAG: run.content}
        tags |= {"failure": run.failure[:5000]} if run.failure else {}
        run_id = client.create_run(self.experiment, tags=tags, run_name=run.name).info.run_id
        metrics = [Metric(name, value, now, 0) for name, value in run.metrics.items()]
        for name, values in run.curves.items():
            metrics += [Metric(name, value, now, step) for step, value in enumerate(values)]
        params = [Param(name, value) for name, value in run.params.items()]
        client.log_batch(run_id, metrics=metrics, params=params)
        with tempfile.TemporaryDirectory() as folder:
            for name, text in run.texts.items():
                write(Path(folder, name), text)
            for name, image in run.images.items():
                write(Path(folder, name), b64decode(image))
            if run.model:
                _write_model(Path(folder, "model"), run.model, run_id)
            client.log_artifacts(run_id, folder)
        client.set_terminated(run_id, "FAILED" if run.failure else "FINISHED")
        if not run.failure:
            self.finished[run.content] = client.get_run(run_id)


def _write_model(folder: Path, model: str, run_id: str) -> None:
    """A pyfunc model that names its loader and holds only JSON."""
    from mlflow.models import Model

    write(folder / "model.json", model)
    write(folder / "requirements.txt", f"absorblab>={version('absorblab')}\n")
    manifest = Model(artifact_path="model", run_id=run_id)
    loader = {"loader_module": "absorblab.pipeline.pyfunc", "data": "model.json"}
    manifest.add_flavor("python_function", **loader).save(folder / "MLmodel")


def _context(project: Project) -> dict[str, str]:
    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=project.home, capture_output=True, text=True)
        return done.stdout.strip() if done.returncode == 0 else ""

    commit = os.environ.get("DVC_EXP_BASELINE_REV") or git("rev-parse", "HEAD") or "none"
    changed = git("status", "--porcelain", "--", ".", ":!dvc.lock")
    tags = {"mlflow.source.git.commit": commit, "git_commit": commit}
    tags |= {"git_dirty": str(bool(changed)).lower(), "absorblab.version": version("absorblab")}
    return tags | ({"dvc_experiment": name} if (name := os.environ.get("DVC_EXP_NAME")) else {})
