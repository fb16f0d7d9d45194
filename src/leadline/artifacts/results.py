"""What train writes beside a model's predictions."""

import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from leadline.core import layout
from leadline.core.files import read_json, write_json


@dataclass
class Result:
    fold_scores: list[float]
    # Each split's share in the test prediction.
    shares: dict[str, float]
    # The first fold's loss after each round, under "training" or "held out".
    curves: dict[str, list[float]]
    # The search's candidates on the outer folds, best first, each with its `params` and `score`.
    candidates: list[dict[str, Any]]
    loss_name: str | None = None  # The curves', where a library names it.
    best_round: int | None = None  # The round that early stopping chose on them.


def write_result(model: str, result: Result) -> None:
    write_json(layout.MODELS / model / "result.json", asdict(result), indent=None)


def read_result(model: str) -> Result:
    return Result(**read_json(layout.MODELS / model / "result.json"))


def fitted_path(model: str, split_name: str) -> Path:
    return layout.MODELS / model / "fitted" / f"{split_name}.pkl"


def read_fitted(model: str, split_name: str) -> Any:
    return pickle.loads(fitted_path(model, split_name).read_bytes())
