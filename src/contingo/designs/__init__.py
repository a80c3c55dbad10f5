"""Protocols and simulated animals, as records."""
