"""What featurize writes: a recipe's table of train, extra and test rows, for each part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.core import layout
from leadline.core.files import hash_files, read_json, write_json
from leadline.validation.folds import FULL_REFIT

SIDES = ("train", "test")


@dataclass
class Features:
    """Columns are float64 or text. A fold holds only those that differ from the whole's."""

    columns: dict[str, list[str]]
    own: dict[str, pd.DataFrame]
    train_rows: int
    extra_labels: pd.DataFrame
    extra_peers: np.ndarray  # See Folds.with_extra_rows.

    @property
    def labelled_rows(self) -> int:
        return self.train_rows + len(self.extra_labels)

    @cached_property
    def test_rows(self) -> np.ndarray:
        return np.arange(self.labelled_rows, len(self.own[FULL_REFIT]))

    def holder(self, split_name: str, column: str) -> str:
        return split_name if column in self.own[split_name] else FULL_REFIT

    def table(self, split_name: str = FULL_REFIT) -> pd.DataFrame:
        columns = {
            name: self.own[self.holder(split_name, name)][name] for name in self.columns[split_name]
        }
        return pd.DataFrame(columns, copy=False)


def write_features(recipe: str, features: Features) -> None:
    folder = layout.FEATURES / recipe
    frames = features.own | {
        "extra_labels": features.extra_labels,
        "extra_peers": pd.DataFrame({"peer": features.extra_peers}),
    }
    for name, frame in frames.items():
        if frame.size:
            write_frame(folder / f"{name}.parquet", frame)
    beside = [path for path in sorted(layout.TABLES.glob("[!.]*")) if path.stem not in SIDES]
    manifest = {
        "train_rows": features.train_rows,
        "columns": features.columns,
        "read_with": hash_files(layout.FOLDS, *beside),
    }
    write_json(folder / "manifest.json", manifest, indent=None)


def read_features(recipe: str, split_names: list[str] | None = None) -> Features:
    folder = layout.FEATURES / recipe
    manifest = read_json(folder / "manifest.json")

    def read(name: str) -> pd.DataFrame:
        path = folder / f"{name}.parquet"
        return read_frame(path) if path.exists() else pd.DataFrame()

    columns = {
        split_name: manifest["columns"][split_name]
        for split_name in split_names or manifest["columns"]
    }
    own = {split_name: read(split_name) for split_name in dict.fromkeys([FULL_REFIT, *columns])}
    extra = read("extra_labels"), read("extra_peers").to_numpy(np.intp).ravel()
    return Features(columns, own, manifest["train_rows"], *extra)
