"""Read the competition's files into typed parquet."""

from pathlib import Path

from leadline.artifacts.parquet import write_frame
from leadline.artifacts.tables import write_tables
from leadline.config.data import Data
from leadline.core import layout, stage
from leadline.core.errors import UserError
from leadline.data.reading.ingestion import ingest


def stamp(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def main(plan: stage.Plan) -> None:
    data = Data(**plan["data"])
    files = [Path(name) for name in (data.train, data.test, data.sample, data.labels) if name]
    before = {file: stamp(file) for file in files}
    ingested = ingest(data)
    write_tables(ingested.tables)
    write_frame(layout.SAMPLE, ingested.sample)
    # Otherwise DVC would file the old content's tables under the new content's hash.
    for file in files:
        if stamp(file) != before[file]:
            raise UserError(f"{file} changed while it was being read. Run again.")
