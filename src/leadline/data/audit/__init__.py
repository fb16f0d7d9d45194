"""Checks of the data that a careful competitor makes before trusting a score."""
