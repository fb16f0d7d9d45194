"""What ties rows together under validation: a shared group, or their order in time."""

from pathlib import Path

import numpy as np
import pandas as pd

from leadline.config.validation import Validation
from leadline.core.errors import UserError, listing
from leadline.core.names import as_list, find_column
from leadline.core.patterns import first_group
from leadline.validation.folds import NO_PEER


def validation_column(train: pd.DataFrame, key: str, name: str) -> pd.Series:
    return train[find_column(name, train.columns, f"validation.{key}", "train")]


def group_names(values: pd.Series, pattern: str | None) -> pd.Series:
    """The values, or what the pattern's first group or whole match takes from each."""
    if pattern is None:
        return values
    if values.dtype != "str":
        raise UserError(
            f"validation.pattern reads text, but '{values.name}' holds {values.dropna().iloc[0]}. "
            "Make it a category under data.columns."
        )
    try:
        return first_group(values, pattern)
    except UserError as error:
        raise UserError(f"validation.pattern: {error}") from error


def merged_groups(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that keep both kinds of group whole."""
    from scipy.sparse import coo_array, csgraph

    ends = second + first.max() + 1
    graph = coo_array((np.ones(len(first)), (first, ends)), shape=(ends.max() + 1,) * 2)
    return pd.factorize(csgraph.connected_components(graph, directed=False)[1][first])[0]


def peers_in_train(
    validation: Validation, train: pd.DataFrame, extra: pd.DataFrame, path: Path
) -> np.ndarray:
    """For each extra row, a train row such that a fold may train on both or on neither."""
    column = validation_column(train, "column", validation.column or "")
    if validation.scheme == "time":
        within = [validation_column(train, "within", n).name for n in as_list(validation.within)]
        return next_in_time(train, extra, str(column.name), within, path)
    groups = group_names(column, validation.pattern).dropna().drop_duplicates()
    found = pd.Index(groups).get_indexer(group_names(extra[column.name], validation.pattern))
    return np.append(groups.index, NO_PEER)[found]


def next_in_time(
    train: pd.DataFrame, extra: pd.DataFrame, time: str, within: list[str], path: Path
) -> np.ndarray:
    """The first train row that is no earlier, or else the last of all."""
    if extra[time].isna().any():
        raise UserError(
            f"Validation runs forward in '{time}', but {path} has none in rows "
            f"{listing(np.flatnonzero(extra[time].isna()) + 1)}. Fill them in, or remove them."
        )
    keys = [time, *within]
    rows = train[keys].reset_index(drop=True).sort_values(time, kind="stable")
    wanted = extra[keys].reset_index(drop=True).sort_values(time, kind="stable")
    # Columns go by number here, so that none of the user's can clash with the peer's.
    numbered = {name: number for number, name in enumerate(keys)}
    by = list(numbered.values())[1:] or None
    sides = wanted.rename(columns=numbered), rows.rename(columns=numbered).assign(peer=rows.index)
    later, earlier = (
        pd.merge_asof(*sides, on=0, by=by, direction=direction)["peer"]
        for direction in ("forward", "backward")
    )
    peers = later.fillna(earlier).fillna(NO_PEER).set_axis(wanted.index)
    return peers.sort_index().to_numpy(np.intp)
