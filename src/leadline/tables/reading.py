"""Any table file as named columns of cells."""

from pathlib import Path

import pandas as pd

from leadline.core.errors import UserError


def read_text(path: Path) -> pd.DataFrame:
    if not Path(path).is_file():
        raise UserError(f"There is no file {path}.")
    return pd.read_csv(path, dtype=str, keep_default_na=False)
