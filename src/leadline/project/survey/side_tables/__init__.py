"""Working out how a download's other tables join train and test."""
