"""Users' files, in and out, and what their tables say about themselves."""
