"""Under validation in time: the target and its forecasts, the folds, and where the error lies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leadline.artifacts.predictions import read_prediction
from leadline.artifacts.tables import read_rows
from leadline.config.validation import Validation
from leadline.core import layout
from leadline.core.names import as_list
from leadline.data.columns import as_text, is_date, is_number, pick
from leadline.metrics.task import Task
from leadline.report.charts.charts import (
    COLOURS,
    GREY,
    Bar,
    Bars,
    Figure,
    ReportSection,
    Strip,
    Strips,
)
from leadline.report.charts.formats import number, sentences, shortened
from leadline.report.charts.plot import Axis, Plot
from leadline.validation.folds import Folds
from leadline.validation.timeline import Timeline

MAX_POINTS, MAX_HORIZONS, MAX_SERIES, DATE_TICKS = 400, 60, 10, 4
# The past is drawn back to this many times the span of the folds and test.
CONTEXT = 3
LINES = {"actual": GREY, "cross-validation": COLOURS[0], "test": COLOURS[1]}


@dataclass
class Forecasts:
    """`rows` are train's and then test's, with a column for each of `LINES`."""

    timeline: Timeline
    folds: Folds
    keys: pd.DataFrame
    rows: pd.DataFrame
    name: str

    @cached_property
    def errors(self) -> pd.Series:
        return (self.rows["actual"] - self.rows["cross-validation"]).abs().dropna()

    def time_axis(self, moments: np.ndarray) -> Axis:
        times, axis = self.keys[self.timeline.column], Axis.around(self.timeline.column, moments)
        if is_date(times):
            ticks = np.linspace(moments.min(), moments.max(), 2 * DATE_TICKS + 1)[1::2]
            days = np.ptp(moments) / 86_400e6
            form = "%Y-%m" if days > 400 else "%Y-%m-%d" if days > 8 else "%d %b %H:%M"
            axis.names = {t: pd.Timestamp(int(t), unit="us").strftime(form) for t in ticks}
        elif not is_number(times):
            axis.names = {}
        return axis

    def over_time(self, chosen: np.ndarray, width: int) -> Plot:
        """The mean of the chosen rows at each time, or in each short span of times."""
        rows, moments = self.rows[chosen], self.timeline.moments[chosen]
        predicted = moments[rows["actual"].isna() | rows["cross-validation"].notna()]
        is_shown = moments >= predicted.max() - CONTEXT * np.ptp(predicted)
        is_shown |= not np.ptp(predicted)
        rows, moments = rows[is_shown].assign(moment=moments[is_shown]), moments[is_shown]
        rank = pd.Series(moments).rank(method="dense").to_numpy()
        spans = rank // np.ceil(rank.max() / MAX_POINTS)
        means = rows.groupby(spans).mean()
        y = Axis.around(shortened(self.name, 30), means[list(LINES)])
        plot = Plot(self.time_axis(moments), y, width=width, height=240)
        for line, colour in LINES.items():
            known = means[means[line].notna()]
            draw = plot.line if len(known) > 1 else plot.dots
            draw(known["moment"], known[line], colour)
        return plot

    def label(self, series: int) -> str:
        row = self.keys.iloc[[int(np.argmax(self.timeline.series == series))]]
        names = pick(self.keys, as_list(self.timeline.validation.series))
        return shortened(", ".join(f"{name} {as_text(row[name]).iloc[0]}" for name in names))


def time_section(validation: Validation, task: Task, folds: Folds) -> ReportSection:
    if validation.scheme != "time":
        return ReportSection("Over time", [])
    found, scorer = read_forecasts(validation, task, folds), task.scorers[0]
    figures = [folds_figure(found)]
    if scorer.target.width == 1:
        legend, is_dated = list(LINES.items()), np.isfinite(found.timeline.moments)
        note = "The mean over all rows at each time."
        overall = Figure("Actual and predicted", found.over_time(is_dated, 700), note, legend, True)
        figures = [overall, *figures, horizon_figure(found), *series_figures(found)]
    note = f"For {scorer.target.name}." if len(task.scorers) > 1 else ""
    return ReportSection("Over time", figures, note)


def read_forecasts(validation: Validation, task: Task, folds: Folds) -> Forecasts:
    train, test, scorer = read_rows("train"), read_rows("test"), task.scorers[0]
    named = [validation.column or "", *as_list(validation.series), *as_list(validation.within)]
    names = pick(train, named)
    keys = pd.concat([train[names], test.reindex(columns=names).dropna(axis=1, how="all")])
    rows = pd.DataFrame(np.nan, range(len(keys)), list(LINES))
    oof, on_test = (
        scorer.to_natural_scale(read_prediction(layout.EVALUATION, which, task)[:, 0])
        for which in ("oof", "test")
    )
    rows.iloc[: len(train), 0], rows.iloc[len(train) :, 2] = task.labels[:, 0], on_test
    rows.iloc[folds.oof_rows, 1] = oof
    timeline = Timeline.of(validation, keys, len(train))
    return Forecasts(timeline, folds, keys, rows, scorer.target.name)


def folds_figure(found: Forecasts) -> Figure:
    timeline, folds = found.timeline, found.folds
    count, periods = folds.assignment.shape[1], timeline.periods
    # Counted from the end of train, which each clock has for itself.
    ends = pd.Series(periods[:count]).groupby(timeline.clocks[:count]).max()
    ages = periods - ends.reindex(timeline.clocks, fill_value=ends.max()).to_numpy()
    low, span = ages.min(), np.ptp(ages) + 1

    def strip(label: str, training: np.ndarray, scored: np.ndarray, colour: str) -> Strip:
        pieces = [
            ((own.min() - low) / span, (np.ptp(own) + 1) / span, shade, 1.0)
            for own, shade in ((ages[training], GREY), (ages[scored], colour))
        ]
        return Strip(label, pieces, f"{len(scored):,} rows")

    strips = [
        strip(f"fold {s.fold + 1}", folds.training_rows(s), folds.scored_rows(s), COLOURS[0])
        for s in folds.splits
    ]
    strips.append(strip("test", np.arange(count), np.arange(count, len(ages)), COLOURS[1]))
    legend = [("trained on", GREY), ("scored", COLOURS[0]), ("test", COLOURS[1])]
    return Figure("The folds beside test", Strips(strips), "Time runs to the right.", legend)


def horizon_figure(found: Forecasts) -> Figure:
    timeline, folds = found.timeline, found.folds
    ahead = np.zeros(len(found.rows))
    for split in folds.splits:
        origins = timeline.known_from(folds.training_rows(split)).origin_periods
        ahead[folds.scored_rows(split)] = (timeline.periods - origins)[folds.scored_rows(split)]
    table = pd.DataFrame({"ahead": ahead[found.errors.index], "error": found.errors})
    means = table.groupby(table["ahead"] // np.ceil(ahead.max() / MAX_HORIZONS)).mean()
    x = Axis.around("periods ahead", 0, means["ahead"])
    plot = Plot(x, Axis.around("mean absolute error", 0, means["error"]))
    plot.line(means["ahead"], means["error"]).dots(means["ahead"], means["error"])
    return Figure("Error by horizon", plot, "Over the rows that the folds score.")


def series_figures(found: Forecasts) -> list[Figure]:
    series = found.timeline.series
    by_series = found.errors.groupby(series[found.errors.index])
    shares = (by_series.sum() / (found.errors.sum() or 1)).sort_values(
        ascending=False, kind="stable"
    )
    if len(shares) < 2:
        return []
    means = by_series.mean()
    bars = [
        Bar(found.label(code), share, f"{share:.1%}", aside=f"mean {number(means[code], 3)}")
        for code, share in shares.head(MAX_SERIES).items()
    ]
    left_out = f"The {MAX_SERIES} largest of {len(shares):,}." if len(shares) > MAX_SERIES else ""
    note = sentences("Each one's share of all absolute error.", left_out)
    figures = [Figure("Error by series", Bars(bars), note)]
    picked = {"The most error": shares.index[0], "A typical error": shares.index[len(shares) // 2]}
    for title, code in picked.items():
        plot = found.over_time((series == code) & np.isfinite(found.timeline.moments), 330)
        figures.append(Figure(f"{title}: {found.label(code)}", plot, legend=list(LINES.items())))
    return figures
