"""What the sections of params.yaml have in common."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from leadline.core.errors import suggest

Count = Annotated[int, Field(ge=1, strict=True)]
Seed = Annotated[int, Field(ge=0, lt=2**30, strict=True)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    # Most stages use one section, so building the others' validators would be wasted.
    model_config = ConfigDict(
        frozen=True, defer_build=True, coerce_numbers_to_str=True, ser_json_inf_nan="constants"
    )

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(key, cls.model_fields)}")
        return given

    def refuse_idle_keys(self, used: Collection[str], reason: str) -> None:
        if idle := sorted(self.model_fields_set - set(used)):
            raise ValueError(f"'{idle[0]}' does nothing {reason}. Remove it.")

    def given(self) -> dict[str, Any]:
        """The keys that the user set, which is all that a plan needs to rebuild the section."""
        return self.model_dump(mode="json", exclude_unset=True)
