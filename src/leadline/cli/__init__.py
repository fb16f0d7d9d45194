"""The `leadline` command. Each command imports what it needs on use, so that it starts fast."""
