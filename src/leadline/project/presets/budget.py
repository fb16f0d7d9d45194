"""How much work a preset can afford on a table."""

from dataclasses import dataclass

from leadline.config.built_in_metrics import Loss
from leadline.config.metric import MetricSetting, metric_of
from leadline.core.names import as_list
from leadline.project.survey.result import Survey

TINY, SMALL, LARGE, HUGE, VAST = 400, 1_500, 10_000, 200_000, 2_000_000  # Rows.
MANY_CLASSES = 20
FEW_COLUMNS, WIDE = 3, 400
COLUMNS_PER_TEXT = 32
COLUMNS_PER_HIGH_CARDINALITY = 8


@dataclass
class Budget:
    found: Survey
    metric: MetricSetting
    preset: str

    @property
    def loss(self) -> Loss:
        return metric_of(self.metric).loss

    @property
    def is_best(self) -> bool:
        return self.preset == "best"

    @property
    def is_fast(self) -> bool:
        return self.preset == "fast"

    @property
    def rows(self) -> int:
        return self.found.train_rows

    @property
    def columns(self) -> int:
        kinds = list(self.found.columns.values())
        return len(kinds) + COLUMNS_PER_TEXT * (kinds.count("text") + len(self.found.lists))

    @property
    def bags(self) -> list[str]:
        return list(self.found.side_tables.bags)

    @property
    def prose(self) -> list[str]:
        kinds = self.found.columns
        return [name for name in kinds if kinds[name] == "text" and name not in self.bags]

    @property
    def is_mostly_text(self) -> bool:
        """Whether models of the other columns have so little to add that a few are enough."""
        others = set(self.found.columns) - {*self.prose, *as_list(self.found.data.id)}
        return len(self.prose) == 1 and len(others) <= FEW_COLUMNS and not self.is_best

    @property
    def outputs(self) -> int:
        classes = self.found.class_count
        return classes if self.found.data.task == "multiclass" and classes > 2 else 1

    @property
    def high_cardinality_columns(self) -> int:
        levels = self.found.levels
        return sum(levels[name] > 100 for name in levels if name != self.found.data.id)

    @property
    def round_cost(self) -> int:
        """The cells that a round of boosting reads."""
        columns = self.columns + COLUMNS_PER_HIGH_CARDINALITY * self.high_cardinality_columns
        return self.rows * columns * self.outputs

    @property
    def is_cheap(self) -> bool:
        """Whether patience and more seeds cost next to nothing."""
        return self.rows < SMALL and self.round_cost < 60_000

    @property
    def in_time(self) -> bool:
        return self.found.validation["scheme"] == "time"

    @property
    def affords_boosters(self) -> bool:
        """They grow a tree for each class in each round."""
        return self.outputs <= MANY_CLASSES

    @property
    def affords_non_tree_models(self) -> bool:
        """They hold a dense basis for every row."""
        return self.rows < HUGE and self.rows * self.columns < 20_000_000

    @property
    def boosts_from_splines(self) -> bool:
        # In time, a line would extrapolate the past's trend without limit.
        return self.affords_non_tree_models and not self.in_time

    @property
    def generates(self) -> bool:
        max_rows = {"fast": 50_000, "default": HUGE, "best": 5 * HUGE}[self.preset]
        # `generate` has not been shown to help under validation in time.
        suits = self.affords_boosters and not self.in_time and not self.is_mostly_text
        return suits and TINY <= self.rows < max_rows

    @property
    def richest_recipe(self) -> str:
        # The fast preset has one recipe, which does the generating.
        return "generated" if self.generates and not self.is_fast else "base"

    @property
    def learning_rate_factor(self) -> float:
        """Larger steps where rounds are costly."""
        by_preset = {"fast": 1.5, "default": 1.0, "best": 0.6}[self.preset]
        return by_preset * (
            2 if self.round_cost > 1_000_000 else 1.5 if self.round_cost > 300_000 else 1
        )

    def by_rows(self, small: float, medium: float, large: float) -> float:
        return small if self.rows < SMALL else medium if self.rows < LARGE else large

    def stopping(self, patience: float) -> dict[str, float]:
        return {"patience": patience, "share": self.by_rows(0.15, 0.1, 0.1)}
