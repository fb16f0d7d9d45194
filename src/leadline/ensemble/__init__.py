"""From every model's predictions to one ensemble, with a CV score that is not optimistic."""
