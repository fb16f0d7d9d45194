"""Labels that the metric cannot score."""

import pandas as pd

from leadline.core.errors import UserError
from leadline.tables.cells import name_rows
from leadline.task.goal import Goal


def check_labels(goals: list[Goal], labels: pd.DataFrame) -> None:
    for goal in goals:
        name = goal.target.name
        values = labels[name].to_numpy()
        if goal.metric == "rmsle" and (is_wrong := values < 0).any():
            problem = "takes logarithms, so it needs no value below 0"
        elif goal.metric == "mape" and (is_wrong := values == 0).any():
            problem = "divides by the true value, so it cannot score 0"
        else:
            continue
        raise UserError(
            f"The metric {goal.metric} {problem}, but '{name}' is {values[is_wrong][0]:g} in "
            f"train's {name_rows(is_wrong)}. Correct those rows, or choose a metric such as mae."
        )
