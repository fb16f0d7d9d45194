"""Steps that let one model serve many series, whatever their level, trend and season."""

import re
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Gt, MinLen

from leadline.core.names import Names, as_list
from leadline.data.columns import numbers_of, with_columns
from leadline.features.history import History
from leadline.features.past import Named, PastStep
from leadline.features.step import Labels
from leadline.features.steps.lags import Season, season_suffix

# In seasons: how soon a place in the season forgets its past.
SEASON_HALFLIVES = (1, 4)
# A longer season is learned from its first cycle too, since there are seldom many.
LONG_SEASON = 30
# A series that has never moved still gets a unit: this share of its size.
MIN_NOISE = 0.01


@dataclass
class Smooth(PastStep):
    """Add forecasts by exponential smoothing, `<column>_smooth<halflife>`, and the trend's drift.

    With `season`, the seasonal pattern is taken out first and put back for the row's own period.
    """

    halflives: Annotated[list[Annotated[float, Gt(0)]], MinLen(1)] = field(
        default_factory=lambda: [1, 4]
    )
    season: Season = None

    def features(self, history: History) -> Named:
        suffix, cycle = season_suffix(self.season), self.season or 1
        count, trend = history.by_group().cumcount(), history.rolling(cycle, "mean")
        # The mean of a cycle stands for its middle.
        ahead = history.row_periods - history.at_origins(history.periods) + (cycle - 1) / 2
        slopes = history.by_group(trend).diff().where(count >= cycle)
        for name, halflife in {"recent": max(cycle / 2, 2), "long": max(4 * cycle, 12)}.items():
            slope = history.at_origins(history.smoothed(halflife, slopes))
            yield f"drift_{name}{suffix}", slope * ahead
        if not self.season:
            for halflife in self.halflives:
                yield f"smooth{halflife:g}", history.at_origins(history.smoothed(halflife))
            return

        # As a share of the series' size, which suits negative and intermittent ones too.
        size = history.rolling(cycle, "mean", history.values.abs())
        swings = ((history.values - trend) / size).where(size > 0, 0)
        swings = swings.where((count >= cycle - 1) | (cycle >= LONG_SEASON))
        places = history.in_season(cycle, swings)
        for memory, name in zip(SEASON_HALFLIVES, ("_recent", ""), strict=True):
            pattern = places.smoothed(memory)
            ahead_share = places.at_origins(pattern)
            yield f"seasonality{name}{suffix}", ahead_share
            by_row = pd.Series(pattern.to_numpy(), places.rows)
            adjusted = history.values - by_row.reindex(history.rows).to_numpy() * size
            for halflife in [1] if name else self.halflives:
                level = history.at_origins(history.smoothed(halflife, adjusted))
                forecast = level + ahead_share * history.at_origins(size)
                yield f"smooth{halflife:g}{name}{suffix}", forecast

        # How much of the swings the pattern foretold: near 0 for a clear season, 1 for none.
        earlier = pd.Series(places.by_group(pattern).shift().to_numpy(), places.rows)
        misses = (swings - earlier.reindex(history.rows).to_numpy()).abs()
        spread = (swings - history.smoothed(4 * cycle, swings)).abs().where(misses.notna())
        noise = history.smoothed(4 * cycle, misses) / history.smoothed(4 * cycle, spread)
        yield f"season_noise{suffix}", history.at_origins(noise)


@dataclass
class Relative(PastStep):
    """Express a target's lags, means and forecasts as distances from one of them, in units of the
    series' usual change. A model with `offset` and `unit` then learns all series at once.

    `to` names features without the target, such as `lag1`; the first that is known is the offset.
    """

    to: Names = "lag1"
    halflife: Annotated[float, Gt(0)] = 36

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        for name, history in self.histories(rows, labels):
            offset = np.full(len(rows), np.nan)
            for feature in as_list(self.to):
                offset = np.where(np.isnan(offset), numbers_of(rows, f"{name}_{feature}"), offset)
            size = history.smoothed(self.halflife / 3, history.values.abs())
            change = history.smoothed(self.halflife, history.by_group().diff().abs())
            unit = change.fillna(size / 10) + MIN_NOISE * size
            unit = history.at_origins(unit.where(unit > 0, 1))
            is_new = np.isnan(unit)
            is_new[labels.rows] = False
            offset[is_new] = history.by_group().last().median()
            unit[is_new] = np.nanmedian(unit) if (~np.isnan(unit)).any() else 1
            own = f"{re.escape(name)}_(?!.*_by_)"
            levels = rows.filter(regex=rf"^{own}(lag|mean|median|min|max|smooth)(\d|_all)")
            changes = rows.filter(regex=rf"^{own}(std(\d|_all)|drift_)")
            new = {column: (values - offset) / unit for column, values in levels.items()}
            new |= {column: values / unit for column, values in changes.items()}
            new |= {
                f"{name}_offset": offset,
                f"{name}_unit": unit,
                f"{name}_zero": -offset / unit,
                f"{name}_noise": unit / (history.at_origins(size) + MIN_NOISE * unit),
            }
            rows = with_columns(rows, new)
        return rows
