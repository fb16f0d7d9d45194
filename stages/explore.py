"""Draw the report's part on the data."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.explore()
