"""Fetching a competition's files."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from leadline.config.metric import metric_of
from leadline.core.errors import UserError
from leadline.core.files import atomic
from leadline.experiments.kaggle.client import connect, parse_slug


@dataclass
class Downloaded:
    competition: str
    path: Path
    kaggle_metric: str
    metric: str | None  # leadline's name for it, if it has one.
    takes_only_notebooks: bool


def download(slug: str, target: Path | None) -> Downloaded:
    slug = parse_slug(slug)
    target = target or Path(f"{slug}.zip")
    if target.exists():
        raise UserError(f"{target} exists already. Use it, or name another file with -o.")
    with connect(slug) as competition, atomic(target) as partial:
        about = competition.about()
        competition.download(partial, "DownloadDataFiles", competition_name=slug)
        if not zipfile.is_zipfile(partial):
            raise UserError("What Kaggle sent is not a whole zip file. Try again.")
    metric = competition.cleaned(about.evaluation_metric or "")
    return Downloaded(
        slug, target, metric, own_metric_name(metric), about.is_kernels_submissions_only
    )


def own_metric_name(kaggles: str) -> str | None:
    try:
        return metric_of(kaggles).name
    except ValueError:
        return None
