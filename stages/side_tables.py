"""Read the side tables that steps name into typed parquet, once for all recipes."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.side_tables()
