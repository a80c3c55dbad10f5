"""Records and tables to files."""
