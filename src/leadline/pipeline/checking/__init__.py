"""Finding mistakes in params.yaml that only the data or a library can show, before any training."""
