"""Scaling statistics by part. Train applies them, so no scaled table is ever stored."""
