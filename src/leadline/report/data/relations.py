"""How numeric columns move with the target and with each other: correlations and the F test."""

import numpy as np
import pandas as pd

from leadline.features.steps.selection import f_test
from leadline.report.charts.charts import COLOURS, GREY, Bar, Bars, Figure, Heat, ReportSection
from leadline.report.charts.formats import fixed, sentences, some_of
from leadline.report.data.dataset import Dataset
from leadline.report.data.labels import Labels
from leadline.report.handover import MAX_TARGETS

MAX_COLUMNS = 10
MAX_FEATURES = 40
# The most columns of a heat map that fits beside one other figure, and beside two.
ROOM_BESIDE = {1: 10, 2: 6}


def relation_sections(dataset: Dataset) -> list[ReportSection]:
    targets = dataset.targets[:MAX_TARGETS]
    sections = [ReportSection("Correlations", relations(dataset.train[dataset.numbers], targets))]
    if dataset.features is not None:
        numbers = dataset.features.iloc[: dataset.train_rows].select_dtypes("number")
        figures = relations(numbers, targets, MAX_FEATURES, dataset.unselected)
        sections.append(ReportSection(f"The features of {dataset.settings.recipe}", figures))
    return sections


def relations(
    table: pd.DataFrame,
    targets: list[Labels],
    most: int = MAX_COLUMNS,
    unselected: list[str] | None = None,
) -> list[Figure]:
    table = table.loc[:, table.max() > table.min()]
    if table.empty:
        return []
    significance = [f_tests(table, labels) for labels in targets]
    strongest = pd.concat(significance, axis=1).max(axis=1).nlargest(most).index
    shown = table[[name for name in table if name in strongest]]
    averaged = {labels.target.name: labels.values for labels in targets if labels.has_mean}
    matrix = pd.concat([pd.DataFrame(averaged, shown.index), shown], axis=1).corr()
    left_out = some_of(len(strongest), len(table.columns), "numeric column", "strongest")
    figures = []
    for labels, found in zip(targets, significance, strict=True):
        figures.append(f_figure(labels, found.nlargest(most), unselected or [], left_out))
        if labels.has_mean:
            row = matrix.iloc[list(averaged).index(labels.target.name), len(averaged) :]
            figures.append(correlation_figure(labels, row.dropna()))
    if len(matrix) > 2:
        figures.append(heat_map(matrix, ROOM_BESIDE.get(len(figures), 0)))
    return figures


def f_tests(table: pd.DataFrame, labels: Labels) -> pd.Series:
    """Each column's -log10 p."""
    tests = [f_test(v.to_numpy(), labels.truth, labels.target) for _, v in table.items()]
    return pd.Series(minus_log_p(*np.array(tests, float).T), table.columns)


def minus_log_p(f: np.ndarray, between: np.ndarray, within: np.ndarray) -> np.ndarray:
    """-log10 of the F distribution's tail, also where the tail is too small for a float."""
    from scipy.special import betainc, betaln

    a, b, x = within / 2, between / 2, within / (within + between * f)
    with np.errstate(all="ignore"):
        tail = betainc(a, b, x)
        # The incomplete beta function's series, summed as if it were geometric.
        far = a * np.log(x) + b * np.log1p(-x) - np.log(a) - betaln(a, b)
        far -= np.log1p(-x * (a + b) / (a + 1))
        return np.nan_to_num(-np.where(tail > 1e-290, np.log(tail), far) / np.log(10)) + 0.0


def f_figure(labels: Labels, found: pd.Series, unselected: list[str], left_out: str) -> Figure:
    bars = [
        Bar(str(name), value, fixed(value, 2), colour=GREY if name in unselected else COLOURS[0])
        for name, value in found.items()
    ]
    legend = [("kept by select_best", COLOURS[0]), ("left out", GREY)] if unselected else []
    note = sentences("As −log₁₀ p: above 2 is unlikely to be chance.", left_out)
    return Figure(f"F test against {labels.target.name}", Bars(bars), note, legend)


def correlation_figure(labels: Labels, found: pd.Series) -> Figure:
    bars = [
        Bar(str(name), value, fixed(value), colour=COLOURS[int(value < 0)])
        for name, value in found.sort_values(ascending=False, kind="stable").items()
    ]
    note = "Pearson's, over known values."
    return Figure(f"Correlation with {labels.target.name}", Bars(bars), note)


def heat_map(matrix: pd.DataFrame, room: int) -> Figure:
    names, values = list(matrix.columns), matrix.to_numpy()
    texts = [[fixed(value, 2) for value in row] for row in values]
    hints = [[fixed(value, 6) for value in row] for row in values]
    legend = [("positive", COLOURS[0]), ("negative", COLOURS[1])]
    heat = Heat(names, names, np.nan_to_num(values), texts, hints)
    return Figure("Every pair's correlation", heat, legend=legend, wide=len(names) > room)
