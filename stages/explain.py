"""Find the submitted model's permutation importance and learning curve, for the report."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.explain()
