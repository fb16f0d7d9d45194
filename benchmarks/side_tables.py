"""Time a join of many dated rows, and featuretools on the same aggregates.

    python benchmarks/side_tables.py make FOLDER [--rows 300000] [--side-rows 20000000] [--dates 30]
    python benchmarks/side_tables.py leadline FOLDER [--automatic]
    python benchmarks/side_tables.py featuretools FOLDER

Both read the CSV files, and sum up each customer's payments from before the customer's date. The
last needs an environment with featuretools, and not leadline. FOLDER also suits `leadline init`.
"""

import argparse
import resource
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

NUMBERS, CATEGORIES = ["amount", "fee", "balance"], ["channel", "shop"]
STATISTICS = ["mean", "min", "max", "sum", "std"]
START = np.datetime64("2023-01-01", "s")
DAY = 86_400


def make(folder: Path, rows: int, side_rows: int, dates: int) -> None:
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(0)
    customers, wealth = random.integers(rows, size=side_rows), random.normal(size=rows)
    payments = {
        "customer_id": customers,
        # Never at midnight, where the two tools would differ on what is before a date.
        "paid": START + (2 * random.integers(365 * DAY // 2, size=side_rows) + 1),
        "amount": random.lognormal(3 + 0.3 * wealth[customers]).round(2),
        "fee": random.integers(20, size=side_rows),
        "balance": random.normal(0, 900, side_rows).round(2),
        "channel": pa.array(["web", "app", "till", "post"]).take(
            random.integers(4, size=side_rows)
        ),
        "shop": pa.array([f"s{n}" for n in range(2000)]).take(
            random.integers(2000, size=side_rows)
        ),
    }
    main = pd.DataFrame(
        {
            "customer_id": range(rows),
            "date": START + (365 - random.integers(dates, size=rows)) * DAY,
            "left": (wealth + random.normal(size=rows) > 1).astype(int),
        }
    ).sample(frac=1, random_state=0)
    folder.mkdir(parents=True, exist_ok=True)
    csv.write_csv(pa.table(payments), folder / "payments.csv")
    main[: rows * 4 // 5].to_csv(folder / "train.csv", index=False)
    main[rows * 4 // 5 :].drop(columns="left").to_csv(folder / "test.csv", index=False)


def read_main(folder: Path) -> pd.DataFrame:
    parts = [
        pd.read_csv(folder / f"{name}.csv", parse_dates=["date"]) for name in ("train", "test")
    ]
    return pd.concat(parts, ignore_index=True)[["customer_id", "date"]]


def with_leadline(folder: Path, automatic: bool) -> tuple[pd.DataFrame, str]:
    from leadline.features.steps.join import Join

    rows = read_main(folder).astype({"customer_id": float})
    listed = dict.fromkeys(NUMBERS, STATISTICS) | {name: ["nunique"] for name in CATEGORIES}
    join = Join(str(folder / "payments.csv"), "customer_id", "auto" if automatic else listed)
    return join.fit(rows).transform(rows).drop(columns=list(rows)), "amount_mean"


def with_featuretools(folder: Path) -> tuple[pd.DataFrame, str]:
    import featuretools

    warnings.simplefilter("ignore")
    rows, tables = read_main(folder), featuretools.EntitySet()
    payments = pd.read_csv(folder / "payments.csv", parse_dates=["paid"], engine="pyarrow")
    tables.add_dataframe(rows[["customer_id"]], "customers", index="customer_id")
    types = dict.fromkeys(CATEGORIES, "Categorical") | dict.fromkeys(NUMBERS, "Double")
    tables.add_dataframe(
        payments, "payments", "id", make_index=True, time_index="paid", logical_types=types
    )
    tables.add_relationship("customers", "customer_id", "payments", "customer_id")
    features, _ = featuretools.dfs(
        entityset=tables,
        target_dataframe_name="customers",
        cutoff_time=rows.rename(columns={"date": "time"}),
        agg_primitives=[*STATISTICS, "count", "num_unique"],
        trans_primitives=[],
        max_depth=1,
    )
    return features, "MEAN(payments.amount)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["make", "leadline", "featuretools"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--side-rows", type=int, default=20_000_000)
    parser.add_argument("--dates", type=int, default=30, help="distinct dates in the main table")
    parser.add_argument("--automatic", action="store_true", help="use `aggregates: auto`")
    given, started = parser.parse_args(), time.perf_counter()
    if given.action == "make":
        make(given.folder, given.rows, given.side_rows, given.dates)
        return
    if given.action == "leadline":
        features, checked = with_leadline(given.folder, given.automatic)
    else:
        features, checked = with_featuretools(given.folder)
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(
        f"{features.shape[1]} features in {time.perf_counter() - started:.1f} s "
        f"({used.ru_utime + used.ru_stime:.1f} CPU s), {used.ru_maxrss / 2**20:.2f} GB. "
        f"Mean of {checked}: {features[checked].mean():.6f}"
    )


if __name__ == "__main__":
    main()
