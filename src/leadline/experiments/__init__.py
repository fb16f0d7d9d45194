"""The history of attempts in git, saved predictions, and Kaggle."""
