"""The length of a panel's period, and the seasons that usually go with it."""

import numpy as np
import pandas as pd

from leadline.config.validation import FREQUENCY, MONTHS, SECONDS
from leadline.data.reading.header import name_words

SEASONS = {"hour": [24, 168], "day": [7, 364], "week": [52], "month": [12], "quarter": [4]}
DAYS_A_MONTH = 30.44
MIN_PERIODS = 50  # Where times are irregular.
# Numbers such as 201912 and 202001 jump, and so only their order counts.
MAX_JUMP = 20


def find_frequency(train: pd.DataFrame, time: str, keys: list[str] | None) -> float | str | None:
    """The commonest step between a series' rows. With no regular step, a round one."""
    times = train[time]
    if keys:
        steps = train[[*keys, time]].sort_values(time).groupby(keys, dropna=False)[time].diff()
    else:
        steps = times.drop_duplicates().sort_values().diff()
    is_date = pd.api.types.is_datetime64_any_dtype(times)
    sizes = (steps.dt.total_seconds() if is_date else steps).round(6)
    sizes = sizes[sizes > 0]
    step = float(sizes.mode().iloc[0])
    is_regular = np.isclose(sizes, step, rtol=0.11).mean() >= 0.3
    if not is_date:
        if not is_regular:
            return float(f"{(times.max() - times.min()) / 500:.1g}")
        jumps = np.diff(np.sort(times.unique())) / step
        return None if (jumps > MAX_JUMP).any() else int(step) if step.is_integer() else step
    span = (times.max() - times.min()).total_seconds()
    # Events a second apart are no series of seconds.
    if not is_regular or (keys is None and step < SECONDS["day"]):
        units = ("day", "hour", "minute")
        return next((unit for unit in units if span / SECONDS[unit] >= MIN_PERIODS), "second")
    months = step / SECONDS["day"] / DAYS_A_MONTH
    is_monthly = abs(months - round(months)) < 0.09 and months > 0.5
    if is_monthly and (times.dt.is_month_end.all() or times.dt.day.nunique() <= 7):
        return spelled(round(months), MONTHS)
    return spelled(max(round(step), 1), SECONDS)


def spelled(length: int, units: dict[str, int]) -> str:
    unit = next(unit for unit in reversed(units) if length % units[unit] == 0)
    count = length // units[unit]
    return unit if count == 1 else f"{count} {unit}s"


def usual_seasons(frequency: float | str | None, time: str) -> list[int]:
    if not isinstance(frequency, str):
        # A counter's name may tell its unit, as in `week_number`.
        units = [word for word in name_words(time) if word in SEASONS]
        return SEASONS[units[0]] if units and frequency in (1, None) else []
    if frequency in SEASONS:
        return SEASONS[frequency]
    [(multiple, unit)] = FREQUENCY.findall(frequency)
    if unit in MONTHS:
        cycles = [12 / (int(multiple or 1) * MONTHS[unit])]
    else:
        step = int(multiple or 1) * SECONDS[unit]
        cycles = [SECONDS["day"] / step, SECONDS["week"] / step]
        cycles = cycles if step < SECONDS["day"] else [52 * SECONDS["week"] / step]
    return [int(cycle) for cycle in cycles if cycle > 1 and cycle.is_integer()]
