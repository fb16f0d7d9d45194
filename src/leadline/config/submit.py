"""The `submit` and `blend` sections: from the models' predictions to one answer."""

from typing import Literal, Self

from pydantic import model_validator

from leadline.config.section import Count, Section


class Submit(Section):
    model: str = "auto"
    tune_thresholds: bool | None = None
    whole_numbers: bool = False


class Blend(Section):
    method: Literal["greedy", "mean", "rank", "stack"] = "greedy"
    members: list[str] | None = None
    without: list[str] = []
    rounds: Count = 40
    calibrate: bool = False
    by_series: bool = False

    @model_validator(mode="after")
    def check_keys(self) -> Self:
        if self.method in ("mean", "stack"):
            keys = ["method", "members", "without", "calibrate", "by_series"]
            self.refuse_idle_keys(keys, f"in a {self.method} blend")
        return self
