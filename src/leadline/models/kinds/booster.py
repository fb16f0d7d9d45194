"""What XGBoost, LightGBM and CatBoost share."""

import numpy as np

from leadline.models.learner import Cost, Learner


class Booster(Learner):
    needs = "native"
    dtype = np.float32

    def cost(self, rows: int, columns: int) -> Cost:
        trees = self.size * self.config.width
        return Cost(trees * (80_000 + 20_000 * columns + 10 * rows * columns), trees * 40)
