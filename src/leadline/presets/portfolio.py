"""Which models a preset trains. benchmarks/quality.py measures these choices."""

from typing import Any

from leadline.survey.result import Survey

Settings = dict[str, Any]


def choose_folds(found: Survey, preset: str) -> int:
    return 6


def choose_models(found: Survey, metric: str, preset: str) -> dict[str, Settings]:
    return {
        "lightgbm": {
            "kind": "lightgbm",
            "recipe": "base",
            "params": {"n_estimators": 2000},
            "early_stopping": True,
        },
        "splines": {"kind": "splines", "recipe": "base"},
    }
