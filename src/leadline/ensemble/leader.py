"""What evaluate writes for the explain stage, which reruns only when this changes."""

from leadline.artifacts.results import fitted_path
from leadline.config.models import Model
from leadline.core import layout
from leadline.core.files import hash_files, read_json, write_json
from leadline.core.stage import plan_path, read_plan
from leadline.ensemble.ensemble import Ensemble
from leadline.validation.folds import Folds


def write_leader(ensemble: Ensemble, models: list[str], folds: Folds) -> None:
    """Name the submitted model, or the blend's heaviest that can run, with a hash of its fit."""

    def has_no_features(name: str) -> bool:
        return Model(**read_plan("train", name)["model"]).traits.is_forecaster

    model = min((n for n in ensemble.shares if n in models), key=has_no_features, default=None)
    fit = None
    if model:
        folder, recipe = layout.MODELS / model, read_plan("train", model)["model"]["recipe"]
        files = [
            plan_path("train", model),
            layout.FEATURES / recipe / "manifest.json",
            folder / "oof.parquet",
            folder / "result.json",
            fitted_path(model, folds.splits[0].name),
        ]
        fit = hash_files(*(file for file in files if file.exists()))
    write_json(layout.LEADER, {"model": model, "fit": fit})


def read_leader() -> str | None:
    return read_json(layout.LEADER)["model"]
