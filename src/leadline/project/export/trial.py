"""Some of test's rows and their prediction, by which an export proves that it works where it is."""

import numpy as np

from leadline.artifacts.parquet import read_frame
from leadline.core.errors import UserError
from leadline.pipeline.predict import predict_rows
from leadline.project.export.manifest import TRIAL_PREDICTION, TRIAL_ROWS

# A share of the predictions' spread. Sums in float32 differ by less from one library to the next.
TOLERANCE = 1e-3


def repeat_trial() -> None:
    expected, found = np.load(TRIAL_PREDICTION), predict_rows(read_frame(TRIAL_ROWS))
    if not np.allclose(found, expected, rtol=1e-6, atol=TOLERANCE * expected.std(axis=0).max()):
        raise UserError(f"predictions are off by up to {np.abs(found - expected).max():.3g}")
