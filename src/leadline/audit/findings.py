"""Every check, run on one competition."""

from typing import Any

from leadline.core.errors import listing
from leadline.store.tables import Tables
from leadline.task.folds import Folds


def audit(tables: Tables, folds: Folds) -> list[dict[str, Any]]:
    only = [name for name in tables.train if name not in tables.schema.columns]
    message = f"Only train has {listing(only)}, so no model uses it."
    return [{"check": "only_in_train", "message": message, "columns": only}] if only else []
