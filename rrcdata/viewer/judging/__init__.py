"""Why each word, detection and picture went wrong, under any protocol."""
