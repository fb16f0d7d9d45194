"""How two submissions differ, row by row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from leadline.config.metric import metric_of
from leadline.core.names import as_list, match_column

MAX_SHOWN = 5


class Unmatched(Exception):
    """Why the two files' rows cannot be paired."""


@dataclass
class Movement:
    """Of a numeric answer, over all rows and all columns that changed."""

    mean: float
    largest: float
    correlation: float | None  # The lowest among the columns.


@dataclass
class PredictionChanges:
    rows: int
    changed: int
    ids: list[str] = field(default_factory=list)  # Of the first rows, or those that moved most.
    switches: list[dict[str, Any]] = field(default_factory=list)  # The commonest, for labels.
    shift: Movement | None = None


def compare_submissions(
    old_file: bytes, new_file: bytes, params: dict[str, Any]
) -> PredictionChanges:
    old, new = read_as_text(old_file), read_as_text(new_file)
    if sorted(old.column_names) != sorted(new.column_names):
        raise Unmatched("the two files have different columns")
    keys = id_columns(old, new, params)
    if old.select(keys) != new.select(keys):
        old, new = (table.sort_by([(key, "ascending") for key in keys]) for table in (old, new))
    if len(old) != len(new) or old.select(keys) != new.select(keys):
        raise Unmatched("the two files have different rows")
    differs = {name: pc.not_equal(old[name], new[name]).to_numpy() for name in new.column_names}
    differs = {name: rows for name, rows in differs.items() if rows.any()}
    if not differs:
        return PredictionChanges(len(new), 0)
    shown = np.flatnonzero(np.any(list(differs.values()), axis=0))
    changes = PredictionChanges(len(new), len(shown))
    if is_continuous(params) and (measured := measure(old, new, list(differs))):
        changes.shift, moves = measured
        shown = shown[np.argsort(-moves[shown], kind="stable")]
    else:
        changes.switches = commonest_switches(old, new, differs)
    for row in shown[:MAX_SHOWN]:
        changes.ids.append("/".join(new[key][row].as_py() for key in keys) or f"row {row + 1}")
    return changes


def read_as_text(file: bytes) -> pa.Table:
    parsing = csv.ParseOptions(newlines_in_values=True)
    try:
        names = csv.open_csv(pa.BufferReader(file), parse_options=parsing).schema.names
        as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        return csv.read_csv(pa.BufferReader(file), parse_options=parsing, convert_options=as_text)
    except pa.ArrowInvalid as error:
        raise Unmatched("one file is not valid CSV") from error


def id_columns(old: pa.Table, new: pa.Table, params: dict[str, Any]) -> list[str]:
    data, columns = params.get("data", {}), new.column_names
    named = [match_column(name, columns) for name in as_list(data.get("id"))]
    if named and all(named):
        return list(map(str, named))
    # A sample may rename the id, join it from several columns, or number the rows.
    is_answer = any(match_column(name, columns[:1]) for name in as_list(data.get("target")))
    first = [table[columns[0]] for table in (old, new)]
    is_id = len(columns) > 1 and not is_answer and len(first[1].unique()) == len(new)
    return columns[:1] if is_id and pc.all(pc.is_in(*first)).as_py() else []


def is_continuous(params: dict[str, Any]) -> bool:
    metric = params.get("metric")
    stated = metric.get("takes") if isinstance(metric, dict) else None
    try:
        takes = stated or metric_of(metric or "").takes
    except ValueError:
        return False
    return takes in ("probability", "value")


def measure(old: pa.Table, new: pa.Table, columns: list[str]) -> tuple[Movement, np.ndarray] | None:
    """The movement, and each row's largest move. None if either file holds words."""
    moves, means, correlations = np.zeros(len(new)), [], []
    for name in columns:
        try:
            before, after = (table[name].cast(pa.float64()).to_numpy() for table in (old, new))
        except pa.ArrowInvalid:
            return None
        move = np.abs(after - before)
        moves = np.maximum(moves, move)
        means.append(move.mean())
        if np.ptp(before) and np.ptp(after):
            correlations.append(float(np.corrcoef(before, after)[0, 1]))
    movement = Movement(float(np.mean(means)), float(moves.max()), min(correlations, default=None))
    return movement, moves


def commonest_switches(
    old: pa.Table, new: pa.Table, differs: dict[str, np.ndarray]
) -> list[dict[str, Any]]:
    switches = []
    order = [("count_all", "descending"), ("old", "ascending"), ("new", "ascending")]
    for name, rows in differs.items():
        pairs = pa.table({"old": old[name], "new": new[name]}).filter(rows)
        counts = pairs.group_by(["old", "new"]).aggregate([([], "count_all")]).sort_by(order)
        for pair in counts.slice(0, MAX_SHOWN).to_pylist():
            switches.append({"column": name, "rows": pair.pop("count_all"), **pair})
    return sorted(switches, key=lambda switch: -switch["rows"])[:MAX_SHOWN]
