"""Read the competition's files into typed parquet."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.ingest()
