"""Cross-validate one model and predict test."""

from leadline.core import stage
from leadline.models.training.cross_validation import train


def main(plan: stage.Plan, name: str) -> None:
    train(name, plan)
