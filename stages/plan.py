"""Check the shape of params.yaml, and write each stage's plan. Runs every time, so it is light."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.write_plans()
