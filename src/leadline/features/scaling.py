"""Standard, min-max and quantile scaling of a recipe's numeric columns."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from leadline.artifacts.features import Features
from leadline.config.recipes import Scaling
from leadline.core import layout
from leadline.core.files import read_json
from leadline.features.ranks import knots_and_ranks
from leadline.validation.folds import Folds

QUANTILES = np.linspace(0, 1, 65)


@dataclass
class Scale:
    """By column: the centre and the spread, or the quantiles. Missing values stay missing."""

    method: str = "none"
    statistics: dict[str, list[float]] = field(default_factory=dict)

    def apply(self, column: str, values: np.ndarray) -> np.ndarray:
        if (statistics := self.statistics.get(column)) is None:
            return values
        if self.method == "quantile":
            ranks = np.interp(values, *knots_and_ranks(statistics))
            return np.where(np.isnan(values), np.nan, ranks)
        centre, spread = statistics
        return (values - centre) / spread


def measure(method: str, values: np.ndarray) -> list[float]:
    known = values[~np.isnan(values)]
    if not len(known):
        known = np.zeros(1)
    if method == "quantile":
        return np.quantile(known, QUANTILES).tolist()
    if not np.ptp(known):
        return [float(known[0]), 1.0]
    if method == "minmax":
        return [float(known.min()), float(np.ptp(known))]
    return [float(known.mean()), float(known.std())]


def fit_scales(scaling: Scaling, features: Features, folds: Folds) -> dict[str, dict[str, Any]]:
    folds = folds.with_extra_rows(features.extra_peers)
    scales = {}
    for split_name, split in folds.by_name.items():
        rows = {
            "fold": folds.training_rows(split),
            "train": slice(features.labelled_rows),
            "pooled": slice(None),
        }[scaling.fit_on if folds.times is None else "fold"]  # In time, later rows are unknown.
        statistics = {
            name: measure(scaling.method, values.to_numpy()[rows])
            for name, values in features.table(split_name).select_dtypes("number").items()
        }
        scales[split_name] = asdict(Scale(scaling.method, statistics))
    return scales


def read_scales(recipe: str) -> dict[str, Scale]:
    """Empty for a recipe that does not scale."""
    stored = read_json(layout.SCALES / f"{recipe}.json")
    return {split_name: Scale(**scale) for split_name, scale in stored.items()}
