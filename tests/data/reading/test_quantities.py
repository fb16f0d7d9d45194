from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leadline.config.data import Data
from leadline.core.errors import UserError
from leadline.data.reading.ingestion import ingest
from leadline.data.reading.items import find_separator, split_items
from leadline.data.reading.more_rows import read_new_rows

nan = np.nan
NUMBER = {"columns": {"x": "number"}}


@pytest.fixture
def settled():
    """Ingest the column `x` as init does, deciding rather than asking."""

    def run(cells, ending="csv"):
        rows = pd.DataFrame({"id": range(len(cells)), "x": cells, "y": np.arange(len(cells)) % 2})
        getattr(rows, f"to_{ending}")(name := f"train.{ending}", index=False)
        data = Data(train=name, test=name, id="id", target="y", task="binary")
        return ingest(data, settles=True).tables

    return run


@pytest.mark.parametrize(
    "values",
    [
        {"57.1 kg": 57.1, "60kg": 60, "500 g": 0.5, "2 KG": 2, "7": 7, "NA": nan, "3 m": nan},
        {"1,234 ml": 1234, "2 l": 2000, "33 cl": 330, "5 ml": 5},
        {"1,5 kg": 1.5, "2,25 kg": 2.25, "1.200,5 kg": 1200.5},
        {"23.4 kmpl": 23.4, "17 kmpl": 17, "20 km/kg": nan},
        {"-3.5°C": -3.5, "12°C": 12, "−1°C": -1},
        {"950": 950, "1.2k": 1200, "3M": 3e6, "15K": 15e3},
        {"$1.5M": 1.5e6, "$300K": 3e5, "€2M": nan},
        {"Rs. 500": 500, "Rs. 1,200": 1200, "Rs 7": 7},
        {"5'6\"": 5.5, "6'0\"": 6, "5 ft 3 in": 5.25, "5'9": 5.75},
        {"(min) 24": 24, "(min) 5": 5},
        {"4.1/5": 4.1, "3/5": 3, "7/10": nan},
        {"2小时30分钟": 2.5, "1小时": 1, "45分钟": 0.75},
        {"80 m2": 80, "95 m²": 95, "70 sq m": 70},
        {"1200 sq. ft.": 1200, "950 sqft": 950},
        {"2h 30m": 2.5, "45m": 0.75, "3h": 3, "1d 2h": 26, "1h15m": 1.25},
        {"2 hours and 30 minutes": 2.5, "1 hr 15 mins": 1.25, "1.5 hours": 1.5},
        {"5m 30s": 5.5, "2m": 2, "1m 15s": 1.25},
        {"PT2H30M": 2.5, "PT45M": 0.75, "P1DT1H": 25, "PT1H": 1},
        {"1 days 12:00:00": 1.5, "0 days 06:00:00": 0.25, "-1 days +18:00:00": -0.25},
        {"1 day, 2:00:00": 26, "0:30:00": 0.5, "3:15:00": 3.25},
        {"2 years 6 months": 2.5, "10+ years": 10, "< 1 year": 0.5, "3yrs 3mon": 3.25},
        {"14:30": 14.5, "00:15": 0.25, "9:45:00": 9.75, "14h30": 14.5, "7:00:36": 7.01},
        {"2:30 PM": 14.5, "12:15 am": 0.25, "12:00 p.m.": 12, "9AM": 9, "11:30:00 PM": 23.5},
        {"59:30": 59.5, "1:02:30": 62.5, "48:15": 48.25},
        {"1:30.6": 1.51, "1:15.0": 1.25},
        {"Weight: 5.5 kg": 5.5, "~7 kg": 7, "about 500 g": 0.5, "12st 0lb": 76.20351816},
        {"7.5 L/100 km": 7.5, "6 l/100km": 6, "4 out of 5": nan},
        {"12 ug/m3": 12, "3 mg/m3": 3000, "7 ug/m^3": 7},
        {"1.5 kWh": 1.5, "2 kWh": 2, "500 Wh": 0.5, "3 MWh": 3000},
        {"20 ℃": 20, "-5°C": -5, "212 °F": 100},
        {"1,5 кг": 1.5, "2 кг": 2, "250 г": 0.25},
        {"-$2.5M": -2.5e6, "$1'200": 1200, "$3e2k": 3e5},
        {"3 hours ago": 3, "1 day ago": 24, "1 hour(s) 30 minute(s)": 1.5, "30m 1h": nan},
        {"P1Y6M": 1.5, "P2Y": 2},
        {"7:30\u202fPM": 19.5, "7.30 p. m.": 19.5, "PM 7:30": 19.5, "7:30a": 7.5, "noon": 12},
        {"19:30:00+02:00": 19.5, "19:30 EST": 19.5, "19.30 Uhr": 19.5, "9:5:24": 9.09, "3:1": nan},
        {"1.12:00:00": 1.5, "0:06:00:00": 0.25, "2d 18:00": 2.75},
        {"18": 18, "60+": 60, ">20": 20.5, "<1": 0.5, "<0.5": 0.45, "≥7": 7, "65 or older": 65},
    ],
    ids=lambda values: next(iter(values)),
)
def test_quantities_are_read_in_one_unit(column_of, values):
    cells = [cell.replace('"', '""') for cell in values]
    np.testing.assert_allclose(column_of(cells, **NUMBER), list(values.values()))


@settings(derandomize=True, max_examples=25, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=6))
def test_any_duration_as_pandas_writes_it(column_of, milliseconds):
    lengths = pd.to_timedelta(milliseconds, "ms")
    found = column_of(list(map(str, lengths)), **NUMBER)
    np.testing.assert_allclose(found, lengths / pd.Timedelta(days=1), atol=1e-12)


def test_an_unknown_decimal_mark_in_a_quantity_is_asked_for(column_of):
    cells = ["7 kg", "1.250 kg"]
    with pytest.raises(UserError, match=r"'1.250 kg' \(data row 2\).*data.decimal"):
        column_of(cells, separator=";", **NUMBER)
    assert list(column_of(cells, separator=";", decimal="comma", **NUMBER)) == [7, 1250]


@pytest.mark.filterwarnings("error")
def test_digits_that_overflow_are_no_quantity(column_of):
    np.testing.assert_array_equal(column_of(["5 kg", "6 kg", "8a2e999b"], **NUMBER), [5, 6, nan])


def test_a_top_coded_age_is_a_number_and_not_missing(settled):
    ages = [*map(str, range(18, 60)), *["60+"] * 35]
    assert list(settled(ages).train["x"]) == [*range(18, 60), *[60] * 35]


def test_common_words_among_numbers_get_a_column_of_their_own(settled):
    tables = settled([*map(str, range(40)), *["never", "refused"] * 10])
    assert tables.schema.columns == {"id": "number", "x": "number", "x_text": "category"}
    assert tables.train["x"].count() == 40
    assert list(tables.train["x_text"].dropna()) == ["never", "refused"] * 10

    rows, _ = read_new_rows(pd.DataFrame({"id": [1, 2], "x": ["never", 3]}), tables.schema)
    assert rows.to_csv(index=False).split() == ["id,x,x_text", "1.0,,never", "2.0,3.0,"]


def test_durations_keep_their_unit_whether_typed_or_text(settled):
    lengths = pd.to_timedelta([90, 120, 150, 180, 210], "min")
    in_hours = settled([f"{length.seconds / 3600}h" for length in lengths]).schema
    in_seconds = settled(lengths, "parquet").schema

    typed = pd.DataFrame({"id": [1], "x": lengths[:1]})
    assert read_new_rows(typed, in_hours)[0]["x"][0] == 1.5
    assert read_new_rows(typed.astype(str), in_seconds)[0]["x"][0] == 5_400


@pytest.mark.parametrize("forms", [("{} a month", "{} a week"), ("${}", "€{}")])
def test_units_that_do_not_convert_get_a_column_of_their_own(settled, tables_of, forms):
    tables = settled([forms[amount % 2].format(amount) for amount in range(30)])
    assert list(tables.train["x"]) == list(range(30))
    assert list(tables.train["x_text"][:2]) == [form.format("#") for form in forms]

    stated = tables_of(Path("train.csv").read_text("utf-8"), columns={"x": "mixed"})
    assert stated.train.equals(tables.train)
    assert read_new_rows(Path("train.csv"), tables.schema)[0].equals(tables.train)


def test_a_few_values_with_a_unit_spelled_out_are_numbers(settled):
    assert list(settled([" 36 months", " 60 months"]).train["x"]) == [36, 60]


def test_new_rows_are_read_in_trains_unit(settled):
    schema = settled([f"{count} kg" for count in range(9)]).schema
    Path("new.csv").write_text("id,x\n1,500 g\n2,3\n")
    assert list(read_new_rows(Path("new.csv"), schema)[0]["x"]) == [0.5, 3]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{row}{seat}" for row in range(1, 9) for seat in "ABCDEF"],
        [f"{number} {street} Road" for number in range(9) for street in ("Mill", "Oak", "High")],
        [f"{start}-{start + 9}" for start in range(0, 90, 10)],
        [f"A{number}" for number in range(30)],
        [f"Room {number}" for number in range(30)],
        [f"{start:02}:00-{start + 8}:00" for start in range(9)],
        [f"{home}:{away}" for home in range(5) for away in range(5)],
        [f"{high}/{high - 40}" for high in range(110, 140)],
        [f"{first} {second}" for first in range(101, 108) for second in range(101, 108)],
        ["1,10", "1,1", "2", "3,4"],
        ["1,2", "1,3,5", "4", "2,4,6"],
        [f"{first},{second}" for first in range(101, 108) for second in range(101, 108)],
        ["1, 2", "3", "2, 5"],
        ["1,2", "1,3", "2,3", "1,4", "2,4", "3,4", "1", "2"],
        ["9007199254740993", "9007199254740992", "9007199254740995"],
        ["-9007199254740993", "-9007199254740992", "5", "6", "7"],
    ],
    ids=lambda cells: cells[0],
)
def test_codes_and_choices_stay_as_typed(settled, cells):
    assert list(settled(cells).train["x"]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        [f"1,{cm}" for cm in range(55, 95)],
        ["1,5", "1,6", "1,7", "1,8", "1,9"],
        ["1,5", "1,50", "2,99"],
        ["1,5", "2,5", "3,5", "4"],
    ],
    ids=lambda cells: cells[1],
)
def test_decimal_commas_are_not_choices(settled, cells):
    assert list(settled(cells).train["x"]) == [float(cell.replace(",", ".")) for cell in cells]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_large_numbers_survive(settled, ending):
    exact = [1_700_000_000_123, 1_700_000_000_124, 2**53 - 1]
    assert list(settled(exact, ending).train["x"]) == exact
    too_long = [2**62 + 1, 2**62 + 2]
    assert list(settled(too_long, ending).train["x"]) == list(map(str, too_long))


def test_nanoseconds_since_1970_are_dates(tables_of):
    train = "id,event_time,y\n1,1700000000000001000,0\n2,1700000001000000000,1\n"
    assert tables_of(train).train["event_time"][0] == pd.Timestamp("2023-11-14 22:13:20.000001")


@pytest.mark.parametrize("stray", ["41.250.000.000.000.000", "1.041,25"])
def test_a_column_has_one_decimal_mark(settled, stray):
    cells = [f"{number}.25" for number in range(40)] + [stray] * 4
    values = settled(cells).train["x"]
    assert (values.max(), values.isna().sum()) == (39.25, 4)


def test_a_target_may_have_one_unit(tables_of):
    tables = tables_of("id,x,y\n1,1,5 kg\n2,2,7.5 kg\n", task="regression")
    assert list(tables.labels["y"]) == [5, 7.5]


def lists(spell):
    random = np.random.default_rng(0)
    tags = ["wifi", "pool", "gym", "spa", "bar", "golf", "sauna"]
    picks = (random.choice(tags, random.integers(1, 5), replace=False) for _ in range(200))
    return pd.Series([spell(list(map(str, pick))) for pick in picks])


@pytest.mark.parametrize(
    ("spell", "separator"),
    [
        *((mark.join, mark.strip() or " ") for mark in ("|", ", ", ";", " / ", " ", " + ")),
        *((mark.join, mark) for mark in ("\t", ":", "_", "-", " and ")),
        (str, ","),
        (lambda tags: f"c({str(tags)[1:-1]})", ","),
        (lambda tags: "".join(f"<{tag}>" for tag in tags), "><"),
        (lambda tags: str([{"id": len(tag), "name": tag} for tag in tags]), "}, {"),
        (lambda tags: "{" + ",".join(f'"free {tag}"' for tag in tags) + "}", ","),
        (lambda tags: str(np.array([f"a free {tag} for all" for tag in tags])), "' '"),
    ],
)
def test_lists_are_found_under_any_usual_separator(spell, separator):
    assert find_separator(lists(spell)) == separator
    assert split_items(lists(spell), separator).nunique() == 7


@pytest.mark.parametrize(
    "cells",
    [
        [f"{'ABC'[row % 3]}/{row % 40}/{'PS'[row % 2]}" for row in range(200)],
        [f"Town{row % 30}, State{row % 5}" for row in range(200)],
        [f"Name{row}, Mr. Other{row % 50}" for row in range(200)],
        ["Very High Risk", "High Risk", "Low Risk", "Very Low Risk"],
        [f"{row % 9}/{row % 7}" for row in range(200)],
        [f"({row % 9}, {row % 7})" for row in range(200)],
        ["Married-civ-spouse", "Married-AF-spouse", "Married-spouse-absent", "Never-married"],
    ],
    ids=lambda cells: cells[0],
)
def test_codes_places_and_phrases_are_not_lists(cells):
    assert find_separator(pd.Series(cells)) is None
