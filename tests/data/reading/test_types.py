import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leadline.config.data import Data
from leadline.core.errors import UserError
from leadline.data.reading.ingestion import ingest

seeded = settings(
    derandomize=True, max_examples=40, suppress_health_check=list(HealthCheck), deadline=None
)
DAY_FORMS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"]
DAY_FORMS += ["%B %d, %Y", "%d %b %Y", "%d%b%Y", "%a, %d %b %Y", "%Y%m%dT000000", "%Y%m%d"]
nan, inf = np.nan, np.inf


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1.5", "NA", "?", "", " 2 ", "#DIV/0!"], ",", [1.5, nan, nan, nan, 2, nan]),
        (["inf", "-Infinity", "1e300", "1e999"], ",", [inf, -inf, 1e300, inf]),
        (["1,234.5", "12,34,567", "3"], ",", [1234.5, 1234567, 3]),
        (["1,234", "987"], ",", [1234, 987]),
        (["1.234", "2.500"], ",", [1.234, 2.5]),
        (["1,5", "2"], ",", [1.5, 2]),
        (["1.234,5", "7,25", "1.000"], ";", [1234.5, 7.25, 1000]),
        (["1\xa0234,5", "0,125"], ";", [1234.5, 0.125]),
        (["1.5", "2.250"], ";", [1.5, 2.25]),
        (["1,5", "2.5", "3,5", "4.5"], ";", [1.5, 2.5, 3.5, 4.5]),
        (["$1,200", "-$5", "($3.50)"], ",", [1200, -5, -3.5]),
        (["−1", "2-", "１２", "50%"], ",", [-1, -2, 12, 0.5]),
        (["01", "02", "12"], ",", [1, 2, 12]),
        (["", ""], ",", [nan, nan]),
    ],
)
def test_numbers(column_of, cells, separator, values):
    column = column_of(cells, separator=separator)
    assert column.dtype == np.float64
    np.testing.assert_array_equal(column, values)


@seeded
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.sampled_from(".,"))
def test_grouped_amounts_under_either_mark(column_of, cents, mark):
    values = [cent / 100 for cent in [*cents, 1]]
    swap = str.maketrans(",.", ".," if mark == "," else ",.")
    assert list(column_of([f"{v:,.2f}".translate(swap) for v in values], separator=";")) == values


def test_other_columns_show_the_decimal_mark(tables_of):
    train = tables_of("id;a;b;y\n1;1.234;0,5;0\n2;2.000;1,25;1\n").train
    assert list(train["a"]) == [1234, 2000]


def test_a_decimal_comma_in_a_workbook_applies_to_its_text_only():
    cells = {"a": ["0,5", "1,25"], "b": ["1.200", "3"], "c": [1.234, 2.0], "y": [0, 1]}
    pd.DataFrame(cells).to_excel("train.xlsx", index=False)
    tables = ingest(Data(train="train.xlsx", test="train.xlsx", target="y", task="binary")).tables
    assert tables.train.iloc[0].tolist() == [0.5, 1200, 1.234]


def test_each_file_has_its_own_decimal_mark(tables_of):
    tables = tables_of("id;a;y\n1;0,5;0\n2;1,234;1\n", "id,a\n3,1.234\n")
    assert [*tables.train["a"], *tables.test["a"]] == [0.5, 1.234, 1.234]


def test_an_unknown_decimal_mark_is_asked_for(column_of):
    with pytest.raises(UserError, match=r"'1\.234' \(data row 2\).*data\.decimal"):
        column_of(["7", "1.234"], separator=";")
    assert list(column_of(["7", "1.234"], separator=";", decimal="comma")) == [7, 1234]
    assert list(column_of(["7", "1.234"], separator=";", decimal="point")) == [7, 1.234]


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "Grvl"],
        ["NA", "None"],
        ["00501", "10001"],
        ["12345678901234567890", "12345678901234567891"],
        ["0", "1", "3+", "3+", "2"],
        ["0013_01", "0013_02"],
        ["1.2.3", "1.2.10"],
        ["10-26-26", "14-35-14", "17-17-17"],
        ["$5", "€5", "£5", "$6"],
        ["May", "June"],
        ["2²", "3²"],
    ],
)
def test_categories_stay_as_typed(column_of, cells):
    assert list(column_of(cells)) == cells


def test_saving_does_not_split_a_category(tables_of):
    tables = tables_of(
        "id,truth,code,city,y\n1,True,3,Zürich,0\n2,False,4, a b ,1\n",
        "ID,Truth ,CODE,city\n3,TRUE,3.0,Zu\u0308rich\n4,,,a\xa0b\n",
        columns={"code": "category"},
    )
    assert tables.test.fillna("-").to_numpy().tolist() == [
        [3, "True", "3", "Zürich"],
        [4, "-", "-", "a b"],
    ]


def test_a_typo_among_numbers_is_named(column_of):
    cells = ["1", "2", "maybe 3", "4"]
    with pytest.raises(UserError, match=r"train.csv, column 'x'.*'maybe 3' \(data row 3\)"):
        column_of(cells)
    with pytest.raises(UserError, match=r"test.csv, column 'x'.*'one'"):
        column_of(["1", "2"], test=["one", "two"])
    np.testing.assert_array_equal(column_of(cells, columns={"x": "number"}), [1, 2, nan, 4])
    assert list(column_of(cells, columns={"x": "category"})) == cells


def test_a_stated_type_that_fits_no_cell_is_refused(column_of):
    with pytest.raises(UserError, match="no cell can be read"):
        column_of(["a", "b"], columns={"x": "date"})
    with pytest.raises(UserError, match=r"test\.csv.*no cell can be read"):
        column_of(["2024-01-01", ""], test=["soon", "later"], columns={"x": "date"})


@seeded
@given(
    st.lists(
        st.dates(datetime.date(1950, 1, 1), datetime.date(2049, 1, 1)), min_size=1, max_size=6
    ),
    st.sampled_from(DAY_FORMS),
)
def test_days_in_any_form(column_of, days, form):
    days = [*days, datetime.date(2024, 1, 31)]
    column = column_of([day.strftime(form) for day in days])
    assert column.dtype == "datetime64[us]"
    assert list(column.dt.date) == days


def test_times_and_zones(column_of):
    cells = ["1/31/2024 3:04 PM", "2024-01-31T15:04:00Z", "2024-01-31 20:34:00.000+05:30", "NA"]
    assert list(column_of(cells)) == [pd.Timestamp("2024-01-31 15:04")] * 3 + [pd.NaT]


def test_a_spreadsheets_day_numbers_are_dates_only_where_dates_belong(tables_of):
    tables = tables_of(
        "id,SaleDate,at,pay,y\n1,45322,2024-01-01,45322,0\n2,45323,2024-01-02,45323,1\n",
        "id,SaleDate,at,pay\n3,45322,45322.5,45322\n",
    )
    day, noon = pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-31 12:00")
    assert tables.test.iloc[0].tolist() == [3, day, noon, 45322]


def test_digits_that_spell_a_date_and_a_time(column_of):
    assert column_of(["20240131150400", "20240201000009"])[1] == pd.Timestamp("2024-02-01 00:00:09")


def test_short_years_may_come_first(column_of):
    days = pd.date_range("2021-03-01", periods=40)
    assert list(column_of(list(days.strftime("%y-%m-%d")))) == list(days)


def test_an_unknown_date_order_is_asked_for(column_of):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(UserError, match=r"'01/02/2024' \(data row 2\).*data\.date_order"):
        column_of(cells)
    assert column_of(cells, date_order="month_first")[1] == pd.Timestamp("2024-01-02")
    assert column_of(cells, test=["13/02/2024"])[1] == pd.Timestamp("2024-02-01")
