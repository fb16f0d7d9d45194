"""Telling the user what a run found: in the terminal, and in reports/report.html."""
