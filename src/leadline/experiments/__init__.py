"""The history of attempts in git, saved predictions, and Kaggle."""

from leadline.core.errors import UserError


class OnlyKeptChanged(UserError):
    """The results are out of date, but a run would train nothing."""
