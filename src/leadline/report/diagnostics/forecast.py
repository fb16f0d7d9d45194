"""Under validation in time: the target and its forecasts, the folds, and where the error lies."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from leadline.artifacts.predictions import read_prediction
from leadline.artifacts.tables import read_rows, read_schema, read_train_column
from leadline.config.validation import MONTHS, SECONDS, Validation
from leadline.core import layout
from leadline.core.names import as_list, match_column
from leadline.core.text import counted
from leadline.data.columns import is_date, is_number, spell
from leadline.metrics.task import Task
from leadline.report.charts.charts import COLOURS, GREY, Bar, Bars, Figure, ReportSection
from leadline.report.charts.formats import number, percent, sentences
from leadline.report.charts.plot import Axis, Plot
from leadline.report.data.bins import span_name, spelled
from leadline.validation.folds import Folds
from leadline.validation.timeline import Timeline

MAX_POINTS, MAX_HORIZONS, MAX_SLICES, MAX_SERIES = 250, 60, 150, 10
# The past is drawn back to this many times the span of the folds and test.
CONTEXT = 3
# A line breaks at a step of this many times its usual one.
GAP = 4
OOF, TEST = "out-of-fold forecast", "test forecast"
LINES = {"actual": GREY, OOF: COLOURS[0], TEST: COLOURS[1]}


@dataclass
class Forecasts:
    """`keys` and `rows` hold train's rows and then test's. `rows` has a column a line."""

    task: Task
    index: int  # The target's.
    timeline: Timeline
    folds: Folds
    keys: pd.DataFrame
    rows: pd.DataFrame

    @cached_property
    def scored(self) -> pd.DataFrame:
        """For each out-of-fold prediction: its series, horizon, and the error's divisor."""
        timeline, folds, parts = self.timeline, self.folds, []
        for split in folds.splits:
            rows, training = folds.scored_rows(split), folds.training_rows(split)
            ahead = (timeline.periods - timeline.known_from(training).origin_periods)[rows]
            scales = self.task.truth(self.index, rows, training).scales
            own = {"ahead": ahead, "series": timeline.series[rows]}
            parts.append(pd.DataFrame(own | {"scale": 1.0 if scales is None else scales}, rows))
        return pd.concat(parts)

    def errors(self, predicted: np.ndarray) -> pd.Series:
        return (
            np.abs(self.task.labels[self.scored.index, self.index] - predicted) / self.scored.scale
        )

    @cached_property
    def own_errors(self) -> pd.Series:
        return self.errors(self.rows[OOF].to_numpy()[self.scored.index])

    @property
    def error_name(self) -> str:
        return "absolute scaled error" if self.task.series else "absolute error"

    @property
    def unit(self) -> str:
        frequency = self.timeline.validation.frequency
        return f"{frequency}s" if frequency in SECONDS | MONTHS else "periods"

    @cached_property
    def ages(self) -> np.ndarray:
        """Periods since the end of train, which each clock has for itself."""
        count, periods, clocks = len(self.task.labels), self.timeline.periods, self.timeline.clocks
        ends = pd.Series(periods[:count]).groupby(clocks[:count]).max()
        return (
            periods
            - ends.reindex(range(clocks.max() + 1), fill_value=ends.max()).to_numpy()[clocks]
        )

    @property
    def times(self) -> pd.Series:
        return self.keys[self.timeline.column]

    def over_time(self, chosen: np.ndarray) -> Plot:
        """The mean of the chosen rows at each time, or in each short span of times."""
        chosen = np.flatnonzero(chosen & np.isfinite(self.timeline.moments))
        ages, is_predicted = self.ages[chosen], self.rows[[OOF, TEST]].notna().any(axis=1)
        predicted = ages[is_predicted.to_numpy()[chosen]]
        if len(predicted) and np.ptp(predicted):
            chosen = chosen[ages >= predicted.max() - CONTEXT * (np.ptp(predicted) + 1)]
        ages, is_dated = self.ages[chosen], is_date(self.times) or is_number(self.times)
        on_one_clock = is_dated and not np.ptp(self.timeline.clocks[chosen])
        places = self.timeline.moments[chosen] if on_one_clock else ages
        x = Axis.around(f"{self.unit} since the end of train", places)
        if on_one_clock:
            x.title = self.timeline.column
            x = x.with_dates() if is_date(self.times) else x
        values = self.rows.iloc[chosen]
        lines = {line: span_means(ages, places, values[line], MAX_POINTS) for line in LINES}
        name = self.task.scorers[self.index].target.name
        plot = Plot(x, Axis.around(name, *(own.y for own in lines.values())))
        for line, own in lines.items():
            steps = own.index.to_series().diff()
            for _, run in own.groupby((steps > GAP * steps.median()).cumsum()):
                (plot.line if len(run) > 1 else plot.dots)(run.x, run.y, LINES[line])
        return plot

    def label(self, series: int) -> str:
        row = self.keys.iloc[int(np.argmax(self.timeline.series == series))]
        names = (match_column(n, self.keys) for n in as_list(self.timeline.validation.series))
        return ", ".join(f"{name} {spell(row[name])}" for name in names)


def span_means(periods: np.ndarray, x: np.ndarray, y: pd.Series, limit: int) -> pd.DataFrame:
    """The means of x and y in at most `limit` equal spans of periods, by the span's number."""
    width, is_known = -(-(np.ptp(periods) + 1) // limit), y.notna().to_numpy()
    points = pd.DataFrame({"x": x[is_known], "y": y.to_numpy()[is_known]})
    spans = points.groupby((periods[is_known] - periods.min()) // width)
    # A span that the rows only reach into would show a few hours as if they were a whole day.
    return spans.mean()[spans.size() >= (spans.size().median() / 2 if width > 1 else 0)]


def time_sections(
    validation: Validation, task: Task, folds: Folds, models: dict[str, list[str]]
) -> list[ReportSection]:
    if validation.scheme != "time":
        return []
    # The first target or, of several quantiles, the middle one.
    index = int(np.argmin([abs((s.target.quantile or 0.5) - 0.5) for s in task.scorers]))
    found, target = read_forecasts(validation, task, index, folds), task.scorers[index].target
    if target.width > 1:
        return [ReportSection("Over time", [folds_figure(found)])]
    everything = found.over_time(np.ones(len(found.rows), bool))
    note = "The mean over the rows at each time, or in each short span where there are many."
    baseline = next((name for name, (kind, _) in models.items() if kind == "seasonal_naive"), None)
    figures = [
        Figure("Actual and forecast", everything, note, list(LINES.items()), wide=True),
        folds_figure(found),
        horizon_figure(found, baseline),
    ]
    note = sentences(
        f"For {target.name} alone, of {len(task.scorers)} targets."
        if len(task.scorers) > 1
        else "",
        f"Classes count as 0 for {target.classes[0]}, 1 for the next." if target.classes else "",
        "" if task.weights is None else "These figures are unweighted.",
    )
    return [
        ReportSection("Forecasts", figures, note),
        ReportSection("Series", series_figures(found)),
    ]


def read_forecasts(validation: Validation, task: Task, index: int, folds: Folds) -> Forecasts:
    names = [validation.column or "", *as_list(validation.series), *as_list(validation.within)]
    train = pd.DataFrame({c.name: c for c in (read_train_column(n, "validation") for n in names)})
    in_test = [name for name in train if name in read_schema().columns]
    on_test = read_values(layout.EVALUATION, "test", task, index)
    test = read_rows("test", in_test) if in_test else pd.DataFrame(index=range(len(on_test)))
    keys = pd.concat([train, test], ignore_index=True)
    values = np.full((len(keys), len(LINES)), np.nan)
    values[: len(train), 0], values[len(train) :, 2] = task.labels[:, index], on_test
    values[folds.oof_rows, 1] = read_values(layout.EVALUATION, "oof", task, index)
    timeline = Timeline.of(validation, keys, len(train))
    return Forecasts(task, index, timeline, folds, keys, pd.DataFrame(values, columns=list(LINES)))


def read_values(folder: Path, which: Literal["oof", "test"], task: Task, index: int) -> np.ndarray:
    scorer, span = list(task.spans())[index]
    return scorer.to_natural_scale(read_prediction(folder, which, task)[:, span.start])


def folds_figure(found: Forecasts) -> Figure:
    folds, ages, count = found.folds, found.ages, len(found.task.labels)
    slices = min(np.ptp(ages) + 1, MAX_SLICES)
    places = (ages - ages.min()) * slices // (np.ptp(ages) + 1)

    def bar(label: str, training: np.ndarray, scored: np.ndarray, colour: str) -> Bar:
        pieces = []
        for rows, shade in ((training, GREY), (scored, colour)):
            is_covered = np.bincount(places[rows], minlength=slices) > 0
            runs = np.flatnonzero(np.diff(is_covered, prepend=False, append=False)).reshape(-1, 2)
            pieces += [(start / slices, (end - start) / slices, shade, 1.0) for start, end in runs]
        times = found.times.iloc[scored].dropna()
        ends = spelled(pd.Index([times.min(), times.max()]).unique()) if len(times) else []
        detail = f", {span_name(ends[0], ends[-1])}" if ends else ""
        return Bar(label, 1, "", pieces=pieces, detail=counted(len(scored), "row") + detail)

    bars = [
        bar(f"fold {s.fold + 1}", folds.training_rows(s), folds.scored_rows(s), COLOURS[0])
        for s in folds.splits
    ]
    bars.append(bar("test", np.arange(count), np.arange(count, len(ages)), COLOURS[1]))
    legend = [("trained on", GREY), ("scored", COLOURS[0]), ("test", COLOURS[1])]
    aligned = "Train's ends are lined up." if found.timeline.clocks.any() else ""
    note = sentences("Time runs to the right.", aligned)
    return Figure("The folds beside test", Bars(bars), note, legend)


def horizon_figure(found: Forecasts, baseline: str | None) -> Figure:
    ahead, errors = found.scored.ahead.to_numpy(), {"submitted": found.own_errors}
    if baseline:
        values = read_values(layout.MODELS / baseline, "oof", found.task, found.index)
        errors[baseline] = found.errors(values)
    means = {name: span_means(ahead, ahead, own, MAX_HORIZONS) for name, own in errors.items()}
    submitted = means["submitted"]
    across = Axis.around(f"{found.unit} ahead", 0, submitted.x)
    across.names = {at: text for at, text in across.ticks().items() if at.is_integer()}
    plot = Plot(
        across, Axis.around(f"mean {found.error_name}", 0, *(own.y for own in means.values()))
    )
    legend = list(zip(errors, (COLOURS[0], GREY), strict=False))
    for name, colour in reversed(legend):
        plot.line(means[name].x, means[name].y, colour)
    if len(submitted) < MAX_HORIZONS / 3:
        plot.dots(submitted.x, submitted.y)
    lone = len(found.folds.splits) == 1 and not found.timeline.clocks.any()
    note = "With one fold, each horizon is one date, so a peak may be a holiday." if lone else ""
    return Figure("Error by horizon", plot, note, legend if baseline else [])


def series_figures(found: Forecasts) -> list[Figure]:
    series = found.own_errors.groupby(found.scored.series).agg(["sum", "mean", "count"]).dropna()
    if len(series) < 2:
        return []
    series = series.sort_values("sum", ascending=False, kind="stable")
    shares = series["sum"].head(MAX_SERIES) / (series["sum"].sum() or 1)
    bars = [
        Bar(found.label(code), share, percent(share), aside=number(series["mean"][code], 3))
        for code, share in shares.items()
    ]
    left_out = (
        f"The {len(bars)} worst of {len(series):,} series." if len(bars) < len(series) else ""
    )
    note = sentences(f"Each one's share of all {found.error_name}, and its mean.", left_out)
    figures = [Figure("Error by series", Bars(bars), note)]
    whole = series.index[series["count"] >= series["count"].median()]
    picked = {whole[len(whole) // 2]: "A typical one", series.index[0]: "The worst"}
    for code, title in reversed(picked.items()):
        plot = found.over_time(found.timeline.series == code)
        figures.append(Figure(f"{title}: {found.label(code)}", plot, legend=list(LINES.items())))
    return figures
