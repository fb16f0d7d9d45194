"""The `validation` section: how train is split for cross-validation."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from leadline.config.section import Count, Section, Seed, Share
from leadline.core.names import Names

KEYS_BY_SCHEME = {
    "stratified": ["folds", "repeats", "shuffle", "seed"],
    "plain": ["folds", "repeats", "shuffle", "seed"],
    "holdout": ["share", "repeats", "seed"],
    "group": ["column", "pattern", "folds", "repeats", "seed"],
    "stratified_group": ["column", "pattern", "folds", "repeats", "seed"],
    "time": [
        *("column", "folds", "share", "within"),
        *("series", "frequency", "seasons", "gap", "horizon"),
    ],
    "column": ["column"],
}
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
MONTHS = {"month": 1, "quarter": 3, "year": 12}
FREQUENCY = re.compile(rf"(?:([1-9]\d*) )?({'|'.join(SECONDS | MONTHS)})s?")


class Validation(Section):
    scheme: Literal["stratified", "plain", "holdout", "group", "stratified_group", "time", "column"]
    folds: Annotated[int, Field(ge=1, le=1000, strict=True)] = 5
    repeats: Count = 1
    shuffle: bool = True
    seed: Seed = 0
    column: str | None = None
    pattern: str | None = None
    within: Names | None = None
    share: Share = 0.25
    series: Names | None = None
    # The length of a period. Without it, each distinct time is one.
    frequency: Annotated[float, Field(gt=0, strict=True)] | str | None = None
    seasons: list[Annotated[int, Field(ge=2, strict=True)]] = Field(default_factory=list)
    gap: Annotated[int, Field(ge=0, strict=True)] = 0
    horizon: Count | None = None

    @field_validator("frequency")
    @classmethod
    def check_frequency(cls, frequency: float | str | None) -> float | str | None:
        if isinstance(frequency, str) and not FREQUENCY.fullmatch(frequency):
            raise ValueError(
                f"'{frequency}' is no frequency. Write one such as 15 minutes, hour, day, week, "
                "month, quarter or year, or a number where times are numbers."
            )
        return frequency

    @model_validator(mode="after")
    def check_keys(self) -> Self:
        keys = KEYS_BY_SCHEME[self.scheme]
        self.refuse_idle_keys(["scheme", *keys], f"under the {self.scheme} scheme")
        if not self.shuffle:
            self.refuse_idle_keys(["scheme", "folds", "shuffle"], "without shuffling")
        if self.horizon:
            self.refuse_idle_keys({"scheme", *keys} - {"share"}, "beside a horizon")
        elif self.gap:
            raise ValueError("a gap needs a horizon. Add `horizon`, the periods that test covers.")
        if self.folds < 2 and self.scheme != "time":
            raise ValueError("folds is 1, which leaves nothing to train on. Use 2 or more.")
        if "column" in keys and self.column is None:
            raise ValueError(f"the {self.scheme} scheme splits by a column. Add `column: NAME`.")
        return self

    @property
    def ties_rows(self) -> bool:
        """Whether a row's values decide which folds may train on it."""
        return self.scheme in ("group", "stratified_group", "time")
