"""Other tables, matched to the rows by keys and in time. docs/side-tables.md describes them."""
