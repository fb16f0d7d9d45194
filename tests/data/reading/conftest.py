from pathlib import Path

import pytest

from leadline.config.data import Data
from leadline.data.reading.ingestion import ingest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tables_of():
    """Ingest files given as text. Test is a copy of train unless it is given."""

    def run(train, test=None, sample=None, labels=None, **settings):
        files = {"train": train, "test": test or train, "sample": sample, "labels": labels}
        for role, text in files.items():
            if text is not None:
                Path(f"{role}.csv").write_bytes(text.encode())
                settings[role] = f"{role}.csv"
        return ingest(Data(**{"id": "id", "target": "y", "task": "binary"} | settings)).tables

    return run


@pytest.fixture
def column_of(tables_of):
    """Ingest one column, `x`, and return train's."""

    def as_csv(cells, separator):
        rows = [f'{row}{separator}"{cell}"{separator}{row % 2}' for row, cell in enumerate(cells)]
        return "\n".join([separator.join(["id", "x", "y"]), *rows])

    def run(cells, test=None, separator=",", **settings):
        files = as_csv(cells, separator), as_csv(test or cells, separator)
        return tables_of(*files, **settings).train["x"]

    return run
