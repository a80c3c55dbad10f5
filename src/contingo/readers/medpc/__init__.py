"""MED-PC text files: their numbers, the layouts that give those a meaning, and how to tell which."""
