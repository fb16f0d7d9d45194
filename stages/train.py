"""Cross-validate one model and predict test: python -m stages.train MODEL."""

import sys

from leadline import pipeline

if __name__ == "__main__":
    pipeline.train(model=sys.argv[1])
