"""The params.yaml that `leadline init --from` writes, by the table's size, width and task."""
