"""What `leadline init` decides about a download's other tables."""

from dataclasses import dataclass, field

from leadline.config.data import ColumnType
from leadline.config.recipes import StepSpec


@dataclass
class SideTables:
    # Each step comes with its comment.
    steps: list[tuple[StepSpec, str]] = field(default_factory=list)
    label_steps: list[tuple[StepSpec, str]] = field(default_factory=list)
    # What the steps add, as in Survey.
    columns: dict[str, ColumnType] = field(default_factory=dict)
    levels: dict[str, int] = field(default_factory=dict)
    bags: list[str] = field(default_factory=list)
    aggregates: dict[str, list[str]] = field(default_factory=dict)  # Numbers, by their prefix.
    decisions: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
