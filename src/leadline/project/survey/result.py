"""What `leadline init` learns about a competition."""

from dataclasses import dataclass, field
from typing import Any

from leadline.config.data import ColumnType, Data
from leadline.config.metric import MetricSetting
from leadline.project.survey.panel import Panel
from leadline.project.survey.side_tables.result import SideTables


@dataclass
class Survey:
    data: Data  # Only the keys that are needed are set.
    metric: MetricSetting
    validation: dict[str, Any]  # Without folds and repeats.
    whole_numbers: bool
    train_rows: int
    test_rows: int
    class_count: int  # The largest over the targets, and 0 for regression.
    long_tailed: bool  # Whether every target is a positive value with a long upper tail.
    columns: dict[str, ColumnType]  # Those of both train and test, with ids.
    levels: dict[str, int]  # Train's distinct values in each category column.
    codes: dict[str, tuple[str, int]]  # Compound codes: their separator and number of parts.
    reasons: dict[str, str]  # Comments for params.yaml, by dotted key.
    panel: Panel | None = None  # Set where test lies in the future.
    lists: dict[str, str] = field(default_factory=dict)  # Columns of listed items: the separator.
    texts: dict[str, list[str]] = field(default_factory=dict)  # Some cells of each text column.
    side_tables: SideTables = field(default_factory=SideTables)
    target_count: int = 1
    pretrained: bool = False  # Whether the user allows models that must be downloaded.
    decisions: list[str] = field(default_factory=list)
