"""Keeping later rows from code that we cannot read."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.data.columns import is_number

PROBED_SHARES = (0.3, 0.6, 0.9)
MAX_REPLAYS = 500


def without_lookahead(
    transform: Callable[[pd.DataFrame], pd.DataFrame],
    rows: pd.DataFrame,
    moments: np.ndarray,
    name: str,
) -> pd.DataFrame:
    """Each row as `transform` makes it from the rows up to its own time.

    Most code gives that in one call, which shows when hiding the later rows changes nothing.
    Other code is called again for each distinct time.
    """
    whole, times = transform(rows), np.unique(moments)
    cuts = {times[int(share * (len(times) - 1))] for share in PROBED_SHARES}
    if all(agrees(transform(rows[moments <= cut]), whole) for cut in cuts):
        return whole
    if len(times) > MAX_REPLAYS:
        raise UserError(
            f"{name} lets later rows change a row's features, which leaks under validation in "
            f"time. With more than {MAX_REPLAYS} distinct times it cannot be replayed for each. "
            "Make it look only back, as `cumsum` does on sorted rows, or use the count, aggregate "
            "and lags steps."
        )
    pieces = [transform(rows[moments <= t])[moments[moments <= t] == t] for t in times]
    return pd.concat(pieces).reindex(index=rows.index, columns=whole.columns)


def agrees(part: pd.DataFrame, whole: pd.DataFrame) -> bool:
    """A column that the part lacks, such as that of a value which comes later, is no objection."""
    for name in part.columns.intersection(whole.columns):
        own, other = part[name], whole.loc[part.index, name]
        if is_number(own) and is_number(other):
            if not np.allclose(own, other, rtol=1e-6, atol=1e-9, equal_nan=True):
                return False
        elif not ((own == other) | (own.isna() & other.isna())).all():
            return False
    return True
