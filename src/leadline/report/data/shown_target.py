"""A target's labels, summed up within bins of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leadline.metrics.target import Target
from leadline.report.charts.charts import COLOURS, GREY, Legend
from leadline.report.data.bins import BinnedColumn, binned, quantiles

Z = 1.959964  # 95% of a normal distribution.
MAX_COLOURED = 6
VALUE_BINS = 3
OTHER = "(other)"


@dataclass
class ShownTarget:
    target: Target
    truth: np.ndarray

    @property
    def is_rate(self) -> bool:
        return self.target.classifies and self.target.width == 1

    @property
    def has_mean(self) -> bool:
        return self.target.width == 1

    @cached_property
    def class_numbers(self) -> np.ndarray:
        return pd.to_numeric(pd.Series(self.target.classes), errors="coerce").to_numpy(float)

    @property
    def counts_places(self) -> bool:
        return self.target.task == "ordinal" and not np.isfinite(self.class_numbers).all()

    @cached_property
    def values(self) -> np.ndarray:
        """What is averaged. Ordered classes count as their numbers, or else their places."""
        if self.target.task != "ordinal":
            return self.truth
        codes = self.truth.astype(np.intp)
        return codes + 1.0 if self.counts_places else self.class_numbers[codes]

    def means(self, bins: BinnedColumn) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each bin's mean, and its 95% interval's ends: Wilson's for a rate, else Student's."""
        sizes = bins.sizes
        means = np.bincount(bins.codes, self.values) / sizes
        if self.is_rate:
            pull = Z**2 / sizes
            centre = (means + pull / 2) / (1 + pull)
            reach = Z * np.sqrt((means * (1 - means) + pull / 4) / sizes) / (1 + pull)
            return means, centre - reach, centre + reach
        from scipy.special import stdtrit

        squares = np.bincount(bins.codes, (self.values - means[bins.codes]) ** 2)
        freedom = np.where(sizes > 1, sizes - 1, np.nan)
        reach = stdtrit(freedom, 0.975) * np.sqrt(squares / freedom / sizes)
        return means, means - reach, means + reach

    def counts(self, bins: BinnedColumn) -> np.ndarray:
        """(bins, classes)"""
        classes = len(self.target.classes)
        cells = bins.codes * classes + self.truth.astype(np.intp)
        return np.bincount(cells, minlength=len(bins) * classes).reshape(-1, classes)

    def strength(self, bins: BinnedColumn) -> float:
        """The share of the target's variance that the bins explain, beyond what chance would."""
        rows, sizes = len(self.truth), bins.sizes
        if self.has_mean:
            centred = self.ranks - self.ranks.mean()
            between, total = np.bincount(bins.codes, centred) ** 2 @ (1 / sizes), centred @ centred
        else:
            counts = self.counts(bins)
            by_chance = (counts.sum(axis=0) ** 2).sum() / rows
            between, total = (counts**2).sum(axis=1) @ (1 / sizes) - by_chance, rows - by_chance
        if total <= 0 or not 1 < len(bins) < rows:
            return -1.0
        return float(1 - (1 - between / total) * (rows - 1) / (rows - len(bins)))

    @cached_property
    def ranks(self) -> np.ndarray:
        """So that a few huge values do not decide which columns matter."""
        return pd.Series(self.truth).rank().to_numpy()

    @cached_property
    def groups(self) -> BinnedColumn:
        """The few groups of rows that get a colour: classes, or bins of the values."""
        if not self.target.classes:
            return binned(pd.Series(self.truth), limit=VALUE_BINS)
        codes, classes = self.truth.astype(np.intp), self.target.classes
        if self.target.task == "ordinal" and len(classes) > VALUE_BINS:
            return BinnedColumn.of(*quantiles(codes, pd.Index(classes), VALUE_BINS))
        limit = MAX_COLOURED - (len(classes) > MAX_COLOURED)
        top = np.sort(np.argsort(-np.bincount(codes), kind="stable")[:limit])
        places = np.full(len(classes), len(top))
        places[top] = np.arange(len(top))
        return BinnedColumn.of(places[codes], [*(classes[code] for code in top), OTHER])

    @cached_property
    def has_few_classes(self) -> bool:
        return OTHER not in self.groups.names or self.groups.sizes[-1] < len(self.truth) / 2

    @cached_property
    def colours(self) -> list[str]:
        # The positive class has the colour of its rate's bars.
        palette = COLOURS[1::-1] if self.is_rate else COLOURS
        return [GREY if name == OTHER else palette[i] for i, name in enumerate(self.groups.names)]

    @property
    def legend(self) -> Legend:
        return list(zip(self.groups.names, self.colours, strict=True))
