"""The analyses that run a model again: permutation importance and the learning curve."""
