"""The folds that digest writes."""

import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.core import layout
from leadline.validation.folds import Folds


def write_folds(folds: Folds) -> None:
    columns = {f"repeat_{repeat}": fold for repeat, fold in enumerate(folds.assignment)}
    ties = {"groups": folds.groups, "times": folds.times, "gap": folds.gap or None}
    given = {name: values for name, values in ties.items() if values is not None}
    write_frame(layout.FOLDS, pd.DataFrame(columns | given))


def read_folds() -> Folds:
    stored = read_frame(layout.FOLDS)
    groups, times, gaps = (
        stored.pop(name).to_numpy() if name in stored else None
        for name in ("groups", "times", "gap")
    )
    return Folds(stored.to_numpy().T, groups, times, gap=0 if gaps is None else int(gaps[0]))
