"""AutoGluon's best-quality entry: python autogluon_entry.py FOLDER TARGET METRIC OUT.

Run it with the Python of an environment that holds `autogluon.tabular`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

METRICS = {"auc": "roc_auc", "logloss": "log_loss", "mae": "mae", "rmse": "rmse", "rmsle": "rmse"}


def main(folder: Path, target: str, metric: str, out: Path) -> None:
    train = pd.read_csv(folder / "train.csv").drop(columns="id")
    test = pd.read_csv(folder / "test.csv", index_col="id")
    classifies = metric in ("auc", "logloss")
    if metric == "rmsle":
        train[target] = np.log1p(train[target])
    with tempfile.TemporaryDirectory() as models:
        predictor = TabularPredictor(
            target,
            problem_type=None if classifies else "regression",
            eval_metric=METRICS[metric],
            path=models,
        ).fit(
            train,
            presets="best_quality",
            time_limit=120,
            dynamic_stacking=False,
            num_stack_levels=0,
        )
        if classifies:
            guesses = predictor.predict_proba(test, as_multiclass=train[target].nunique() > 2)
        else:
            guesses = predictor.predict(test)
    (np.expm1(guesses) if metric == "rmsle" else guesses).to_csv(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
