"""What evaluate writes for submit, the report and `leadline predict`."""

from dataclasses import asdict, dataclass, field
from typing import Literal

import numpy as np

from leadline.core import layout
from leadline.core.files import atomic, read_json, write_json
from leadline.ensemble.ensemble import Ensemble, Mix
from leadline.metrics.scorer import Rule


@dataclass
class CvResult:
    name: str
    kind: Literal["model", "kept", "blend"]
    score: float
    error: float  # The score's standard error.
    fold_scores: list[float]
    influences: list[float]  # Of each block of rows: see `uncertainty`.
    # The score of a search's best candidate on the folds that chose it, which is optimistic.
    best_candidate: float | None = None


@dataclass
class Evaluation:
    metric: str
    higher_is_better: bool
    ranking: list[CvResult]  # Best first.
    cv_score: CvResult  # The submission's. It allows for the choice among the candidates.
    ensemble: Ensemble
    is_named: bool = False  # Whether params.yaml chose the submitted candidate.
    # Under a threshold metric, the smooth loss of each candidate that was tied for best.
    tied: dict[str, float] = field(default_factory=dict)


def write_evaluation(evaluation: Evaluation, answers: list[np.ndarray]) -> None:
    write_json(layout.EVALUATION / "evaluation.json", asdict(evaluation), indent=None)
    for index, answer in enumerate(answers):
        with atomic(layout.EVALUATION / f"answers_{index}.npy") as path, path.open("wb") as file:
            np.save(file, answer)


def read_evaluation() -> Evaluation:
    stored = read_json(layout.EVALUATION / "evaluation.json")
    ensemble = stored["ensemble"]
    return Evaluation(
        stored["metric"],
        stored["higher_is_better"],
        [CvResult(**result) for result in stored["ranking"]],
        CvResult(**stored["cv_score"]),
        Ensemble(
            ensemble["name"],
            [Mix(**m) for m in ensemble["mixes"]],
            [Rule(**r) for r in ensemble["rules"]],
        ),
        stored["is_named"],
        stored["tied"],
    )


def read_oof_answers(target: int) -> np.ndarray:
    """The submitted candidate's cross-fitted answers, in the order of `Folds.oof_rows`."""
    return np.load(layout.EVALUATION / f"answers_{target}.npy")
