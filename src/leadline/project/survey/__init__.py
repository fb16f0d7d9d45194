"""Working out a competition from its download."""
