"""The training rows that the submitted model got most wrong."""

import numpy as np
import pandas as pd

from leadline.metrics.formulas import log_losses
from leadline.metrics.truth import Truth
from leadline.report.charts.charts import Figure, Table
from leadline.report.charts.formats import UNKNOWN, number, percent, shortened
from leadline.report.diagnostics.oof import OofSample
from leadline.report.sampling import read_at

MAX_ROWS = 10
LONGEST_CELL = 28


def worst_misses(oof: OofSample, columns: list[str]) -> Figure:
    target, truth = oof.scorer.target, oof.truth
    if target.classifies:
        harm = log_losses(truth, oof.prediction)
    else:
        harm = np.abs(oof.scorer.to_working_scale(truth) - oof.prediction[:, 0])
        harm = harm**oof.scorer.power
        relative = oof.scorer.fitting_weights(Truth(truth))
        harm = harm if relative is None else harm * relative
    worst = np.argsort(-harm, kind="stable")[:MAX_ROWS]
    rows = oof.rows[worst]
    ids = read_at("train_ids", rows)
    shown = [(str(name), list(values)) for name, values in ids.items()]
    shown = shown or [("Row", [f"{row + 1:,}" for row in rows])]
    words = len(shown)
    if target.classes:
        shown.append(("Actual", list(target.spell(truth[worst]))))
        shown.append(("Predicted", list(target.spell(oof.labels[worst]))))
    else:
        shown.append(("Actual", list(map(number, truth[worst]))))
        shown.append(("Predicted", list(map(number, oof.answers[worst]))))
    if target.classifies:
        shown.append(("Chance of actual", list(map(percent, np.exp(-harm[worst])))))
    described = read_at("train", rows, [name for name in columns if name not in ids])
    shown += [(str(name), list(map(cell, values))) for name, values in described.items()]
    cells = [[shortened(own[at], LONGEST_CELL) for _, own in shown] for at in range(len(rows))]
    table = Table([shortened(name, LONGEST_CELL) for name, _ in shown], cells, words)
    return Figure("The rows most badly missed", table, wide=True)


def cell(value: object) -> str:
    if pd.isna(value):
        return UNKNOWN
    if isinstance(value, float):
        return number(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)
