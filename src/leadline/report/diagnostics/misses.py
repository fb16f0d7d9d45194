"""The training rows that the submitted model got most wrong."""

import numpy as np
import pandas as pd

from leadline.metrics.formulas import log_losses
from leadline.metrics.truth import Truth
from leadline.report.charts.charts import Figure, Table
from leadline.report.charts.formats import UNKNOWN, number, percent
from leadline.report.diagnostics.oof import OofSample
from leadline.report.sampling import read_at

MAX_ROWS = 10


def worst_misses(oof: OofSample, columns: list[str]) -> Figure:
    target, truth = oof.scorer.target, oof.truth
    if target.classifies:
        harm = log_losses(truth, oof.prediction)
    else:
        residuals = oof.scorer.to_working_scale(truth) - oof.prediction[:, 0]
        tilts = np.where(residuals > 0, oof.scorer.quantile, 1 - oof.scorer.quantile)
        harm = tilts * np.abs(residuals) ** oof.scorer.power
        relative = oof.scorer.fitting_weights(Truth(truth, scales=oof.scales))
        harm = harm if relative is None else harm * relative
    worst = np.argsort(-harm, kind="stable")[:MAX_ROWS]
    rows = oof.rows[worst]
    ids = read_at("train_ids", rows)
    shown = [(str(name), list(values)) for name, values in ids.items()]
    shown = shown or [("Row", [f"{row + 1:,}" for row in rows])]
    if target.classes:
        shown.append(("Actual", list(target.spell(truth[worst]))))
        shown.append(("Predicted", list(target.spell(oof.labels[worst]))))
    else:
        shown.append(("Actual", list(map(number, truth[worst]))))
        shown.append(("Predicted", list(map(number, oof.values[worst]))))
    if target.classifies:
        shown.append(("Probability of actual", list(map(percent, np.exp(-harm[worst])))))
    described = read_at("train", rows, [name for name in columns if name not in ids])
    shown += [(str(name), list(map(cell, values))) for name, values in described.items()]
    cells = [[own[at] for _, own in shown] for at in range(len(rows))]
    table = Table([name for name, _ in shown], cells)
    note = (
        "Beside them are any free text and the most predictive columns."
        if len(described.columns)
        else ""
    )
    return Figure("The rows most badly missed", table, note, wide=True)


def cell(value: object) -> str:
    if pd.isna(value):
        return UNKNOWN
    if isinstance(value, float):
        return number(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)
