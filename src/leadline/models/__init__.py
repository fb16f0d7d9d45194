"""Model kinds behind one interface, and the encodings that they need."""
