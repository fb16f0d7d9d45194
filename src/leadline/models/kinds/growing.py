"""A scikit-learn forest's trees, grown straight on its compiled builder.

On a small fold a forest spends three quarters of its time cloning and validating each tree. This
gives the very same trees. It leans on private modules, so pyproject.toml caps scikit-learn.
"""

from typing import Any

import numpy as np
from sklearn.tree import _classes, _tree

COUNTS = {"n_estimators", "max_depth", "min_samples_split", "min_samples_leaf", "random_state"}
LARGEST_SEED = np.iinfo(np.int32).max


def is_plain(params: dict[str, Any]) -> bool:
    """Whether `grow` knows these arguments."""
    return all(
        name in ("max_features", "criterion", "bootstrap")
        or (name in COUNTS and isinstance(value, int) and value >= (name != "random_state"))
        for name, value in params.items()
    )


def grow(forest: Any, x: np.ndarray, y: np.ndarray, classes: int) -> list[Any]:
    seeds = np.random.RandomState(forest.random_state).randint(
        LARGEST_SEED, size=forest.n_estimators
    )
    # The forest grows the first itself, and so checks and resolves its arguments.
    [first] = forest.set_params(n_estimators=1).fit(x, y).estimators_
    (rows, columns), sizes = x.shape, np.array([classes or 1], dtype=np.intp)
    criteria = _classes.CRITERIA_CLF if classes else _classes.CRITERIA_REG
    criterion = criteria[first.criterion](1, sizes if classes else rows)
    labels, leaf = y.astype(np.float64).reshape(-1, 1), first.min_samples_leaf
    limits = max(first.min_samples_split, 2 * leaf), leaf, 0.0, first.max_depth or LARGEST_SEED, 0.0
    trees, random = [first.tree_], np.random.RandomState()
    for seed in seeds[1:]:
        random.seed(seed)
        drawn = None
        if forest.bootstrap:
            drawn = np.bincount(random.randint(0, rows, rows), minlength=rows).astype(np.float64)
            random.seed(seed)
        splitting = criterion, first.max_features_, leaf, 0.0, random, None
        splitter = _classes.DENSE_SPLITTERS[first.splitter](*splitting)
        trees.append(_tree.Tree(columns, sizes, 1))
        _tree.DepthFirstTreeBuilder(splitter, *limits).build(trees[-1], x, labels, drawn, None)
    return trees
