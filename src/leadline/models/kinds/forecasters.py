"""Kinds that forecast each series from its own labels alone, and the simplest of them."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, Learner, Stop
from leadline.models.matrix import Matrix

KEYS = ("series_number", "period")
# Forecasts further ahead than this repeat their last season.
MAX_STEPS = 10_000


class Forecaster(Learner):
    """Keeps each series' latest `context` periods, and forecasts it when first asked.

    A series that training lacks gets the median of the others' last values.
    """

    needs = "matrix"
    defaults: ClassVar[dict[str, Any]] = {"season": 1, "context": 2048}

    @property
    def season(self) -> int:
        return self.params["season"]

    def forecast(self, past: np.ndarray, steps: int) -> np.ndarray:
        """`past` has a value for every period, or NaN. Its first and last are known."""
        raise NotImplementedError

    def forecast_all(self, pasts: list[np.ndarray], steps: int) -> list[np.ndarray]:
        return [self.forecast(past, steps) for past in pasts]

    def keys(self, x: Matrix) -> list[np.ndarray]:
        if self.config.classes:
            raise UserError(f"{self.spec.kind} forecasts values, not classes. Choose another kind.")
        if not set(KEYS) <= set(x.columns):
            raise UserError(
                f"{self.spec.kind} needs the columns {' and '.join(KEYS)}. Add the step "
                "`- timeline: {}` to its recipe."
            )
        return [x.unscaled(name).astype(np.int64) for name in KEYS]

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        for name in ("season", "context"):
            if not isinstance(self.params[name], int) or self.params[name] < 1:
                raise UserError(f"{name} is {self.params[name]}. Give a whole number of periods.")
        self.labels = pd.Series(rows.y).groupby(self.keys(rows.x)).mean()
        self.forecasts: dict[int, np.ndarray] = {}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        series, periods = self.keys(x)
        known_series, known_periods = (self.labels.index.get_level_values(i) for i in (0, 1))
        names, starts, counts = np.unique(known_series, return_index=True, return_counts=True)
        values, known_periods = self.labels.to_numpy(), known_periods.to_numpy()
        lasts = starts + counts - 1
        found = pd.Index(names).get_indexer(series)
        ahead = periods - known_periods[lasts][found]
        # A row within a series' past gets the forecast for its place in the next season.
        limit = MAX_STEPS - MAX_STEPS % self.season or self.season
        ahead = np.where(ahead > 0, (ahead - 1) % limit, (ahead - 1) % self.season)
        steps = pd.Series(ahead + 1)[found >= 0].groupby(found[found >= 0]).max()

        def past_of(position: int) -> np.ndarray:
            own = slice(starts[position], lasts[position] + 1)
            ages = known_periods[lasts[position]] - known_periods[own]
            recent = ages < self.params["context"]
            past = np.full(ages[recent].max() + 1, np.nan)
            past[-1 - ages[recent]] = values[own][recent]
            return past

        wanted = [i for i, count in steps.items() if len(self.forecasts.get(i, ())) < count]
        for count, batch in steps[wanted].groupby(steps[wanted]):
            made = self.forecast_all([past_of(position) for position in batch.index], count)
            self.forecasts.update(zip(batch.index, made, strict=True))
        prediction = np.full(len(series), np.median(values[lasts]))
        for position, own in pd.Series(found).groupby(found).indices.items():
            if position >= 0:
                prediction[own] = self.forecasts[position][ahead[own]]
        return prediction


class SeasonalNaive(Forecaster):
    """The latest value at the same place in the season, or else the latest of all."""

    def forecast(self, past: np.ndarray, steps: int) -> np.ndarray:
        cycles = np.append(np.full(-len(past) % self.season, np.nan), past).reshape(-1, self.season)
        latest = cycles[::-1][np.isfinite(cycles[::-1]).argmax(axis=0), np.arange(self.season)]
        return np.resize(np.nan_to_num(latest, nan=past[-1]), steps)
