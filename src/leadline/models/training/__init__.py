"""Cross-validating one model: its fits by fold, its search and its refit."""
