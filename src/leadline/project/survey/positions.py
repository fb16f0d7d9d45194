"""Which of train's columns a test file with no header lacks."""

import numpy as np
import pyarrow.compute as pc

from leadline.data.reading import numbers
from leadline.data.reading.cells import Cells, Column, as_text, probe

# The target usually comes last. Another place must fit test's columns this much better.
MIN_GAIN = 0.3


def find_absent(train: Cells, test: Cells) -> list[str]:
    """The run of train's columns without which the others look most like test's."""
    names, count = list(train.columns), len(train.columns) - len(test.columns)
    if count <= 0:
        return []
    ours, theirs = list(train.columns.values()), list(test.columns.values())
    before = np.cumsum([0, *map(distance, ours, theirs)])
    after = np.cumsum([0, *map(distance, ours[::-1], theirs[::-1])])[::-1]
    misfit = before + after
    start = int(misfit.argmin()) if misfit.min() < misfit[-1] - MIN_GAIN else len(theirs)
    return names[start : start + count]


def distance(ours: Column, theirs: Column) -> float:
    """From 0 for columns with like values to 1 for columns with nothing in common."""
    texts = [numbers.without_missing(as_text(probe(each))).drop_null() for each in (ours, theirs)]
    if not all(map(len, texts)):
        return 0.0
    first, second = map(numbers.cast, texts)
    if first is None or second is None:
        return 1 - pc.mean(pc.is_in(texts[1], texts[0])).as_py()
    both = np.concatenate([first, second])
    shares = [np.searchsorted(np.sort(each), both, "right") / len(each) for each in (first, second)]
    return float(np.abs(shares[0] - shares[1]).max())
