"""Labels that the metric cannot score."""

import pandas as pd

from leadline.core.errors import UserError
from leadline.data.reading.cells import name_rows
from leadline.metrics.scorer import Scorer


def check_labels(scorers: list[Scorer], labels: pd.DataFrame) -> None:
    for scorer in scorers:
        name = scorer.target.name
        values = labels[name].to_numpy()
        if scorer.metric == "rmsle" and (is_wrong := values < 0).any():
            problem = "takes logarithms, so it needs no value below 0"
        elif scorer.metric == "mape" and (is_wrong := values == 0).any():
            problem = "divides by the true value, so it cannot score 0"
        else:
            continue
        raise UserError(
            f"The metric {scorer.metric} {problem}, but '{name}' is {values[is_wrong][0]:g} in "
            f"train's {name_rows(is_wrong)}. Correct those rows, or choose a metric such as mae."
        )
