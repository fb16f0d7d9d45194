"""Read the side tables that steps name into typed parquet, once for all recipes."""

from leadline.core import layout, stage
from leadline.core.files import write_text


def main(plan: stage.Plan) -> None:
    if plan.get("idle"):
        # DVC warns of empty outputs.
        write_text(layout.SIDE_TABLES / "unused", "No step reads a side table.\n")
        return
    # Imported here, so that a workspace without side tables costs no import of pandas.
    from leadline.features.relational.reading import store_side_tables

    store_side_tables(plan["paths"])
