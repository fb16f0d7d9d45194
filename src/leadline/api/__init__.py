"""The Python API. The command line calls it too."""
