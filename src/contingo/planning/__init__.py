"""Classic effects, power and the choice of a design."""
