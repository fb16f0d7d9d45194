"""Making a workspace, and running its pipeline."""
