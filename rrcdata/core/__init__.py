"""The table and its columns, records, findings, options, ids and the rules for texts."""
