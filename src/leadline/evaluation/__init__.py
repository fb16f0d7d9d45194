"""From every model's predictions to one entry, with an estimate that choosing has not flattered."""
