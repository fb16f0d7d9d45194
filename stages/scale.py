"""Measure a recipe's scaling for each fold: python -m stages.scale RECIPE."""

import sys

from leadline import pipeline

if __name__ == "__main__":
    pipeline.scale(recipe=sys.argv[1])
