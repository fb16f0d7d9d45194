"""The whole of params.yaml, and the rules that span its sections."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from leadline.config.data import Data
from leadline.config.metric import MetricSetting, metric_of
from leadline.config.models import KINDS, ComputeSettings, Model, Training
from leadline.config.recipes import RecipeSpec, lineage
from leadline.config.report import Report
from leadline.config.section import Section
from leadline.config.submit import Blend, Submit
from leadline.config.validation import Validation
from leadline.core.errors import suggest

RESERVED_NAMES = ("auto", "blend")


def check_name(name: object) -> None:
    """Names become stages, files and command arguments, so they are kept plain."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name)):
        raise ValueError(
            f"'{name}' cannot be a name. Start with a letter, and use up to 64 letters, digits, "
            "'_' and '-'."
        )
    if name in RESERVED_NAMES:
        raise ValueError(f"'{name}' has a meaning in submit.model. Choose another name.")


class Params(Section):
    data: Data
    metric: MetricSetting
    validation: Validation
    recipes: Annotated[dict[str, RecipeSpec], Field(min_length=1)]
    training: Training = Field(default_factory=Training)
    models: Annotated[dict[str, Model], Field(min_length=1)]
    blend: Blend = Field(default_factory=Blend)
    submit: Submit
    report: Report = Field(default_factory=Report)
    compute: ComputeSettings = Field(default_factory=ComputeSettings)

    @field_validator("recipes", "models", mode="before")
    @classmethod
    def check_names(cls, named: Any) -> Any:
        seen: dict[str, str] = {}
        for name in named if isinstance(named, dict) else ():
            check_name(name)
            if seen.setdefault(name.lower(), name) != name:
                raise ValueError(
                    f"'{name}' and '{seen[name.lower()]}' would share files on macOS and Windows. "
                    "Rename one."
                )
        return named

    @field_validator("models")
    @classmethod
    def move_to_device(cls, models: dict[str, Model], info: ValidationInfo) -> dict[str, Model]:
        if info.data.get("training", Training()).device == "cpu":
            return models
        if not any(each.traits.runs_on_cuda for model in models.values() for each in model.walk()):
            able = ", ".join(name for name, kind in KINDS.items() if kind.runs_on_cuda)
            raise ValueError(
                f"training.device is cuda, but no model is of a kind that can use it: {able}. "
                "Add one, or remove the setting."
            )
        return {name: model.on_cuda() for name, model in models.items()}

    @field_validator("metric")
    @classmethod
    def check_metric(cls, metric: MetricSetting) -> MetricSetting:
        metric_of(metric)
        return metric

    @model_validator(mode="after")
    def check_recipes(self) -> Self:
        for name in self.recipes:
            lineage(name, self.recipes)
        for name, model in self.models.items():
            if model.recipe not in self.recipes:
                raise ValueError(
                    f"models.{name}.recipe is '{model.recipe}', which is no recipe. "
                    + suggest(model.recipe, self.recipes)
                )
        return self

    @model_validator(mode="after")
    def check_task(self) -> Self:
        task, metric = self.data.task, metric_of(self.metric)
        if task not in metric.tasks:
            raise ValueError(
                f"the metric {metric.name} scores {' or '.join(metric.tasks)} tasks, but data.task "
                f"is {task}. Change one of them."
            )
        if metric.needs_weights and not self.data.weight:
            raise ValueError(
                f"the metric {metric.name} weighs the rows. Set data.weight (`init --weight`) to a "
                "column, or to a formula such as `1 + 4 * IsHoliday`."
            )
        if metric.reads_series and self.validation.scheme != "time":
            raise ValueError(
                f"the metric {metric.name} divides by each series' past steps, so it needs "
                "`validation: {scheme: time, column: NAME}`. Set that, or choose mae or rmse."
            )
        if metric.by and metric.formula_for_queries and not self.validation.column:
            raise ValueError(
                f"the metric {metric.name} ranks the rows of each {metric.by}, but these folds "
                f"would part them. Set `validation: {{scheme: group, column: {metric.by}}}`."
            )
        classifies = task in ("binary", "multiclass")
        idle = {
            "data.classes": self.data.classes and task == "regression",
            "submit.whole_numbers": self.submit.whole_numbers and task != "regression",
            "submit.tune_thresholds": self.submit.tune_thresholds and metric.takes != "label",
            "blend.calibrate": self.blend.calibrate and not classifies,
            "blend.by_series": self.blend.by_series and (classifies or not self.validation.series),
            "blend.method: rank": self.blend.method == "rank"
            and not (metric.reads_order_only and classifies),
        }
        for name, model in self.models.items():
            idle[f"models.{name}.pseudo_labels"] = bool(model.pseudo_labels) and not classifies
            idle[f"models.{name}.log_target"] = model.log_target and (
                task != "regression" or metric.loss.scale is not None
            )
        if setting := next((setting for setting, is_idle in idle.items() if is_idle), None):
            raise ValueError(f"{setting} does not apply to this task and metric. Remove it.")
        return self

    def planned_metric(self) -> str | dict[str, Any]:
        """What a stage's plan holds of the metric, and `read_task` reads."""
        given = self.metric if isinstance(self.metric, str) else self.metric.given()
        if not metric_of(self.metric).reads_series:
            return given
        return {"use": metric_of(self.metric).name, "validation": self.validation.given()}
