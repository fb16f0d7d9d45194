"""Which rows train and which are scored: folds, groups and time."""
