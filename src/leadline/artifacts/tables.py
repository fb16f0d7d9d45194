"""What ingest writes: train and test under one schema, their ids and train's labels."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from leadline.artifacts.parquet import read_frame, write_frame
from leadline.config.data import ColumnType
from leadline.config.metric import MetricSpec
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.errors import UserError
from leadline.core.files import read_json, write_json
from leadline.core.names import as_list, find_column
from leadline.metrics.scorer import Scorer
from leadline.metrics.series import Series
from leadline.metrics.target import Target
from leadline.metrics.task import Task
from leadline.validation.timeline import Timeline

Side = Literal["train", "test"]
# Beside the labels of a recipe's extra rows.
EXTRA_WEIGHT = "weight of an extra row"


@dataclass
class Schema:
    ids: list[str]
    targets: list[Target]
    weight: str | None
    # Columns that recipes may use: those of both train and test, in train's order.
    columns: dict[str, ColumnType]
    # How the files spell numbers and dates, so that new rows are read as train was.
    spelling: dict[str, Any]


@dataclass
class Tables:
    """Numbers are float64, dates datetime64[us], and categories and text pandas' `str`."""

    schema: Schema
    train: pd.DataFrame  # The schema's columns and those only in train, without the targets.
    test: pd.DataFrame
    train_ids: pd.DataFrame  # Text, as typed.
    test_ids: pd.DataFrame
    labels: pd.DataFrame  # float64: a column for each target (see Target), then the weight.

    @property
    def target_labels(self) -> pd.DataFrame:
        """The labels without the weight."""
        return self.labels[[target.name for target in self.schema.targets]]


def write_tables(tables: Tables) -> None:
    for name in ("train", "test", "train_ids", "test_ids", "labels"):
        write_frame(layout.TABLES / f"{name}.parquet", getattr(tables, name))
    write_json(layout.TABLES / "schema.json", asdict(tables.schema))


def read_schema() -> Schema:
    stored = read_json(layout.TABLES / "schema.json")
    return Schema(**stored | {"targets": [Target(**target) for target in stored["targets"]]})


def read_rows(side: Side, columns: list[str] | None = None) -> pd.DataFrame:
    return read_frame(layout.TABLES / f"{side}.parquet", columns)


def read_ids(side: Side) -> pd.DataFrame:
    return read_frame(layout.TABLES / f"{side}_ids.parquet")


def read_labels() -> pd.DataFrame:
    return read_frame(layout.TABLES / "labels.parquet")


def read_tables() -> Tables:
    rows, ids = (read_rows("train"), read_rows("test")), (read_ids("train"), read_ids("test"))
    return Tables(read_schema(), *rows, *ids, read_labels())


def read_scorers(metric: str | dict[str, Any]) -> list[Scorer]:
    """A scorer for each target, under a plan's `metric`."""
    given: dict[str, Any] = {"use": metric} if isinstance(metric, str) else metric
    setting = MetricSpec(**{key: given[key] for key in given if key != "validation"})
    return [Scorer(target, setting) for target in read_schema().targets]


def read_task(metric: str | dict[str, Any], extra_labels: pd.DataFrame | None = None) -> Task:
    """The task under a plan's `metric`. A recipe's extra rows follow train's."""
    schema, labels = read_schema(), pd.concat([read_labels(), extra_labels], ignore_index=True)
    task = Task(
        read_scorers(metric),
        labels[[target.name for target in schema.targets]].to_numpy(np.float64),
        None if schema.weight is None else labels[schema.weight].to_numpy(np.float64),
    )
    if EXTRA_WEIGHT in labels:
        task.weighs_scores, extra = bool(schema.weight), labels[EXTRA_WEIGHT].fillna(1).to_numpy()
        task.weights = extra if task.weights is None else extra * task.weights

    def column(name: str, key: str) -> pd.Series:
        return read_train_column(name, f"metric.{key}").reindex(labels.index)

    if task.metric.by:
        task.groups = pd.factorize(column(task.metric.by, "by"), use_na_sentinel=False)[0]
    for name in task.metric.columns:
        values = column(name, "columns")
        if task.metric.reads_events and (others := set(values.dropna()) - {0, 1}):
            raise UserError(
                f"params.yaml sets metric.columns to '{name}', which holds '{min(others)}'. It "
                "must be 1 where the event was seen, and 0 where the row was censored."
            )
        task.columns[name] = values.to_numpy()
    if isinstance(metric, dict) and (validation := metric.get("validation")):
        task.series = read_series(Validation(**validation), task.scorers[0], len(labels))
    return task


def read_series(validation: Validation, scorer: Scorer, count: int) -> Series:
    names = [validation.column or "", *as_list(validation.series), *as_list(validation.within)]
    columns = [read_train_column(name, "validation") for name in names]
    rows = pd.DataFrame({column.name: column for column in columns})
    timeline = Timeline.of(validation, rows)
    # As in the M4 and M5 competitions, MASE looks back a season and RMSSE a period.
    lag = validation.seasons[0] if validation.seasons and scorer.power == 1 else 1
    codes = timeline.series if validation.series else timeline.clocks
    return Series.of(codes, timeline.periods, lag, extra=count - len(rows))


def read_train_column(name: str, setting: str) -> pd.Series:
    """Any column of train's file, be it a feature, an id or a label."""
    files = [layout.TABLES / f"{table}.parquet" for table in ("train_ids", "labels", "train")]
    places = {column: file for file in files for column in pq.read_schema(file).names}
    found = find_column(name, places, setting, "train")
    return read_frame(places[found], [found])[found]
