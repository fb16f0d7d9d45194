import numpy as np
import pandas as pd
import pytest

from leadline.config.validation import Validation
from leadline.features.recipe import Pool
from leadline.features.registry import build_step
from leadline.metrics.target import Target
from leadline.validation.folds import Folds
from leadline.validation.timeline import Timeline


@pytest.fixture
def fit(tmp_path, monkeypatch):
    """Fit a step beside the given side tables. Rows past the labels are test's."""
    monkeypatch.chdir(tmp_path)

    def fit(spec, rows, labels=None, in_time=None, **tables):
        for name, table in tables.items():
            table.to_csv(f"{name}.csv", index=False)
        labels = np.zeros(len(rows)) if labels is None else np.array(labels, float)
        validation = in_time and Validation(scheme="time", **in_time)
        pool = Pool(
            rows,
            pd.DataFrame({"y": labels}),
            [Target("y", "binary", ["0", "1"])],
            Folds(np.zeros((1, len(labels)), int)),
            timeline=validation and Timeline.of(validation, rows, len(labels)),
        )
        return pool.fit(build_step(spec), rows, None)

    return fit
