"""Running jobs on this machine's cores or on a cluster, and showing their progress."""
