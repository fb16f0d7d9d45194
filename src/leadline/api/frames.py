"""Predictions, labels and ids as DataFrames."""

import io
import tempfile
from pathlib import Path

import pandas as pd

from leadline.artifacts.folds import read_folds
from leadline.artifacts.parquet import read_frame
from leadline.artifacts.tables import read_ids, read_labels, read_schema
from leadline.core import layout
from leadline.core.errors import UserError, suggest
from leadline.core.stage import read_plan
from leadline.experiments.kept import current_task
from leadline.experiments.outside_predictions import fold_table


def typed_ids(ids: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers as numbers, as pandas reads them, unless that would drop a leading zero."""
    is_whole = {name: ids[name].str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() for name in ids}
    return ids.astype({name: "int64" for name in ids if is_whole[name]})


def index_of(ids: pd.DataFrame, length: int = 0) -> pd.Index:
    """Rows beyond the ids, which a recipe has added, get missing ones."""
    ids = typed_ids(ids)
    if length > len(ids):
        ids = ids.convert_dtypes(convert_string=False).reindex(range(length))
    return ids.set_index(list(ids)).index


def labels_frame(extra: pd.DataFrame | None = None) -> pd.DataFrame:
    classified = [target.name for target in read_schema().targets if target.classes]
    labels = pd.concat([read_labels(), extra], ignore_index=True)
    return labels.astype(dict.fromkeys(classified, "int64"))


def indexed_fold_table() -> pd.DataFrame:
    folds, ids = read_folds(), read_ids("train")
    return fold_table(folds).drop(columns=list(ids)).set_axis(index_of(ids)[folds.oof_rows])


def out_of_fold(model: str | None) -> pd.DataFrame:
    table = indexed_fold_table()
    predictions = read_frame(folder_of(model) / "oof.parquet", current_task().prediction_columns)
    targets = [target.name for target in read_schema().targets]
    actual = labels_frame()[targets].iloc[read_folds().oof_rows].add_suffix("_actual")
    frames = [frame.reset_index(drop=True) for frame in (table, predictions, actual)]
    return pd.concat(frames, axis="columns").set_axis(table.index)


def test_predictions(model: str | None) -> pd.DataFrame:
    predictions = read_frame(folder_of(model) / "test.parquet", current_task().prediction_columns)
    return predictions.set_axis(index_of(read_ids("test")))


def folder_of(model: str | None) -> Path:
    from leadline.artifacts.kept import kept_faults

    if model is None:
        return layout.EVALUATION
    if model in (models := read_plan("evaluate")["models"]):
        return layout.MODELS / model
    if model not in (faults := kept_faults(current_task(), read_folds())):
        raise UserError(f"There is no model '{model}'. {suggest(model, [*models, *faults])}")
    if fault := faults[model]:
        raise UserError(f"{fault}, so its rows do not match this workspace's.")
    return layout.KEPT / model


def predict(source: Path | pd.DataFrame) -> pd.DataFrame:
    """Through the submission's own writer, so that the two cannot differ."""
    from leadline.data.reading.more_rows import read_new_rows
    from leadline.pipeline.predict import write_answers

    if not isinstance(source, Path | pd.DataFrame):
        raise UserError(f"Give the rows as a DataFrame or a file, not as {type(source).__name__}.")
    schema = read_schema()
    with tempfile.TemporaryDirectory() as aside:
        write_answers(*read_new_rows(source, schema), out := Path(aside, "answers.csv"))
        content = out.read_bytes()
    text = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    typed = pd.read_csv(
        io.BytesIO(content), keep_default_na=False, float_precision="round_trip", low_memory=False
    )
    classes = {label for target in schema.targets for label in target.classes}
    for position, name in enumerate(text):
        # Ids and classes such as 007 and 1.10 are names, which a number would spell otherwise.
        is_name = (
            position < min(len(schema.ids), text.shape[1] - 1) or text[name].isin(classes).all()
        )
        if is_name and not typed[name].astype(str).equals(text[name]):
            typed[name] = text[name]
    return typed
