"""What the steps that read a series' past have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leadline.core.errors import UserError
from leadline.core.names import Names, as_list, match_column
from leadline.data.columns import numbers_of, pick, with_columns
from leadline.features.groups import Groups
from leadline.features.history import History
from leadline.features.step import Labels, LabelStep, Step
from leadline.validation.timeline import Timeline

Named = Iterator[tuple[str, np.ndarray]]


def require_time(timeline: Timeline | None) -> Timeline:
    if timeline is None:
        raise UserError(
            "this step needs to know when each row happens. Set validation.scheme to time, with "
            "its `column`, and `series` if there are several."
        )
    return timeline


class TimeStep(Step):
    """Has no meaning unless validation runs in time."""

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.transform_at(rows, require_time(None))


def known_labels(labels: Labels, rows: int) -> dict[str, np.ndarray]:
    """By the target's name, with the class if there are many. Only training rows have a value."""
    known = {}
    for suffix, outcome in labels.outcomes().items():
        name = suffix[1:] if len(labels.targets) > 1 else labels.targets[0].name + suffix
        known[name] = np.full(rows, np.nan)
        known[name][labels.rows] = outcome
    return known


@dataclass(kw_only=True)
class PastStep(LabelStep):
    """Describes each row by the past of its series, or of its `by` group.

    The target is known up to the row's origin, and other `columns` up to the period before the
    row's. Several rows of one period count as their mean.
    """

    columns: Names | None = None
    by: Names | None = None
    log: bool = False
    needs_origins: bool = field(default=True, init=False)

    def features(self, history: History) -> Named:
        """Each feature, named without its column."""
        raise NotImplementedError

    def fit_transform(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        suffix = ""
        if self.by is not None:
            suffix = "_".join(["_by", *(pick(rows, self.by) or ["all"])])
        new = {
            f"{column}_{name}{suffix}": values
            for column, history in self.histories(rows, labels)
            for name, values in self.features(history)
        }
        return with_columns(rows, new)

    def histories(self, rows: pd.DataFrame, labels: Labels) -> Iterator[tuple[str, History]]:
        timeline, targets = require_time(labels.timeline), known_labels(labels, len(rows))
        groups = timeline.series if self.by is None else Groups.find(rows, pick(rows, self.by))[1]
        for asked in as_list(self.columns) or targets:
            if target := match_column(asked, targets):
                sources = {target: (targets[target], timeline.origin_periods)}
            else:
                sources = {
                    name: (timeline.without_gap(numbers_of(rows, name)), timeline.periods - 1)
                    for name in pick(rows, asked)
                }
            for name, (values, origins) in sources.items():
                values = np.sign(values) * np.log1p(np.abs(values)) if self.log else values
                yield name, History(values, groups, timeline.periods, origins)
