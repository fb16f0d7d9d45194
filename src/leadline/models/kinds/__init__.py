"""A module for each library or family, imported only when a model uses it."""
