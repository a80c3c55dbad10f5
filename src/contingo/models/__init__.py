"""Record to predictions, one model of learning a file."""
