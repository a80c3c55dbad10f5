"""Arrays in, arrays out: posteriors, divergences, evidence and change points."""
