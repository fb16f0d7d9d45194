"""Find wrong columns, arguments and sample files before anything trains."""

from leadline import pipeline

if __name__ == "__main__":
    pipeline.check()
