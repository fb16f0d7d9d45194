"""Pickles that other versions of the libraries can load.

An ordinary pickle holds an object's insides, which change from release to release. These hold
calls of public constructors, and name boosters' files in the boosters' own formats.
"""

import inspect
import pickle
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

# In protocol 5, NumPy's arrays call a private function whose arguments have changed.
PROTOCOL = 4
# Where scikit-learn's neighbours, support vectors and kernels keep rows.
ROW_ATTRIBUTES = {"_fit_X", "support_vectors_", "X_fit_", "X_train_"}


class PortablePickler(pickle.Pickler):
    """Writes the file that lies at `path` in the workspace at `root`, and boosters beside it."""

    def __init__(self, file: BinaryIO, root: Path, path: Path) -> None:
        super().__init__(file, PROTOCOL)
        self.root, self.path, self.boosters, self.holds_rows = root, path, 0, False

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        library, attributes = kind.__module__.partition(".")[0], getattr(value, "__dict__", {})
        if getattr(kind, "holds_training_rows", False) or not ROW_ATTRIBUTES.isdisjoint(attributes):
            self.holds_rows = True
        if library == "pandas":
            return pandas_call(value)
        if library == "sklearn" and hasattr(value, "get_params"):
            state = {k: v for k, v in value.__getstate__().items() if not is_placeholder(v)}
            return estimator_with_defaults, (kind,), state
        if (library, kind.__name__) == ("xgboost", "Booster"):
            return load_xgboost, (kind, self.save(value, "ubj"))
        if (library, kind.__name__) == ("lightgbm", "Booster"):
            return load_lightgbm, (kind, self.save(value, "txt"))
        if library == "catboost" and hasattr(value, "save_model") and value.is_fitted():
            return load_catboost, (kind, self.save(value, "cbm"))
        return NotImplemented

    def save(self, booster: Any, suffix: str) -> str:
        self.boosters += 1
        path = self.path.with_name(f"{self.path.stem}-{self.boosters}.{suffix}")
        booster.save_model(str(self.root / path))
        return path.as_posix()


def write_portable(root: Path, path: Path, content: object) -> bool:
    """Returns whether the content is known to hold training rows."""
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    with (root / path).open("wb") as file:
        pickler = PortablePickler(file, root, path)
        pickler.dump(content)
    return pickler.holds_rows


def pandas_call(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        columns = [column.reset_index(drop=True) for _, column in value.items()]
        return frame_of, (columns, value.index, value.columns)
    if isinstance(value, pd.Series):
        return pd.Series, (values_of(value), value.index, value.dtype, value.name)
    if isinstance(value, pd.MultiIndex):
        return pd.MultiIndex, (list(value.levels), list(value.codes), None, list(value.names))
    if isinstance(value, pd.RangeIndex):
        return pd.RangeIndex, (value.start, value.stop, value.step, None, False, value.name)
    if isinstance(value, pd.Index):
        return pd.Index, (values_of(value), value.dtype, False, value.name)
    if isinstance(value, pd.StringDtype) and value == "str":
        return pd.api.types.pandas_dtype, ("str",)
    if isinstance(value, pd.api.extensions.ExtensionArray) and value.dtype == "str":
        return pd.array, (value.to_numpy(object, na_value=None), "str")
    return NotImplemented


def values_of(values: pd.Series | pd.Index) -> Any:
    is_extension = isinstance(values.dtype, pd.api.extensions.ExtensionDtype)
    return values.array if is_extension else values.to_numpy()


def frame_of(columns: list[pd.Series], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)))
    return frame.set_axis(index).set_axis(names, axis="columns")


def is_placeholder(value: object) -> bool:
    """What scikit-learn gives an argument that is on its way out, and an older version misreads."""
    return isinstance(value, str) and value == "deprecated"


def estimator_with_defaults(kind: Any) -> Any:
    """Another version may read an argument that the fitted one did not have."""
    estimator, arguments = kind.__new__(kind), inspect.signature(kind).parameters.values()
    vars(estimator).update({a.name: a.default for a in arguments if a.default is not a.empty})
    return estimator


def load_xgboost(kind: Any, path: str) -> Any:
    return kind({"nthread": 1}, model_file=path)


def load_lightgbm(kind: Any, path: str) -> Any:
    return kind(model_file=path)


def load_catboost(kind: Any, path: str) -> Any:
    return kind().load_model(path)
