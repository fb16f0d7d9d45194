"""Steps that tell models where a row lies in time."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge

from leadline.data.columns import with_columns
from leadline.features.past import TimeStep
from leadline.validation.timeline import Timeline


@dataclass
class Calendar(TimeStep):
    """Add `horizon`, the periods since the row's origin, and its place in each season.

    `harmonics` adds that many pairs of sine and cosine for each season, for linear models.
    """

    harmonics: Annotated[int, Ge(0)] = 0
    needs_origins: bool = field(default=True, init=False)

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        new = {"horizon": timeline.periods - timeline.origin_periods}
        for season in timeline.validation.seasons:
            new[f"season{season}"] = place = timeline.periods % season
            for harmonic in range(1, self.harmonics + 1):
                angle = 2 * np.pi * harmonic * place / season
                new[f"season{season}_sin{harmonic}"] = np.sin(angle)
                new[f"season{season}_cos{harmonic}"] = np.cos(angle)
        return with_columns(rows, new)


@dataclass
class SeriesAndPeriod(TimeStep):
    """Add `series_number` and `period`, from which the per-series model kinds work."""

    def transform_at(self, rows: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
        return with_columns(rows, {"series_number": timeline.series, "period": timeline.periods})
