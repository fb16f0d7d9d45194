"""A DVC workbench for tabular competitions."""
