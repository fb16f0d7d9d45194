"""The pipeline's stages, a function each. This is all that a workspace's scripts import.

Each is meant to be a process's whole job, and ends that process on a mistake, with a message.
"""

from leadline.pipeline.running import run_stage


def write_plans() -> None:
    """Check params.yaml, and write data/plan: each stage's settings, code and libraries."""
    run_stage("plan")


def ingest() -> None:
    """Read data/raw into data/tables."""
    run_stage("ingest")


def side_tables() -> None:
    """Read the other tables that steps name into data/side_tables."""
    run_stage("side_tables")


def digest() -> None:
    """Write data/digest.json, data/audit.json and data/folds.parquet."""
    run_stage("digest")


def check() -> None:
    """Try every recipe and model argument on a few rows."""
    run_stage("check")


def explore() -> None:
    """Write the report's sections on the data to data/explored.json."""
    run_stage("explore")


def featurize(recipe: str) -> None:
    """Write a recipe's features to data/features, and its fitted steps to data/steps."""
    run_stage("featurize", recipe)


def scale(recipe: str) -> None:
    """Write a recipe's scaling in each fold to data/scales."""
    run_stage("scale", recipe)


def train(model: str) -> None:
    """Write a model's out-of-fold and test predictions to data/models."""
    run_stage("train", model)


def evaluate() -> None:
    """Write data/evaluation and the metrics."""
    run_stage("evaluate")


def submit() -> None:
    """Write submissions/submission.csv."""
    run_stage("submit")


def explain() -> None:
    """Write the submitted model's importance and learning curve to data/explained.json."""
    run_stage("explain")


def report() -> None:
    """Write reports/report.html, and print the result."""
    run_stage("report")
