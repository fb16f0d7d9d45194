"""The plan: for each stage, everything besides its input files that its result depends on."""
