"""Fetching a competition's files."""

import re
import zipfile
from pathlib import Path

from leadline.core.errors import UserError
from leadline.core.files import atomic
from leadline.experiments.kaggle.client import Competition

# Kaggle's names for metrics, in lower case and without spaces or signs.
METRICS = {
    "accuracy": "accuracy|accuracyscore|categorizationaccuracy",
    "balanced_accuracy": "balancedaccuracy(score)?",
    "auc": "auc|rocaucscore|areaunderreceiveroperatingcharacteristiccurve",
    "logloss": "(multiclass)?log(arithmic)?loss|multiclassloss",
    "mcc": "matthewscorr(elation)?coef(ficient)?",
    "qwk": "quadraticweightedkappa",
    "rmse": "rmse|rootmeansquarederror",
    "rmsle": "rmsle|rootmeansquaredlog(arithmic)?error",
    "mae": "mae|meanabsoluteerror",
    "mape": "mape|meanabsolutepercentageerror",
    "r2": "r2(score)?",
}


def download(competition: Competition, target: Path) -> None:
    if target.exists():
        raise UserError(f"{target} exists already. Delete it, or name another file with -o.")
    with atomic(target) as partial:
        competition.download(partial, "DownloadDataFiles", competition_name=competition.slug)
        if not zipfile.is_zipfile(partial):
            raise UserError("What Kaggle sent is not a whole zip file. Try again.")


def own_metric_name(kaggles: str) -> str | None:
    bare = re.sub(r"[^a-z0-9]", "", kaggles.lower())
    return next(
        (name for name, spellings in METRICS.items() if re.fullmatch(spellings, bare)), None
    )
