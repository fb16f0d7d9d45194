"""What is predicted and how it is scored: targets, metrics and losses."""
