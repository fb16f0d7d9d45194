"""Write the submission as the sample shows it."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.submit()
