"""What the tables say about themselves, and the folds."""
