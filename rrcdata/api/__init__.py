"""The public functions that draw on several layers: those with a lexicon or a report as an option."""
