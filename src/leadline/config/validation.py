"""The `validation` section: how train is split to estimate a score."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from leadline.config.section import Count, Section, Seed, Share

KEYS_BY_SCHEME = {
    "stratified": ["folds", "repeats", "shuffle", "seed"],
    "plain": ["folds", "repeats", "shuffle", "seed"],
    "holdout": ["share", "repeats", "seed"],
    "group": ["column", "pattern", "folds", "repeats", "seed"],
    "stratified_group": ["column", "pattern", "folds", "repeats", "seed"],
    "time": ["column", "folds", "share", "within"],
    "column": ["column"],
}


class Validation(Section):
    scheme: Literal["stratified", "plain", "holdout", "group", "stratified_group", "time", "column"]
    folds: Annotated[int, Field(ge=2, le=1000, strict=True)] = 5
    repeats: Count = 1
    shuffle: bool = True
    seed: Seed = 0
    column: str | None = None
    pattern: str | None = None
    within: str | None = None
    share: Share = 0.25

    @model_validator(mode="after")
    def check_keys(self) -> Self:
        keys = KEYS_BY_SCHEME[self.scheme]
        self.refuse_idle_keys(["scheme", *keys], f"under the {self.scheme} scheme")
        if not self.shuffle:
            self.refuse_idle_keys(["scheme", "folds", "shuffle"], "without shuffling")
        if "column" in keys and self.column is None:
            raise ValueError(f"the {self.scheme} scheme splits by a column. Add `column: NAME`.")
        try:
            re.compile(f"({self.pattern})")
        except re.error as error:
            raise ValueError(f"'{self.pattern}' is no regular expression: {error.msg}.") from error
        return self

    @property
    def ties_rows(self) -> bool:
        """Whether a row's values decide which folds may train on it."""
        return self.scheme in ("group", "stratified_group", "time")
