"""Exponential smoothing (ETS) and the Theta method, from statsmodels."""

import warnings
from itertools import product
from typing import Any

import numpy as np
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.seasonal import seasonal_decompose

from leadline.models.kinds.forecasters import SeasonalNaive
from leadline.models.learner import Cost

MIN_PERIODS = 8
# Older periods hardly move a smoothed forecast, and only slow the fit.
MAX_CYCLES, MIN_CONTEXT = 14, 100
# Softer than Akaike's 2, since a series this short seldom tells its true form.
WEIGHT_SCALE = 6


class Smoothing(SeasonalNaive):
    """Gaps are interpolated. A series too short or flat to fit gets the seasonal naive forecast."""

    def smooth(self, values: np.ndarray, season: int, steps: int) -> np.ndarray:
        raise NotImplementedError

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(2e5 * rows, 5e5)

    def forecast(self, past: np.ndarray, steps: int) -> np.ndarray:
        [known] = np.nonzero(np.isfinite(past))
        values = np.interp(np.arange(len(past)), known, past[known])
        values = values[-max(MAX_CYCLES * self.season, MIN_CONTEXT) :]
        if len(known) >= MIN_PERIODS and np.ptp(values):
            size, season = np.abs(values).mean(), self.season
            # Among thousands of series, some always fail to converge.
            with warnings.catch_warnings(action="ignore"):
                made = self.smooth(values / size, season if len(values) >= 2 * season else 1, steps)
            if np.isfinite(made).all():
                return np.maximum(made * size, 0 if values.min() >= 0 else -np.inf)
        return super().forecast(past, steps)


class Theta(Smoothing):
    def smooth(self, values: np.ndarray, season: int, steps: int) -> np.ndarray:
        model = ThetaModel(values, period=season, deseasonalize=season > 1)
        return model.fit().forecast(steps).to_numpy()


class Ets(Smoothing):
    """A mean of the forms with and without a damped trend and a season, weighted by their AICc."""

    def smooth(self, values: np.ndarray, season: int, steps: int) -> np.ndarray:
        criteria, forecasts = [], []
        for has_trend, cycle in product((False, True), sorted({1, season})):
            fitted = ets_model(values, has_trend, cycle).fit(disp=False)
            # The starting states count too, though the optimiser was spared them.
            count = 3 + 3 * has_trend + (cycle if cycle > 1 else 0)
            penalty = 2 * count + 2 * count * (count + 1) / max(len(values) - count - 1, 1)
            criteria.append(np.nan_to_num(penalty - 2 * fitted.llf, nan=np.inf))
            forecasts.append(np.nan_to_num(fitted.forecast(steps)))
        weights = np.exp((min(criteria) - np.array(criteria)) / WEIGHT_SCALE)
        return weights @ forecasts / weights.sum()


def ets_model(values: np.ndarray, has_trend: bool, season: int) -> ETSModel:
    """Its starting states come from a decomposition: estimating them takes ten times as long."""
    kind, adjusted = "mul" if values.min() > 0 else "add", values
    options: dict[str, Any] = {}
    if season > 1:
        pattern = seasonal_decompose(values[: max(6 * season, 40)], kind, period=season).seasonal
        repeated = np.resize(pattern[:season], len(values))
        adjusted = values / repeated if kind == "mul" else values - repeated
        options = {
            "seasonal": kind,
            "seasonal_periods": season,
            "initial_seasonal": pattern[:season],
        }
    start = adjusted[: max(10, season)]
    slope, level = np.polyfit(np.arange(1, len(start) + 1), start, 1)
    if has_trend:
        options |= {"trend": "add", "damped_trend": True, "initial_trend": slope}
    options["initial_level"] = level if has_trend else start.mean()
    return ETSModel(values, error=kind, initialization_method="known", **options)
