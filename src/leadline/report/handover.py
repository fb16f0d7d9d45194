"""What the explore and explain stages leave for the report stage."""

from dataclasses import asdict, dataclass, field

from leadline.core import layout
from leadline.core.files import read_json, write_json

# Each target gets its own figures, up to this many.
MAX_TARGETS = 3
# A column is worth a mention at the top if it has this share of the first one's weight.
MIN_OF_FIRST = 0.03


def targets_note(targets: int, limit: int = MAX_TARGETS) -> str:
    return f"The first {limit} of {targets} targets are shown." if targets > limit else ""


@dataclass
class Explored:
    topics: dict[str, list[tuple[str, str]]]  # By anchor, each section's title and HTML.
    describing: list[str]  # The raw columns that best describe a row.
    predictive: list[str]  # The columns that say clearly more than noise would.


@dataclass
class Importance:
    """The score's loss when some features are shuffled, and its error. The heaviest come first."""

    losses: dict[str, list[float]]  # By feature.
    features: int  # Including those that the budget left out.
    rows: int
    # By original column, where any feature was generated: the loss, and the features behind it.
    column_losses: dict[str, list[float]] = field(default_factory=dict)
    column_features: dict[str, list[str]] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)  # The model's offset and unit, never shuffled.

    @property
    def has_errors(self) -> bool:
        return any(error for _, error in self.losses.values())


@dataclass
class LearningCurve:
    """By size: its training rows, and each side's mean score and deviation over the folds."""

    rows: list[float]
    training: list[list[float]]
    validation: list[list[float]]
    folds: int
    all_folds: int | None  # The validation's, unless the curve had to make its own.


@dataclass
class Explained:
    model: str | None = None
    is_forecaster: bool = False
    importance: Importance | None = None
    curve: LearningCurve | None = None


def write_explored(explored: Explored) -> None:
    write_json(layout.EXPLORED, asdict(explored), indent=None)


def read_explored() -> Explored:
    return Explored(**read_json(layout.EXPLORED))


def write_explained(explained: Explained) -> None:
    write_json(layout.EXPLAINED, asdict(explained), indent=None)


def read_explained() -> Explained:
    stored = read_json(layout.EXPLAINED)
    importance, curve = stored.pop("importance"), stored.pop("curve")
    return Explained(
        **stored,
        importance=importance and Importance(**importance),
        curve=curve and LearningCurve(**curve),
    )
