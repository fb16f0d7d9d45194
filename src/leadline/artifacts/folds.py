"""The folds that digest writes."""

import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.core import layout
from leadline.validation.folds import Folds


def write_folds(folds: Folds) -> None:
    columns = {f"repeat_{repeat}": fold for repeat, fold in enumerate(folds.assignment)}
    ties = {"groups": folds.groups, "times": folds.times}
    columns |= {name: values for name, values in ties.items() if values is not None}
    write_frame(layout.FOLDS, pd.DataFrame(columns))


def read_folds() -> Folds:
    stored = read_frame(layout.FOLDS)
    ties = {name: stored.pop(name).to_numpy() for name in ("groups", "times") if name in stored}
    return Folds(stored.to_numpy().T, **ties)
