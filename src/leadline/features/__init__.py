"""Recipes: feature steps, and fitting them so that no label leaks."""
