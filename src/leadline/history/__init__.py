"""The history of attempts, kept in git."""
