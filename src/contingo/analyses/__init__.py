"""Record to tidy tables."""
