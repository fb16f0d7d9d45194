"""The report's part on the models, drawn from stored predictions. It runs no model."""
