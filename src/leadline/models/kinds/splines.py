"""A regularised linear model on splines: a smooth curve for each column, added up."""

from typing import Any, ClassVar

import numpy as np

from leadline.config.models import Range
from leadline.models.encoding import Encoder
from leadline.models.learner import Encoded, Learner, Space, Stop
from leadline.models.linear_head import LinearHead
from leadline.models.preprocessing import PiecewiseLinear, RobustScaler

MAX_PIECES = 1500
# Under this, near-copies of a column get huge weights that cancel only on the training rows.
MIN_PENALTY = 1.0


class Splines(Learner):
    """`bend` is how freely a curve departs from a line, and `stiffness` scales the penalty."""

    dtype = np.float32
    bytes_per_cell = 128
    extra_objectives = ("poisson", "quantile")
    needs_standard_labels = True
    defaults: ClassVar[dict[str, Any]] = {"pieces": 12, "bend": 0.7, "stiffness": 1.0}
    space: ClassVar[Space] = {
        "pieces": Range(low=2, high=40, log=True),
        "bend": Range(low=0.1, high=3.0, log=True),
        "stiffness": Range(low=0.2, high=5.0, log=True),
    }

    def basis(self, x: np.ndarray) -> np.ndarray:
        return np.hstack([self.scaler(x), self.piecewise(x) * np.float32(self.params["bend"])])

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        pieces = min(self.params["pieces"], MAX_PIECES // max((~encoder.is_category).sum(), 1))
        self.scaler = RobustScaler.fit(rows.x)
        self.piecewise = PiecewiseLinear.fit(rows.x, max(pieces, 1))
        basis = rows._replace(x=self.basis(rows.x))
        self.head = LinearHead.fit(basis, self.config, self.params["stiffness"], MIN_PENALTY)

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        return self.head.predict(self.basis(x))
