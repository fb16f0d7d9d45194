"""Measure a recipe's scaling for each fold."""

from leadline.core import layout, stage
from leadline.core.files import write_json


def main(plan: stage.Plan, name: str) -> None:
    scales = {}
    if not plan.get("idle"):
        # Imported here, so that a recipe without scaling costs no import of pandas.
        from leadline.artifacts.features import read_features
        from leadline.artifacts.folds import read_folds
        from leadline.config.recipes import Scaling
        from leadline.features.scaling import fit_scales

        scales = fit_scales(Scaling(**plan["scaling"]), read_features(name), read_folds())
    write_json(layout.SCALES / f"{name}.json", scales, indent=None)
