"""The `data` section: the competition's files and what their columns are."""

from typing import Literal

from pydantic import Field

from leadline.config.section import Section
from leadline.core.names import Names, as_list

TaskName = Literal["binary", "multiclass", "ordinal", "regression"]
ColumnType = Literal["number", "category", "date", "text"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first", "year_first"]


class Data(Section):
    train: str
    test: str
    sample: str | None = None
    labels: str | None = None
    id: Names = Field(default_factory=list)
    target: Names
    task: TaskName
    classes: list[str] | None = None
    weight: str | None = None
    columns: dict[str, ColumnType] = Field(default_factory=dict)
    # These settle only what the files leave open, such as 1,234 and 01/02/2024.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None

    @property
    def files(self) -> dict[str, list[str]]:
        """The paths that each key names."""
        roles = ("train", "test", "sample", "labels")
        return {f"data.{role}": as_list(getattr(self, role)) for role in roles}
