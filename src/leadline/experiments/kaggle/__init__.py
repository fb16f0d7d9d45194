"""Kaggle, through its own SDK. No stage imports this, so a run never contacts it."""
