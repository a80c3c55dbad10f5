"""Models against observations: fit, compare, recover."""
