"""What DVC runs: the plan, the checks and the stages."""
