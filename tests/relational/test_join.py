import numpy as np
import pandas as pd
import pytest

from leadline.core.errors import UserError

NAN = np.nan
START = pd.Timestamp("2024-01-01")
RELEASED = ["mean", "median", "min", "max", "std", "sum", "count", "nunique"]


def days(numbers):
    return START + pd.to_timedelta(np.array(numbers, float), "D")


def join(**arguments):
    return {"join": {"path": "side.csv", "by": "user"} | arguments}


def random_tables(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "user": random.integers(12, size=60) * 1.0,
            "date": days(np.sort(random.integers(40, size=60))),
        }
    )
    side = pd.DataFrame(
        {
            "user": random.integers(10, size=200),
            "at": days(random.integers(45, size=200)),
            "amount": np.where(random.random(200) < 0.2, NAN, 1e9 + random.integers(9, size=200)),
            "shop": random.choice(list("abc"), 200),
        }
    )
    return rows, side


@pytest.mark.parametrize("seed", range(3))
def test_each_statistic_equals_that_of_the_rows_dated_before(fit, seed):
    rows, side = random_tables(seed)
    asked = {"amount": [*RELEASED, "first", "last", "missing"], "shop": ["shares", "last"]}

    made = fit(join(aggregates=asked, windows=[7], recent=[2], bags="shop"), rows, side=side)

    for _, row in made.iterrows():
        past = side[(side.user == row.user) & (side["at"] < row.date)]
        past = past.sort_values("at", kind="stable")
        week = past[past["at"] >= row.date - pd.Timedelta(days=7)]
        assert (row.side_rows, row.side_rows_7d) == (len(past), len(week))
        assert row.shop_bag.split() == [f"{shop}_" for shop in past.shop]
        if past.empty:
            assert row.filter(like="amount").isna().all()
            continue
        filled = [*past.amount.dropna()] or [NAN]
        expected = {f"amount_{name}": past.amount.agg(name) for name in RELEASED} | {
            "amount_first": filled[0],
            "amount_last": filled[-1],
            "amount_missing": past.amount.isna().mean(),
            "amount_sum_7d": week.amount.sum(),
            "amount_mean_last_2": past.amount.tail(2).mean(),
            "shop_share_a": (past.shop == "a").mean(),
        }
        assert row[list(expected)].to_dict() == pytest.approx(expected, 0, 1e-5, nan_ok=True)
        assert row.shop_last == past.shop.iloc[-1]


SPELLINGS = {
    "dates": ("date", "at", lambda times: times),
    "unix time in the side table": ("date", "timestamp", None),
    "day numbers": ("day", "visit_day", lambda times: (times - START).dt.days * 1.0),
    "text": ("period", "period", lambda times: times.dt.strftime("%Y day %j").astype("str")),
}


@pytest.mark.parametrize(
    ("spelling", "is_in_time"),
    [(name, flag) for name in SPELLINGS for flag in (False, True) if flag or name != "text"],
)
def test_rows_from_the_same_day_on_change_nothing(fit, spelling, is_in_time):
    (rows, side), (ours, theirs, convert) = random_tables(0), SPELLINGS[spelling]
    is_early, is_late = rows.date <= days([20])[0], side["at"] >= days([20])[0]
    rows[ours] = (convert or (lambda times: times))(rows.pop("date"))
    side[theirs] = (convert or (lambda t: (t - pd.Timestamp(0)).dt.total_seconds()))(side.pop("at"))
    changed = pd.concat([side.assign(amount=side.amount.mask(is_late, 5)), side[is_late]])
    step, in_time = join(aggregates={"amount": RELEASED}), is_in_time and {"column": ours}

    first, second = (fit(step, rows, [0] * 50, in_time or None, side=s) for s in (side, changed))

    pd.testing.assert_frame_equal(first[is_early], second[is_early], check_exact=True)
    assert first.side_rows[is_early].sum() > 50 and not first.equals(second)


@pytest.mark.parametrize(("last_day", "is_stale"), [(29, True), (39, False)])
def test_where_a_table_stops_with_train_training_rows_see_as_stale_a_one(fit, last_day, is_stale):
    rows = pd.DataFrame({"user": 1.0, "date": days(range(40))})
    side = pd.DataFrame({"user": 1, "date": days(range(last_day + 1))})

    made = fit(
        join(aggregates="auto"), rows, [0] * 30, {"column": "date", "horizon": 10}, side=side
    )

    ages = made.side_days_since_last
    assert list(ages[30:]) == (list(range(1, 11)) if is_stale else [1] * 10)
    assert ages[10:30].max() == (10 if is_stale else 1)


def test_a_later_date_in_an_earlier_row_stays_unknown(fit):
    rows = pd.DataFrame({"user": [1.0, 2.0, 3.0], "date": days([10, 10, 10])})
    side = pd.DataFrame(
        {
            "user": [1, 2, 3],
            "lent": days([0, 0, 0]),
            "due": days([5, 5, 15]),
            "repaid": days([8, 30, NAN]),
        }
    )
    computed = join(compute={"late": "repaid - due"}, aggregates={"late": ["max"]})

    automatic, own = (fit(step, rows, side=side) for step in (join(aggregates="auto"), computed))
    looked_up = fit(join(), rows, side=side)

    assert own.late_max.tolist() == pytest.approx([3, NAN, NAN], nan_ok=True)
    assert automatic.side_rows.tolist() == [1, 1, 1]
    assert automatic.repaid_count.tolist() == [1, 0, 0]
    assert looked_up.repaid.notna().tolist() == [True, False, False]
    assert looked_up.due.notna().all()


def test_a_lookups_row_is_unknown_before_its_date_unless_the_date_is_a_key(fit):
    rows = pd.DataFrame({"user": [1.0, 2.0], "date": days([10, 10])})
    side = pd.DataFrame({"user": [1, 2], "date": days([10, 11]), "refund": [3, 4]})

    assert fit(join(prefix="r_"), rows, side=side).r_refund.fillna(0).tolist() == [3, 0]
    assert fit(join(prefix="r_", before=False), rows, side=side).r_refund.tolist() == [3, 4]
    same_day = fit(join(by=["user", "date"], aggregates={"refund": ["sum"]}), rows, side=side)
    assert same_day.side_rows.tolist() == [1, 0]


def test_a_customers_first_day_does_not_hide_their_history(fit):
    rows = pd.DataFrame({"user": [1.0], "signup_date": days([0]), "birthdate": days([-9000])})
    side = pd.DataFrame({"user": 1, "date": days([3, 9])})

    assert fit(join(aggregates={}), rows, side=side).side_rows.tolist() == [2]


def test_files_are_stacked_looked_up_and_filtered_before_they_are_summed_up(fit):
    rows = pd.DataFrame({"user": ["007", "8"], "date": days([5, 5])})
    step = join(
        path=["items.csv", "more.csv"],
        by={"user": "order_buyer"},
        lookups=[{"path": "orders.csv", "by": {"order": "id"}, "prefix": "order_"}],
        compute={"cost": "price * units"},
        where="units > 1",
        aggregates={"cost": ["sum"]},
    )

    made = fit(
        step,
        rows,
        items=pd.DataFrame({"order": [1, 1, 2], "price": [3, 100, 1000], "units": [2, 1, 2]}),
        more=pd.DataFrame({"Price": [5], "units": [4], "order": [3]}),
        orders=pd.DataFrame({"id": [1, 2, 3], "buyer": [7, 7, 8], "date": days([1, 6, 2])}),
    )

    assert made.cost_sum.tolist() == [6, 20]


def test_repeated_keys_pass_only_if_they_agree_or_one_is_chosen(fit):
    rows = pd.DataFrame({"user": [1.0, 2.0, NAN]})
    side = pd.DataFrame({"user": [1, 1, 2, 2, NAN], "age": [30, 30, 40, 41, 9]})

    assert fit(join(), rows, side=side[:3]).age.fillna(0).tolist() == [30, 40, 0]
    assert fit(join(keep="last"), rows, side=side).age.fillna(0).tolist() == [30, 41, 0]
    with pytest.raises(UserError, match="several rows where user is 2"):
        fit(join(), rows, side=side)


@pytest.mark.parametrize("arguments", [{}, {"aggregates": {"age": ["mean"]}}])
@pytest.mark.parametrize(
    ("users", "message"),
    [
        (range(1, 500), "99.8% of train's rows and 0.0% of test's"),
        (range(505), "100.0% of train's rows and 2.5% of test's"),
        (range(60), "12.0% of train's rows and 0.0% of test's"),
        (range(900, 990), "0.0% of train's rows and 0.0% of test's"),
    ],
)
def test_a_table_that_misses_test_is_refused(fit, arguments, users, message):
    rows, side = pd.DataFrame({"user": np.arange(700.0)}), pd.DataFrame({"user": users, "age": 3})

    with pytest.raises(UserError, match=f"side.csv matches {message}"):
        fit(join(**arguments), rows, [0] * 500, side=side)


def test_a_column_that_is_blank_for_test_is_refused_but_rare_holidays_pass(fit):
    rows = pd.DataFrame({"user": np.arange(110.0), "date": days(range(110))})
    side = pd.DataFrame({"user": range(110), "age": 1, "score": [1] * 100 + [NAN] * 10})
    holidays = pd.DataFrame({"date": days(range(0, 100, 20)), "feast": 1})

    with pytest.raises(UserError, match=r"'score' for 100.0% of train's rows and 0.0% of test's"):
        fit(join(), rows, [0] * 100, side=side)
    assert fit(join(by="date"), rows, [0] * 100, side=holidays).feast.sum() == 5


def test_automatic_aggregates_are_bounded_and_keep_the_plainest(fit):
    rows, side = random_tables(0)

    made = fit(join(aggregates="auto", prefix="s_", most=12), rows, side=side)

    assert len(made.columns) == 2 + 12
    assert {"s_rows", "s_days_since_last", "s_amount_mean", "s_amount_last"} <= set(made)


def test_a_month_is_unknown_until_it_is_over(fit):
    rows = pd.DataFrame({"user": 1.0, "date": pd.to_datetime(["2024-02-29", "2024-03-01"])})
    side = pd.DataFrame({"user": 1, "month": ["2024-01", "2024-02", "2024-03"]})

    assert fit(join(aggregates={}), rows, side=side).side_rows.tolist() == [1, 2]


@pytest.mark.parametrize("times", [{"year": [2023, 2024]}, {"period": ["2023 H2", "2024 H1"]}])
def test_times_that_cannot_be_compared_stop_the_run(fit, times):
    rows, side = pd.DataFrame({"user": 1.0, "date": days([9])}), pd.DataFrame({"user": 1} | times)

    with pytest.raises(UserError, match="no time that can be compared with the rows' 'date'"):
        fit(join(aggregates={}), rows, side=side)
    assert fit(join(aggregates={}, before=False), rows).side_rows.tolist() == [2]


def test_leaving_out_an_events_date_does_not_reveal_the_event(fit):
    rows = pd.DataFrame({"user": [1.0, 2.0, 3.0], "date": days([10, 10, 10])})
    side = pd.DataFrame({"user": [1, 2], "when": days([9, 11]), "refund": [3, 4]})

    assert fit(join(columns="refund"), rows, side=side).refund.fillna(0).tolist() == [3, 0, 0]


@pytest.mark.parametrize(
    ("time", "second", "convert"),
    [
        ("timestamp", "repaid_at", lambda day: START.timestamp() + 86_400 * np.array(day, float)),
        ("day", "repaid_day", lambda day: np.array(day, float)),
    ],
)
def test_a_later_time_stays_unknown_when_it_is_a_number(fit, time, second, convert):
    rows = pd.DataFrame({"user": [1.0, 2.0, 3.0], time: convert([10, 10, 10])})
    side = pd.DataFrame(
        {"user": [1, 2, 3], time: convert([0, 4, 5]), second: convert([8, 30, NAN]), "sum": 7}
    )

    made = fit(join(aggregates={second: ["count", "max"], "sum": ["max"]}), rows, side=side)

    assert made[f"{second}_count"].tolist() == [1, 0, 0]
    assert made[f"{second}_max"].notna().tolist() == [True, False, False]
    assert made.sum_max.tolist() == [7, 7, 7]


def test_intervals_and_texts_come_from_earlier_rows(fit):
    rows, side = random_tables(1)
    side["note"] = [f"note {number}!" for number in range(len(side))]

    made = fit(join(aggregates="auto", texts="note", prefix="s_"), rows, side=side)

    for _, row in made.iterrows():
        past = side[(side.user == row.user) & (side["at"] < row.date)]
        past = past.sort_values("at", kind="stable")
        expected = past["at"].diff().dt.days.agg(["mean", "std", "max"]).add_prefix("s_interval_")
        assert row[expected.index].tolist() == pytest.approx(expected.tolist(), nan_ok=True)
        assert row.s_note_text == " ".join(past.note.tail(20))


def test_numbers_that_measure_the_same_thing_are_subtracted(fit):
    random = np.random.default_rng(0)
    side = pd.DataFrame({"user": random.integers(5, size=300), "owed": random.random(300) * 900})
    side["paid"], side["fee"] = side.owed - side.user * random.random(300), random.random(300)

    made = fit(join(aggregates="auto"), pd.DataFrame({"user": np.arange(5.0)}), side=side)

    expected = (side.paid - side.owed).groupby(side.user).mean()
    assert made.paid_minus_owed_mean.tolist() == pytest.approx(expected.tolist())
    assert made.filter(regex="fee_minus|minus_fee").columns.empty


def test_a_table_of_names_and_values_gives_a_column_for_each_name(fit):
    rows, side = random_tables(0)

    made = fit(join(aggregates="auto"), rows, side=side)

    for _, row in made.iterrows():
        past = side[(side.user == row.user) & (side["at"] < row.date) & (side.shop == "b")]
        assert row.amount_mean_for_b == pytest.approx(past.amount.mean(), 0, 1e-5, nan_ok=True)


@pytest.mark.parametrize("as_time", [days, lambda numbers: np.array(numbers, float)])
def test_what_a_side_row_looks_up_is_unknown_before_its_own_date(fit, as_time):
    rows = pd.DataFrame({"user": [1.0, 2.0, 3.0], "date": as_time([10, 10, 10])})
    orders = pd.DataFrame({"user": [1, 2, 3, 3], "order": range(4), "date": as_time([1, 2, 3, 4])})
    reviews = pd.DataFrame({"order": [0, 1], "date": as_time([9, 11]), "stars": [5, 1]})
    step = join(
        lookups=[{"path": "reviews.csv", "by": "order", "columns": "stars"}],
        where="order < 3",
        aggregates={"stars": ["max", "missing", "count"]},
    )

    made = fit(step, rows, side=orders, reviews=reviews).filter(regex="stars|rows")

    assert made.stars_max[0] == 5 and made.side_rows.tolist() == [1, 1, 1]
    assert made.loc[1].equals(made.loc[2])
