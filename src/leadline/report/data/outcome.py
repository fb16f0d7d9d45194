"""A target's labels, summed up within bands of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leadline.metrics.target import Target
from leadline.report.charts.charts import COLOURS, GREY, Legend
from leadline.report.data.bands import OTHER, Bands, banded, quantiles

Z = 1.959964  # 95% of a normal distribution.
MAX_COLOURED = 6
VALUE_BANDS = 3


@dataclass
class Outcome:
    target: Target
    truth: np.ndarray

    @property
    def is_rate(self) -> bool:
        return self.target.classifies and self.target.width == 1

    @property
    def has_mean(self) -> bool:
        return self.target.width == 1

    @cached_property
    def values(self) -> np.ndarray:
        """What is averaged. Ordered classes count as their numbers, or else their positions."""
        if self.target.task != "ordinal":
            return self.truth
        numbers = pd.to_numeric(pd.Series(self.target.classes), errors="coerce").to_numpy(float)
        return numbers[self.truth.astype(np.intp)] if np.isfinite(numbers).all() else self.truth + 1

    def means(self, bands: Bands) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each band's mean, and its 95% interval's ends: Wilson's for a rate, else Student's."""
        sizes = bands.sizes
        means = np.bincount(bands.codes, self.values) / sizes
        if self.is_rate:
            pull = Z**2 / sizes
            centre = (means + pull / 2) / (1 + pull)
            reach = Z * np.sqrt((means * (1 - means) + pull / 4) / sizes) / (1 + pull)
            return means, centre - reach, centre + reach
        from scipy.special import stdtrit

        squares = np.bincount(bands.codes, (self.values - means[bands.codes]) ** 2)
        freedom = np.where(sizes > 1, sizes - 1, np.nan)
        reach = stdtrit(freedom, 0.975) * np.sqrt(squares / freedom / sizes)
        return means, means - reach, means + reach

    def counts(self, bands: Bands) -> np.ndarray:
        """(bands, classes)"""
        classes = len(self.target.classes)
        cells = bands.codes * classes + self.truth.astype(np.intp)
        return np.bincount(cells, minlength=len(bands) * classes).reshape(-1, classes)

    def strength(self, bands: Bands) -> float:
        """The share of the outcome's variance that the bands explain, beyond what chance would."""
        rows, sizes = len(self.truth), bands.sizes
        if self.has_mean:
            centred = self.ranks - self.ranks.mean()
            between, total = np.bincount(bands.codes, centred) ** 2 @ (1 / sizes), centred @ centred
        else:
            counts = self.counts(bands)
            by_chance = (counts.sum(axis=0) ** 2).sum() / rows
            between, total = (counts**2).sum(axis=1) @ (1 / sizes) - by_chance, rows - by_chance
        if total <= 0 or not 1 < len(bands) < rows:
            return -1.0
        return float(1 - (1 - between / total) * (rows - 1) / (rows - len(bands)))

    @cached_property
    def ranks(self) -> np.ndarray:
        """So that a few huge values do not decide which columns matter."""
        return pd.Series(self.truth).rank().to_numpy()

    @cached_property
    def groups(self) -> Bands:
        """The few groups of rows that get a colour: classes, or bands of the values."""
        if not self.target.classes:
            return banded(pd.Series(self.truth), most=VALUE_BANDS)
        codes, classes = self.truth.astype(np.intp), self.target.classes
        if self.target.task == "ordinal" and len(classes) > VALUE_BANDS:
            return Bands.of(*quantiles(codes, pd.Index(classes), VALUE_BANDS))
        most = MAX_COLOURED - (len(classes) > MAX_COLOURED)
        top = np.sort(np.argsort(-np.bincount(codes), kind="stable")[:most])
        places = np.full(len(classes), len(top))
        places[top] = np.arange(len(top))
        return Bands.of(places[codes], [*(classes[code] for code in top), OTHER])

    @property
    def colours(self) -> list[str]:
        # The positive class has the colour of its rate's bars.
        palette = COLOURS[1::-1] if self.is_rate else COLOURS
        return [GREY if name == OTHER else palette[i] for i, name in enumerate(self.groups.names)]

    @property
    def legend(self) -> Legend:
        return list(zip(self.groups.names, self.colours, strict=True))
