"""Labels that the metric cannot score."""

import pandas as pd

from leadline.core.errors import UserError
from leadline.data.reading.cells import name_rows
from leadline.metrics.scorer import Scorer


def check_labels(scorers: list[Scorer], labels: pd.DataFrame) -> None:
    for scorer in scorers:
        name = scorer.target.name
        if scorer.target.quantile and scorer.objective != "quantile":
            raise UserError(
                f"The metric {scorer.metric_name} scores no quantiles. Choose the metric pinball, "
                "or remove data.quantiles."
            )
        values = labels[name].to_numpy()
        if scorer.metric.refuses == "negative" and (is_wrong := values < 0).any():
            problem = "needs no value below 0"
        elif scorer.metric.refuses == "zero" and (is_wrong := values == 0).any():
            problem = "divides by the true value, so it cannot score 0"
        else:
            continue
        raise UserError(
            f"The metric {scorer.metric_name} {problem}, but '{name}' is "
            f"{values[is_wrong][0]:g} in train's {name_rows(is_wrong)}. Correct those rows, or "
            "choose a metric such as mae."
        )
