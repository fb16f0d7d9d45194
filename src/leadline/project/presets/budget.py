"""How much work a preset can afford on a table."""

from dataclasses import dataclass

from leadline.project.survey.result import Survey

TINY, SMALL, LARGE, HUGE, VAST = 400, 1_500, 10_000, 200_000, 2_000_000  # Rows.
MANY_CLASSES = 20
WIDE = 400
COLUMNS_OF_A_TEXT = 32
COLUMNS_OF_A_VARIED_CATEGORY = 8


@dataclass
class Budget:
    found: Survey
    metric: str
    preset: str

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
        return len(kinds) + COLUMNS_OF_A_TEXT * kinds.count("text")

    @property
    def outputs(self) -> int:
        classes = self.found.class_count
        return classes if self.found.data.task == "multiclass" and classes > 2 else 1

    @property
    def varied_categories(self) -> int:
        levels = self.found.levels
        return sum(levels[name] > 100 for name in levels if name != self.found.data.id)

    @property
    def work(self) -> int:
        """What a round of boosting costs."""
        columns = self.columns + COLUMNS_OF_A_VARIED_CATEGORY * self.varied_categories
        return self.rows * columns * self.outputs

    @property
    def is_thorough(self) -> bool:
        """Whether patience and more seeds cost next to nothing."""
        return self.rows < SMALL and self.work < 60_000

    @property
    def in_time(self) -> bool:
        return self.found.validation["scheme"] == "time"

    @property
    def affords_boosters(self) -> bool:
        """They grow a tree for each class in each round."""
        return self.outputs <= MANY_CLASSES

    @property
    def affords_smooth_models(self) -> bool:
        """They hold a dense basis for every row."""
        return self.rows < HUGE and self.rows * self.columns < 20_000_000

    @property
    def boosts_from_splines(self) -> bool:
        # In time, a line would carry the past's trend on without end.
        return self.affords_smooth_models and not self.in_time

    @property
    def generates(self) -> bool:
        most_rows = {"fast": 50_000, "default": HUGE, "best": 5 * HUGE}[self.preset]
        # `generate` judges on shuffled rows, where a feature that merely tells the date shines.
        return self.affords_boosters and TINY <= self.rows < most_rows and not self.in_time

    @property
    def richest_recipe(self) -> str:
        # The fast preset has one recipe, which does the generating.
        return "generated" if self.generates and not self.is_fast else "base"

    @property
    def pace(self) -> float:
        """A factor on learning rates: large steps where rounds are dear."""
        by_preset = {"fast": 1.5, "default": 1.0, "best": 0.6}[self.preset]
        return by_preset * (2 if self.work > 1_000_000 else 1.5 if self.work > 300_000 else 1)

    def by_rows(self, small: float, medium: float, large: float) -> float:
        return small if self.rows < SMALL else medium if self.rows < LARGE else large

    def stopping(self, patience: float) -> dict[str, float]:
        return {"patience": patience, "share": self.by_rows(0.15, 0.1, 0.1)}
