import re

import pytest
from support import ROOT

ORDER = [
    "physics",
    "learn",
    "datasets",
    "predictors",
    "evaluation",
    "design",
    "report",
    "pipeline",
    "cli",
]


@pytest.mark.parametrize("package", ORDER)
def test_imports_point_one_way(package):
    source = "".join(file.read_text() for file in (ROOT / "src/absorblab" / package).glob("*.py"))
    forbidden = [f"absorblab.{name}" for name in ORDER[ORDER.index(package) + 1 :]]
    forbidden += {"physics": ["sklearn"], "learn": ["absorblab.physics"]}.get(package, [])
    forbidden += ["hydra", "mlflow"] * (package != "pipeline")
    imported = re.findall(r"^\s*(?:from|import) ([\w.]+)", source, re.MULTILINE)
    assert imported and not [name for name in imported if name.startswith(tuple(forbidden))]
