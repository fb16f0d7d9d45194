"""Making, running and upgrading a workspace."""
