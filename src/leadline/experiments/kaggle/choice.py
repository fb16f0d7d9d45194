"""Which competition the workspace is for. It is given once, and kept in git."""

from pathlib import Path

from leadline.core.errors import UserError
from leadline.experiments.commits import Draft, writing_history
from leadline.experiments.kaggle.client import parse_slug

COMPETITION = Path("submissions/competition.txt")


def chosen_slug(given: str | None) -> str:
    if given is None and not COMPETITION.exists():
        raise UserError(
            "Name the competition once, with -c SLUG as in kaggle.com/competitions/SLUG. "
            f"It is then kept in {COMPETITION.as_posix()}."
        )
    return parse_slug(COMPETITION.read_text("utf-8") if given is None else given)


def remember(slug: str) -> None:
    """Call once Kaggle has accepted the name."""
    if not COMPETITION.exists() or COMPETITION.read_text("utf-8").strip() != slug:
        with writing_history():
            Draft.of(f"Submit to {slug}", {COMPETITION.as_posix(): f"{slug}\n"}).land()
