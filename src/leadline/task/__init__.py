"""What is predicted and how it is scored: targets, metrics, decision rules and folds."""
