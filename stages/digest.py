"""Describe the tables, look for what could mislead, and make the folds."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.digest()
