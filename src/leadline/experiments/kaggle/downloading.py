"""Fetching a competition's files."""

import glob
import hashlib
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from leadline.config.metric import metric_of
from leadline.core.errors import UserError
from leadline.experiments.kaggle.client import TIMEOUT, Competition, connect, parse_slug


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
    with connect(slug) as competition:
        about = competition.about()
        partial = fetch(competition, target, "DownloadDataFiles", competition_name=slug)
    if not zipfile.is_zipfile(partial):
        partial.unlink()
        raise UserError("What Kaggle sent is not a whole zip file. Try again.")
    partial.replace(target)
    metric = competition.cleaned(about.evaluation_metric or "")
    return Downloaded(
        slug, target, metric, own_metric_name(metric), about.is_kernels_submissions_only
    )


def fetch(competition: Competition, target: Path, call: str, **fields: Any) -> Path:
    """Download into a hidden file beside `target`. A later try goes on where this one stops."""

    def try_once() -> Path:
        with ExitStack() as responses:
            response = responses.enter_context(competition.send(call, fields))
            # The name says which version the bytes are of, so that two are never joined.
            version = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
            mark = hashlib.sha256(version.encode()).hexdigest()[:16]
            partial = target.with_name(f".{target.name}.{mark}.partial")
            partials = set(target.parent.glob(f".{glob.escape(target.name)}.*.partial"))
            for other in partials - {partial}:
                other.unlink()
            if version and partial.exists() and response.request.method == "GET":
                # The address is signed, and gets no credentials.
                headers = {"Range": f"bytes={partial.stat().st_size}-", "If-Range": version}
                rest = requests.get(response.url, headers=headers, stream=True, timeout=TIMEOUT)
                if responses.enter_context(rest).status_code == 206:
                    response = rest
            with partial.open("ab" if response.status_code == 206 else "wb") as file:
                file.writelines(response.iter_content(1 << 16))
        return partial

    target.parent.mkdir(parents=True, exist_ok=True)
    return competition.patiently(try_once)


def own_metric_name(kaggles: str) -> str | None:
    try:
        return metric_of(kaggles).name
    except ValueError:
        return None
