"""Rank the models, blend them, choose the entry, and write the metrics."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.evaluate()
