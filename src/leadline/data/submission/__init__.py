"""From answers to a file in the form of the sample submission."""
