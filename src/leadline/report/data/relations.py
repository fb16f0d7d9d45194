"""How numeric columns move with the target and with each other: correlations and the F test."""

import numpy as np
import pandas as pd

from leadline.core.text import counted
from leadline.features.steps.selection import f_test
from leadline.report.charts.charts import COLOURS, GREY, Bar, Bars, Figure, Heat, ReportSection
from leadline.report.charts.formats import fixed, sentences, some_of
from leadline.report.data.dataset import Dataset
from leadline.report.data.shown_target import ShownTarget
from leadline.report.handover import MAX_TARGETS, targets_note

MAX_COLUMNS = 10
MAX_FEATURES = 40
# The most columns of a heat map that fits beside one other figure, and beside two.
ROOM_BESIDE = {1: 8, 2: 6}


def relation_sections(dataset: Dataset) -> list[ReportSection]:
    train, total = dataset.train[dataset.numbers], len(dataset.described)
    sections = [relations("Correlations", dataset, train, total, MAX_COLUMNS, [])]
    if (features := dataset.features) is not None:
        title = f"The features of {dataset.settings.recipe}"
        train, total = features.iloc[: dataset.train_rows], len(features.columns)
        sections.append(relations(title, dataset, train, total, MAX_FEATURES, dataset.unselected))
    return sections


def relations(
    title: str, dataset: Dataset, table: pd.DataFrame, total: int, limit: int, unselected: list[str]
) -> ReportSection:
    """`total` also counts the columns that the table lacks."""
    table, targets = table.select_dtypes("number"), dataset.targets[:MAX_TARGETS]
    table = table.loc[:, table.max() > table.min()]
    if table.empty:
        return ReportSection(title, [])
    significance = [f_tests(table, shown) for shown in targets]
    strongest = pd.concat(significance, axis=1).max(axis=1).nlargest(limit).index
    kept = table[[name for name in table if name in strongest]]
    averaged = {shown.target.name: shown.values for shown in targets if shown.has_mean}
    matrix = pd.concat([pd.DataFrame(averaged, kept.index), kept], axis=1).corr()
    figures = []
    for shown, found in zip(targets, significance, strict=True):
        figures.append(f_figure(shown, found[strongest].nlargest(limit), unselected))
        if shown.has_mean:
            row = matrix.iloc[list(averaged).index(shown.target.name), len(averaged) :]
            figures.append(correlation_figure(shown, row.dropna()))
    if len(matrix) > 2:
        figures.append(heat_map(matrix, ROOM_BESIDE.get(len(figures), 0)))
    others = total - len(table.columns)
    note = sentences(
        some_of(len(strongest), len(table.columns), "numeric column", "strongest by F test"),
        f"Left out: {counted(others, 'column')} (not numeric, constant or an id)."
        if others
        else "",
        targets_note(len(dataset.targets)),
    )
    return ReportSection(title, figures, note)


def f_tests(table: pd.DataFrame, shown: ShownTarget) -> pd.Series:
    """Each column's -log10 p."""
    tests = [f_test(v.to_numpy(), shown.truth, shown.target) for _, v in table.items()]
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


def f_figure(shown: ShownTarget, found: pd.Series, unselected: list[str]) -> Figure:
    bars = [
        Bar(str(name), value, fixed(value, 2), colour=GREY if name in unselected else COLOURS[0])
        for name, value in found.items()
    ]
    legend = [("kept by select_best", COLOURS[0]), ("left out", GREY)] if unselected else []
    note = "As −log₁₀ p: above 2 is unlikely to be chance."
    return Figure(f"F test against {shown.target.name}", Bars(bars), note, legend)


def correlation_figure(shown: ShownTarget, found: pd.Series) -> Figure:
    bars = [
        Bar(str(name), value, fixed(value), colour=COLOURS[int(value < 0)])
        for name, value in found.sort_values(ascending=False, kind="stable").items()
    ]
    note = "Pearson's, over known values."
    return Figure(f"Correlation with {shown.target.name}", Bars(bars), note)


def heat_map(matrix: pd.DataFrame, room: int) -> Figure:
    names, values = list(matrix.columns), matrix.to_numpy()
    texts = [[fixed(value, 2) for value in row] for row in values]
    hints = [[fixed(value, 6) for value in row] for row in values]
    legend = [("positive", COLOURS[0]), ("negative", COLOURS[1])]
    heat = Heat(names, np.nan_to_num(values), texts, hints)
    return Figure("Every pair's correlation", heat, legend=legend, wide=len(names) > room)
