"""A workspace's methods for folds and predictions."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from leadline.api.base import PathLike, WorkspaceBase, isolated
from leadline.project.editing import as_plain

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from leadline.api.folds import Fold, FoldSource

# As under a recipe's `steps` and `columns` in params.yaml.
Steps = Sequence[Mapping[str, Any]]
Columns = Sequence[str] | None


class Modelling(WorkspaceBase):
    def fold(
        self,
        recipe: str,
        number: int = 0,
        *,
        repeat: int = 0,
        steps: Steps = (),
        columns: Columns = None,
    ) -> Fold:
        """What a model gets from a recipe in one fold, with `steps` tried after the recipe's own.

        The stages that this needs are run first, if they are out of date.
        """
        source = self._load_folds(recipe, as_extension(steps, columns), (number, repeat))
        return source.fold(source.splits[0])

    def folds(self, recipe: str, *, steps: Steps = (), columns: Columns = None) -> Iterator[Fold]:
        """Every fold of every repeat, for little more than the cost of one."""
        source = self._load_folds(recipe, as_extension(steps, columns), None)
        return map(source.fold, source.splits)

    def try_model(
        self,
        model: str | Mapping[str, Any],
        fold: int = 0,
        *,
        repeat: int = 0,
        steps: Steps = (),
        columns: Columns = None,
    ) -> float:
        """One fold's score for a model: its name in params.yaml, or its settings as written there.

        `steps` are tried after its recipe's own. No setting or result changes.
        """
        return self._try_model(as_plain(model), as_extension(steps, columns), fold, repeat)

    @isolated
    def fold_table(self) -> pd.DataFrame:
        """Each validation row's fold, by id."""
        from leadline.api.frames import indexed_fold_table

        self._require_fresh(only_models=True)
        return indexed_fold_table()

    @isolated
    def export_folds(self, out: PathLike) -> list[str]:
        """Write the same as CSV. Returns the names that columns of predictions must have."""
        from leadline.experiments.kept import export_folds

        self._require_fresh(only_models=True)
        return export_folds(self._resolve(out))

    @isolated
    def out_of_fold(self, model: str | None = None) -> pd.DataFrame:
        """A model's out-of-fold predictions, or the submission's, with the folds and the labels."""
        from leadline.api.frames import out_of_fold

        self._require_fresh(only_models=model is not None)
        return out_of_fold(model)

    @isolated
    def test_predictions(self, model: str | None = None) -> pd.DataFrame:
        """A model's probabilities or values for test, or those behind the submission."""
        from leadline.api.frames import test_predictions

        self._require_fresh(only_models=model is not None)
        return test_predictions(model)

    @isolated
    def keep(self, model: str, name: str | None = None) -> str:
        """Save a model's predictions for later blends. Returns the name that they go by."""
        from leadline.experiments.kept import keep_model

        self._require_fresh(only_models=True)
        return keep_model(model, name).name

    @isolated
    def keep_predictions(
        self,
        name: str,
        oof: PathLike | pd.DataFrame | Sequence[ArrayLike],
        test: PathLike | pd.DataFrame | ArrayLike,
    ) -> str:
        """Hand predictions that were made elsewhere to the blend.

        `oof` is a list with the predictions for each of `folds()` in turn, and `test` an array in
        test's order. Or each is a table or a file with the ids, and `oof` with the folds too.
        """
        from leadline.experiments.kept import keep_outside

        self._require_fresh(only_models=True)
        return keep_outside(name, self._resolve_if_path(oof), self._resolve_if_path(test)).name

    @isolated
    def predict(self, rows: PathLike | pd.DataFrame) -> pd.DataFrame:
        """The answers for new rows, in the submission's form. Nothing is trained."""
        from leadline.api.frames import predict

        self._require_fresh(any_patch=True)
        self._put_own_code_first()
        return predict(self._resolve_if_path(rows))

    @isolated
    def predict_file(self, file: PathLike, out: PathLike) -> int:
        """Write the answers for a file's rows as CSV. Returns how many there are."""
        from leadline.pipeline.predict import predict_file

        self._require_fresh(any_patch=True)
        self._put_own_code_first()
        return predict_file(self._resolve(file), self._resolve(out))

    @isolated
    def _load_folds(
        self, recipe: str, extension: dict[str, Any], only: tuple[int, int] | None
    ) -> FoldSource:
        from leadline.api.trials import load_folds

        self._put_own_code_first()
        return load_folds(recipe, extension, only)

    @isolated
    def _try_model(self, model: Any, extension: dict[str, Any], fold: int, repeat: int) -> float:
        from leadline.api.trials import try_model

        self._put_own_code_first()
        return try_model(model, extension, fold, repeat)

    def _resolve_if_path(self, table: Any) -> Any:
        return self._resolve(table) if isinstance(table, str | os.PathLike) else table


def as_extension(steps: Steps, columns: Columns) -> dict[str, Any]:
    given = {"steps": [steps] if isinstance(steps, Mapping) else steps, "columns": columns}
    return {key: value for key, value in as_plain(given).items() if value}
