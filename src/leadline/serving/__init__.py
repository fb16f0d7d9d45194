"""Using a finished run: predicting new rows, and keeping predictions for later blends."""
