"""The report's part on the data, which depends on no model."""
