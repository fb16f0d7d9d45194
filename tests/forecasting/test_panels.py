"""What `init` makes of dated tables."""

import numpy as np
import pandas as pd
import pytest
from forecasting.panels import panel

from leadline.artifacts.tables import Schema, Tables
from leadline.metrics.target import Target
from leadline.project.survey.validation import choose_scheme

TYPES = {"f": "number", "i": "number", "M": "date", "O": "category"}


def surveyed(train, test):
    test = test.drop(columns="y").reset_index(drop=True)
    columns = {name: TYPES[test[name].dtype.kind] for name in test}
    schema = Schema([], [Target("y", "regression")], None, columns, {})
    train = train.reset_index(drop=True)
    section, _, found = choose_scheme(
        Tables(schema, train.drop(columns="y"), test, None, None, train[["y"]])
    )
    return section, found


@pytest.mark.parametrize(
    ("spelling", "frequency", "seasons"),
    [
        ("15min", "15 minutes", [96]),
        ("h", "hour", [24, 168]),
        ("D", "day", [7]),
        ("B", "day", [7]),
        ("W-FRI", "week", [52]),
        ("2W", "2 weeks", [26]),
        ("ME", "month", [12]),
        ("QS", "quarter", [4]),
        ("YS", "year", None),
    ],
)
def test_frequencies_and_their_seasons(spelling, frequency, seasons):
    section, found = surveyed(*panel(3, periods=200, frequency=spelling))

    assert (section["frequency"], section.get("seasons")) == (frequency, seasons)
    assert section["series"] == "shop" and found.is_regular


def test_keys_gap_and_horizon_of_a_ragged_gappy_panel_with_other_columns():
    random = np.random.default_rng(0)

    def dressed(rows):
        number = rows.shop.str[1:].astype(int)
        keys = {"store": number // 4, "item": number % 4, "size": 100 * (number // 4) ** 0}
        others = {
            "december": (rows.date.dt.month == 12) * 1,
            "stock": random.integers(9, size=len(rows)),
        }
        return rows.drop(columns="shop").assign(**keys, **others)

    train, test = map(dressed, panel(gap=2, horizon=5))
    train = train[(random.random(len(train)) > 0.15) & (train.date.dt.year >= 2015 + train["item"])]

    section, _ = surveyed(train[train.store + train["item"] > 0], test)
    assert section == {
        "scheme": "time",
        "column": "date",
        "series": ["store", "item"],
        "frequency": "month",
        "seasons": [12],
        "gap": 2,
        "horizon": 5,
    }


def test_one_series_needs_no_keys():
    train, test = (rows.drop(columns="shop") for rows in panel(1, horizon=12))

    section, found = surveyed(train, test)
    assert "series" not in section and section["horizon"] == 12 and found.is_regular


def test_series_that_end_at_their_own_times():
    def shifted(rows):
        return rows.assign(
            date=rows.date + pd.to_timedelta(70 * rows.shop.str[1:].astype(int), "D")
        )

    section, _ = surveyed(*map(shifted, panel(frequency="W")))
    assert (section["within"], section["gap"], section["horizon"]) == ("shop", 0, 6)


@pytest.mark.parametrize(("name", "frequency"), [("month", None), ("year", 1)])
def test_times_may_be_numbers(name, frequency):
    def numbered(rows):
        year, month = rows.date.dt.year, rows.date.dt.month
        times = 100 * year + month if name == "month" else 12 * year + month
        return rows.drop(columns="date").assign(**{name: times})

    section, _ = surveyed(*map(numbered, panel()))
    assert (section.get("frequency"), section["horizon"]) == (frequency, 6)


def test_loans_by_date_are_no_panel_but_have_customers():
    random = np.random.default_rng(0)
    seconds = np.sort(random.integers(400 * 86_400, size=3000))
    loans = pd.DataFrame(
        {
            "applied": pd.Timestamp("2020") + pd.to_timedelta(seconds, "s"),
            "customer": [f"c{n}" for n in random.integers(700, size=3000)],
            "purpose": random.choice(["car", "house"], 3000),
            "y": random.random(3000),
        }
    )

    section, found = surveyed(loans[seconds < 340 * 86_400], loans[seconds >= 340 * 86_400])
    assert not found.is_regular
    assert (section["series"], section["frequency"], section["horizon"]) == ("customer", "day", 60)


def test_a_measure_that_happens_to_tell_events_apart_is_no_series():
    random = np.random.default_rng(0)
    hours = np.repeat(np.sort(random.choice(9000, 1500, replace=False)), 2)
    flights = pd.DataFrame(
        {
            "departs": pd.Timestamp("2020") + pd.to_timedelta(hours, "h"),
            "distance": random.integers(100, 300, size=3000),
            "y": random.random(3000),
        }
    )

    assert "series" not in surveyed(flights[:2500], flights[2500:])[0]


def test_short_series_that_come_and_go_still_reach_far_back():
    train, test = panel(series=60, periods=60, horizon=3)
    number, month = train.shop.str[1:].astype(int), train.groupby("shop").cumcount()

    _, found = surveyed(train[(month - number).between(0, 8)], test[test.shop >= "s55"][:15])
    assert 25 < found.median_age < 30
