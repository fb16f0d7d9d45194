"""The `data` section: the competition's files and what their columns are."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from leadline.config.section import Section, Share
from leadline.core.names import Names, as_list

TaskName = Literal["binary", "multiclass", "ordinal", "regression"]
ColumnType = Literal["number", "category", "date", "text"]
# A mixed column is read as two: its numbers, and a category of its other cells.
StatedType = Literal[ColumnType, "mixed"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first", "year_first"]
FileRole = Literal["train", "test", "sample", "labels"]


class Data(Section):
    train: Annotated[Names, Field(min_length=1)]  # Several files are stacked.
    # Without it, test is the rows of train that `test_flag` marks, or else that have no target.
    test: Names | None = None
    test_flag: Annotated[dict[str, str | bool], Field(max_length=1)] = Field(default_factory=dict)
    sample: str | None = None
    labels: Names | None = None
    no_header: list[FileRole] = Field(default_factory=list)
    encoding: str | None = None
    id: Names = Field(default_factory=list)
    target: Names
    task: TaskName
    classes: list[str] | None = None
    one_hot: bool = False
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    quantiles: list[Share] = Field(default_factory=list)
    weight: str | None = None  # A column or a formula.
    columns: dict[str, StatedType] = Field(default_factory=dict)
    # These settle only what the files leave open, such as 1,234 and 01/02/2024.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None

    @field_validator("encoding")
    @classmethod
    def check_encoding(cls, name: str | None) -> str | None:
        try:
            "text".encode(name or "utf-8")
        except LookupError as error:
            raise ValueError(
                f"there is no encoding '{name}'. Name one such as cp1252, cp1251, gbk or shift_jis."
            ) from error
        return name

    @model_validator(mode="after")
    def check_keys(self) -> Self:
        if self.test and self.test_flag:
            raise ValueError("data.test_flag splits one file. Remove it, or remove data.test.")
        is_used = {
            "one_hot": self.task != "regression" and len(as_list(self.target)) > 1,
            "label_separator": self.task == "binary" and len(as_list(self.target)) == 1,
            "quantiles": self.task == "regression",
        }
        for key, applies in is_used.items():
            if getattr(self, key) and not applies:
                raise ValueError(f"data.{key} does not apply to this target and task. Remove it.")
        if len(set(self.quantiles)) < len(self.quantiles):
            raise ValueError("data.quantiles holds a value twice. Remove one.")
        return self

    @property
    def files(self) -> dict[str, list[str]]:
        """The paths that each key names."""
        roles = ("train", "test", "sample", "labels")
        return {f"data.{role}": as_list(getattr(self, role)) for role in roles}
