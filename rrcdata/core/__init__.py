"""The table, its records, findings, names, geometry and text rules."""
