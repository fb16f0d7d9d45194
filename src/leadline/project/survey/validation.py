"""The validation scheme that mirrors how test was split from train."""

from typing import Any

import pandas as pd

from leadline.artifacts.tables import Tables
from leadline.core.text import counted
from leadline.data.audit.split_detection import MIN_TIMES, find_future, find_groups
from leadline.project.survey.panel import Panel, find_panel


def choose_scheme(tables: Tables) -> tuple[dict[str, Any], str, Panel | None]:
    """The validation section that mirrors how test was set apart, why, and the panel if any."""
    future = find_future(tables)
    if future and can_order(tables.train[future.column]):
        section: dict[str, Any] = {"scheme": "time", "column": future.column}
        if future.is_interleaved:
            return section, "test takes whole days that train lacks", None
        panel = find_panel(tables, future)
        why = f"test lies in the future, for {counted(panel.settings['horizon'], 'period')}"
        if panel.is_regular:
            why += f" of {panel.series_count:,} series"
        return section | panel.settings, why, panel
    has_classes = bool(tables.schema.targets[0].classes)
    if groups := find_groups(tables):
        section = {
            "scheme": "stratified_group" if has_classes else "group",
            "column": groups.column,
        }
        if groups.pattern:
            section["pattern"] = groups.pattern
        return section, "test's groups are new to train", None
    if future:
        why = f"test lies in the future, but {future.column} has blanks or too few values to split"
    else:
        why = "no sign of a later time or new groups in test"
    return {"scheme": "stratified" if has_classes else "plain"}, why, None


def can_order(times: pd.Series) -> bool:
    return bool(times.notna().all() and times.nunique() >= MIN_TIMES)
