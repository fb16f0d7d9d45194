"""Write the report, and show the result."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.report()
