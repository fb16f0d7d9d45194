"""Under any preset and scheme, what a scored row could not have known changes no prediction."""

import shutil

import numpy as np
import pandas as pd
import pytest
from forecasting.panels import download, panel
from ruamel.yaml import YAML
from workspaces import Workspace

from leadline.artifacts.folds import read_folds
from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey

ROWS, TRAIN = 480, 420
GROUPS = {"column": "shop", "folds": 2}
SCHEMES = {
    "stratified": {"scheme": "stratified", "folds": 2},
    "plain": {"scheme": "plain", "folds": 2},
    "holdout": {"scheme": "holdout"},
    "group": {"scheme": "group"} | GROUPS,
    "stratified_group": {"scheme": "stratified_group"} | GROUPS,
    "column": {"scheme": "column", "column": "half"},
    # These two keep what `init` chose.
    "events": {"folds": 2},
    "panel": {"folds": 2},
}
SHORTENED = {
    "n_estimators": 8,
    "iterations": 8,
    "epochs": 2,
    "steps": 2,
    "centres": 40,
}


def made_up(case, random):
    """Train and test. The labels are whole numbers, all different."""
    if case == "panel":
        rows = pd.concat(panel(series=8, periods=54))
    else:
        rows = pd.DataFrame({"id": range(ROWS), "shop": random.choice(40, ROWS), "half": 0})
        rows = rows.assign(shop="s" + rows.shop.astype(str), half=rows.index % 2)
        rows["code"] = [f"c{n}" for n in random.integers(300, size=ROWS)]
    if case in ("group", "events"):  # Text is slow, and these tie the rows in either way.
        rows["note"] = [" ".join(f"w{n}" for n in random.integers(50, size=8)) for _ in rows.index]
    if case == "events":
        seconds = np.sort(random.integers(200 * 86_400, size=ROWS))
        rows["date"] = pd.Timestamp("2020") + pd.to_timedelta(seconds, "s")
    rows["a"], rows["b"] = random.normal(size=(2, ROWS)).round(3)
    rows["y"] = (rows.get("y", 0) + rows.a * rows.b + rows.a).rank(method="first")
    cut = 8 * 54 if case == "panel" else TRAIN
    return rows[:cut].reset_index(drop=True), rows[cut:]


def every_preset(found):
    """One params.yaml with each distinct way in which a preset makes and uses features."""
    recipes, models = {}, {}
    for preset in ("fast", "default", "best"):
        params = YAML(typ="safe").load(compose_params(found, "rmse", preset)[0])
        names = {}
        for name, recipe in params["recipes"].items():
            recipe |= {"extends": names[recipe["extends"]]} if "extends" in recipe else {}
            names[name] = next((n for n in recipes if recipes[n] == recipe), f"{preset}_{name}")
            recipes[names[name]] = recipe
        for model in params["models"].values():
            own = model.get("params", {})
            model["params"] = own | {key: SHORTENED[key] for key in own.keys() & SHORTENED}
            if model["kind"] == "kernel":
                model["params"] |= {"steps": 2, "centres": 40}
            if model["kind"] == "local_kernel":
                model["params"] |= {"steps": 2, "neighbours": 8}
            model |= {"recipe": names[model["recipe"]], "seeds": 1, "predict": "folds"}
            models.setdefault((model["kind"], model["recipe"], "boost_from" in model), model)
    models = {f"m{number}": model for number, model in enumerate(models.values())}
    submit = {"model": "blend"}
    return params | {"recipes": recipes, "models": models, "submit": submit}


def predictions(workspace, in_time):
    """Across random folds, a blend's weights come from models that trained on the scored rows."""
    root = workspace.run_stages().root
    files = [*root.glob("data/models/*/oof.parquet")]
    files += [root / "data/evaluation/oof.parquet"] if in_time else []
    return pd.DataFrame({file.parent.name: pd.read_parquet(file).y for file in sorted(files)})


@pytest.mark.parametrize("case", SCHEMES)
def test_what_a_row_could_not_know_changes_no_prediction(tmp_path, case):
    random, in_time = np.random.default_rng(len(case)), "scheme" not in SCHEMES[case]
    train, test = made_up(case, random)
    workspace = Workspace.titanic(tmp_path / "w")
    shutil.rmtree(workspace.root / "data/raw")
    found = survey(download(tmp_path / "download", train, test), workspace.root, "rmse")
    with workspace.params() as params:
        params.clear()
        params.update(every_preset(found), compute={"workers": 1})
        params["validation"] = (params["validation"] if in_time else {}) | SCHEMES[case]
        assert (params["validation"]["scheme"] == "time") == in_time

    before = predictions(workspace, in_time)
    with workspace.entered():
        folds = read_folds()
    split = folds.splits[-1]
    unknown = ~train.index.isin(folds.training_rows(split))
    watched = folds.oof_splits == len(folds.splits) - 1
    # The labels keep their order, and so the stratified folds stay as they were.
    train["y"] += unknown * random.uniform(-0.45, 0.45, len(train))
    if in_time:
        now = train.date[folds.scored_rows(split)].median()
        train.loc[train.date > now, ["a", "b"]] *= -3
        test = test.assign(a=-3 * test.a)
        watched &= (train.date[folds.oof_rows] <= now).to_numpy()
    shutil.rmtree(workspace.root / "data/raw")
    download(workspace.root / "data/raw", train, test)
    after = predictions(workspace, in_time)

    pd.testing.assert_frame_equal(before[watched], after[watched], check_exact=True)
    assert watched.any() and (case == "holdout" or not before.equals(after))
