"""A folder that predicts with no workspace: writing it, and what runs inside it."""
