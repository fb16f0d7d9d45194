"""The steps that a preset adds to describe each series' past."""

from leadline.core.names import as_list
from leadline.project.presets.boosters import Settings
from leadline.project.presets.features import Commented
from leadline.project.survey.panel import Panel
from leadline.project.survey.result import Survey

MIN_CYCLE = 6
# With more zeros than this, a series is intermittent: it has a rate, but hardly a level.
MAX_ZEROS = 0.3
MAX_NAMED_SERIES = 50


def past_labels(panel: Panel) -> Commented:
    series = " and ".join(panel.keys)
    return [
        ({"lags": {"lags": [1, 2]}}, f"The earlier labels of each {series}, as far as known."),
        ({"rolling": {"windows": [5, 20, "all"]}}, ""),
        ({"rolling": {"windows": ["all"], "statistics": ["count"]}}, ""),
    ]


def history_steps(panel: Panel, log: Settings, is_lean: bool) -> Commented:
    """`is_lean` leaves out the third that most repeats the rest, to spare memory."""
    seasons = panel.seasons
    cycle = max([*seasons[:1], MIN_CYCLE])
    spread = {"windows": [cycle], "statistics": ["median", "min", "max", "std"]}
    lags = [1, 2] if is_lean else [1, 2, 3, 4, 6]
    windows = [cycle, 2 * cycle, "all"] if is_lean else [3, cycle, 2 * cycle, 4 * cycle, "all"]
    steps: Commented = [
        ({"calendar": {}}, "How far ahead the row lies, and its place in the season."),
        (
            {"lags": {"lags": lags} | log},
            "Lag 1 is the latest value that the row can know, however far back that is.",
        ),
        ({"rolling": {"windows": windows} | log}, ""),
        *([] if is_lean else [({"rolling": spread | log}, "")]),
        ({"smooth": {"halflives": [1, 4] if seasons else [1, 2, 4]} | log}, "Smoothing and trend."),
    ]
    for season in seasons:
        same = {"season": season} | log
        steps += [
            ({"lags": {"lags": lags[:3]} | same}, f"The same place in a season of {season}."),
            ({"rolling": {"windows": [5], "statistics": ["median"]} | same}, ""),
            ({"smooth": {"halflives": [2] if is_lean else [0.5, 2, 6]} | same}, ""),
        ]
    if panel.zeros > 0.05:
        steps.append(({"time_since": {}}, "The periods since the last value above zero."))
    return steps


def dropping_step(found: Survey, panel: Panel) -> Commented:
    """Trees cannot follow a date beyond train's, and a series' name adds little to its past."""
    time, keys = found.validation["column"], panel.keys
    names = [time, f"{time}_year"] if found.columns[time] == "date" else [time]
    names += keys if len(keys) == 1 and panel.series_count > MAX_NAMED_SERIES else []
    ids = as_list(found.data.id)
    names += [name for name in ids if len(ids) == 1 and name in found.columns]
    return [({"drop": list(dict.fromkeys(names))}, "These would not carry over to test.")]


def offsets(panel: Panel) -> dict[str, list[str]]:
    """For each recipe, the simple forecast that its models correct, and its stand-ins."""
    season = f"_season{panel.seasons[0]}" if panel.seasons else ""
    smoothed = [f"smooth2{season}", "smooth1"]
    if panel.zeros > MAX_ZEROS:
        smoothed = [f"mean{2 * max([*panel.seasons[:1], MIN_CYCLE])}"]
    latest = [f"lag1{season}", "lag1"] if season else ["lag1"]
    return {"from_smoothed": smoothed, "from_latest": latest}
