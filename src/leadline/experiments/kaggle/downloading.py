"""Fetching a competition's files."""

import zipfile
from pathlib import Path

from leadline.config.metric import metric_of
from leadline.core.errors import UserError
from leadline.core.files import atomic
from leadline.experiments.kaggle.client import Competition


def download(competition: Competition, target: Path) -> None:
    if target.exists():
        raise UserError(f"{target} exists already. Delete it, or name another file with -o.")
    with atomic(target) as partial:
        competition.download(partial, "DownloadDataFiles", competition_name=competition.slug)
        if not zipfile.is_zipfile(partial):
            raise UserError("What Kaggle sent is not a whole zip file. Try again.")


def own_metric_name(kaggles: str) -> str | None:
    try:
        return metric_of(kaggles).name
    except ValueError:
        return None
