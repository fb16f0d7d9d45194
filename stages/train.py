"""Cross-validate one model and predict test: python -m stages.train MODEL."""

from leadline.core import stage
from leadline.models.training.cross_validation import train


def main(plan: stage.Plan, name: str) -> None:
    train(name, plan)


if __name__ == "__main__":
    stage.run("train", main)
