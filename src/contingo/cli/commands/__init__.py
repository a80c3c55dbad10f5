"""One command a file: the module and its function both bear the command's name."""
