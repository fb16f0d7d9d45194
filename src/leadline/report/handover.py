"""What the explore and explain stages leave for the report stage."""

from dataclasses import asdict, dataclass

from leadline.core import layout
from leadline.core.files import read_json, write_json

# Each target gets its own figures, up to this many.
MAX_TARGETS = 3
# A column is worth a mention at the top if it has this share of the first one's weight.
MIN_OF_FIRST = 0.03


def targets_note(targets: int) -> str:
    note = f"The first {MAX_TARGETS} of {targets} targets are shown."
    return note if targets > MAX_TARGETS else ""


@dataclass
class Explored:
    html: str
    strongest: list[str]  # Raw columns, the most predictive first.
    predictive: list[str]  # The columns that say clearly more than noise would.


@dataclass
class Importance:
    """By feature, the heaviest first: the score's loss when it is shuffled, and its error."""

    losses: dict[str, list[float]]
    features: int  # Including those that the budget left out.
    rows: int


@dataclass
class LearningCurve:
    """By size: its training rows, and each side's mean score and deviation over the folds."""

    rows: list[float]
    training: list[list[float]]
    validation: list[list[float]]
    folds: int
    all_folds: int


@dataclass
class Explained:
    model: str | None = None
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
    return Explained(
        stored["model"],
        stored["importance"] and Importance(**stored["importance"]),
        stored["curve"] and LearningCurve(**stored["curve"]),
    )
