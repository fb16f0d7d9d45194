"""Fit a recipe and write its features."""

from leadline.core import layout, stage
from leadline.core.files import write_text


def main(plan: stage.Plan, name: str) -> None:
    if plan.get("idle"):
        # DVC warns of empty outputs.
        for path in (layout.FEATURES / name / "unused", layout.FITTED_STEPS / f"{name}.pkl"):
            write_text(path, "No model uses this recipe.\n")
        return
    # Imported here, so that a recipe which is only extended costs no import of pandas.
    from leadline.artifacts.features import write_features
    from leadline.artifacts.folds import read_folds
    from leadline.artifacts.tables import read_schema, read_tables
    from leadline.features.featurize import featurize, save_recipe
    from leadline.features.origins import write_origins

    features, recipe = featurize(plan, read_tables(), read_folds())
    write_features(name, features)
    write_origins(name, plan["recipe"], recipe.made, read_schema(), features)
    save_recipe(name, recipe)
