"""Chronos-Bolt (Ansari and others, 2024), a pretrained forecaster, from its makers' package."""

import math
import warnings
from functools import cache
from typing import Any, ClassVar

import numpy as np

from leadline.core.errors import UserError
from leadline.core.imports import import_extra
from leadline.models.kinds.forecasters import Forecaster
from leadline.models.learner import Cost

SERIES_AT_ONCE = 64


@cache
def load_pipeline(model: str) -> Any:
    import_extra("chronos", "pretrained", "The model kind 'chronos'")
    from chronos import BaseChronosPipeline

    try:
        return BaseChronosPipeline.from_pretrained(model, device_map="cpu")
    except (OSError, ValueError) as error:
        raise UserError(
            f"the Chronos model '{model}' cannot be loaded: {str(error).splitlines()[0]} Check "
            "its name and the connection, or give a folder that holds it as params.model."
        ) from error


class Chronos(Forecaster):
    """It learns nothing here. `model` is a name on Hugging Face, or a folder."""

    extra_objectives = ("quantile",)
    defaults: ClassVar[dict[str, Any]] = Forecaster.defaults | {
        "model": "amazon/chronos-bolt-small",
        "context": 1024,
    }

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(math.inf, math.inf)

    def forecast_all(self, pasts: list[np.ndarray], steps: int) -> list[np.ndarray]:
        pipeline = load_pipeline(self.params["model"])
        import torch

        torch.set_num_threads(1)
        # The mean of the deciles stands in for the mean.
        levels = np.arange(1, 10) / 10
        if self.config.objective in ("absolute", "quantile"):
            levels = np.array([self.config.quantile])
        forecasts: dict[int, np.ndarray] = {}
        # Series of like length are batched together, since a batch is padded to its longest.
        order = np.argsort([len(past) for past in pasts], kind="stable")
        for batch in np.array_split(order, -(-len(order) // SERIES_AT_ONCE)):
            inputs = [torch.tensor(pasts[index], dtype=torch.float32) for index in batch]
            with warnings.catch_warnings(action="ignore"):  # Of horizons past its 64 steps.
                quantiles, _ = pipeline.predict_quantiles(inputs, int(steps), levels.tolist())
            forecasts.update(zip(batch, quantiles.double().mean(dim=-1).numpy(), strict=True))
        return [forecasts[index] for index in range(len(pasts))]
