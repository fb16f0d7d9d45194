"""The shape of params.yaml, and reading it."""
