"""File to record, one format a file."""
