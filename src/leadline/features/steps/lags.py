"""Lags, rolling statistics, events and leads. They count back from what a row can know."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from annotated_types import Ge, MinLen

from leadline.core.errors import UserError
from leadline.core.names import Names
from leadline.data.columns import numbers_of, pick, with_columns
from leadline.features.history import History
from leadline.features.past import Named, PastStep, TimeStep
from leadline.validation.timeline import Timeline

Counts = Annotated[list[Annotated[int, Ge(1)]], MinLen(1)]
Season = Annotated[int, Ge(2)] | None


def season_suffix(season: int | None) -> str:
    return f"_season{season}" if season else ""


@dataclass
class Lags(PastStep):
    """Add `<column>_lag<n>`. Lag 1 is the latest known value, however far back that is.

    With `season`, only periods at the row's own place in the season count.
    """

    lags: Counts = field(default_factory=lambda: [1])
    season: Season = None

    def features(self, history: History) -> Named:
        history = history.in_season(self.season)
        for lag in self.lags:
            values = history.at_origins(history.by_group().shift(lag - 1))
            yield f"lag{lag}{season_suffix(self.season)}", values


@dataclass
class Rolling(PastStep):
    """Add `<column>_<statistic><window>` of the latest known values, or of `all` of them."""

    windows: Annotated[list[Annotated[int, Ge(1)] | Literal["all"]], MinLen(1)]
    statistics: list[Literal["mean", "median", "min", "max", "std", "sum", "count"]] = field(
        default_factory=lambda: ["mean"]
    )
    season: Season = None

    def features(self, history: History) -> Named:
        history = history.in_season(self.season)
        for window, statistic in product(self.windows, self.statistics):
            size, name = (None, "_all") if window == "all" else (window, window)
            values = history.at_origins(history.rolling(size, statistic))
            yield f"{statistic}{name}{season_suffix(self.season)}", values


@dataclass
class TimeSince(PastStep):
    """Add `<column>_since`, the periods since a known value was last `above` a limit."""

    above: float = 0

    def features(self, history: History) -> Named:
        events = replace(history, row_values=np.where(history.row_values > self.above, 1, np.nan))
        yield "since", events.row_periods - events.at_origins(events.periods)


@dataclass
class Leads(TimeStep):
    """Add `<column>_lead<n>`, for columns such as holidays that are known in advance.

    Test has no rows beyond its end, so no row sees further past its origin than test's can.
    """

    columns: Names
    leads: Counts = field(default_factory=lambda: [1])
    needs_origins: bool = field(default=True, init=False)

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        if not (horizon := timeline.validation.horizon):
            raise UserError("leads stop where test does. Add validation.horizon, test's length.")
        ends = timeline.origin_periods + timeline.validation.gap + horizon
        return with_columns(rows, dict(self.features(rows, timeline, ends)))

    def features(self, rows: pd.DataFrame, timeline: Timeline, ends: np.ndarray) -> Named:
        for name in pick(rows, self.columns):
            # With time reversed, leads are lags.
            values, reversed_periods = numbers_of(rows, name).to_numpy(), -timeline.periods
            future = History(values, timeline.series, reversed_periods, reversed_periods - 1)
            for lead in self.leads:
                found, periods = (
                    future.at_origins(future.by_group(each).shift(lead - 1))
                    for each in (future.values, pd.Series(-future.periods))
                )
                yield f"{name}_lead{lead}", np.where(periods <= ends, found, np.nan)
