"""Made-up panels."""

import numpy as np
import pandas as pd


def panel(series=12, periods=60, horizon=6, gap=0, frequency="MS", season=12, seed=0):
    """Train, and test with its labels. Series differ a thousandfold in size, trend and swing."""
    random, steps = np.random.default_rng(seed), np.arange(periods + gap + horizon)
    dates = pd.date_range("2015-01-01", periods=len(steps), freq=frequency)
    frames = []
    for number in range(series):
        swing = 1 + 0.3 * np.sin(2 * np.pi * (steps + number) / season)
        values = 10 ** (1 + number % 4) * (1 + 0.02 * steps) * swing
        noisy = (values * random.normal(1, 0.02, len(steps))).round(3)
        frames.append(pd.DataFrame({"shop": f"s{number}", "date": dates, "y": noisy}))
    rows = pd.concat(frames, ignore_index=True)
    return rows[rows.date < dates[periods]], rows[rows.date >= dates[periods + gap]]


def download(folder, train, test, targets=("y",)):
    folder.mkdir()
    test = test.drop(columns=list(targets))
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    return folder
