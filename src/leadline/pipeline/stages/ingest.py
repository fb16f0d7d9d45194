"""Read the competition's files into typed parquet."""

from leadline.artifacts.parquet import write_frame
from leadline.artifacts.tables import write_tables
from leadline.config.data import Data
from leadline.core import layout, stage
from leadline.data.reading.ingestion import ingest


def main(plan: stage.Plan) -> None:
    ingested = ingest(Data(**plan["data"]))
    write_tables(ingested.tables)
    write_frame(layout.SAMPLE, ingested.sample)
