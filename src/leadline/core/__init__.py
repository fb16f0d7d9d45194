"""What every other layer stands on: errors, paths, safe writes and imports by name."""
