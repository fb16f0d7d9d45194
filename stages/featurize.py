"""Fit a recipe and write its features: python -m stages.featurize RECIPE."""

import sys

from leadline import pipeline

if __name__ == "__main__":
    pipeline.featurize(recipe=sys.argv[1])
